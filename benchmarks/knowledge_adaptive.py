"""Does a model trained on a few adaptive tests hold up against the prior that it replaces?

Simulated learners answer items of the English bank near their own level, so that everyone gets about the same share
right. Their knowledge follows frequency rank, which favours the prior.

python -m benchmarks.knowledge_adaptive [LEARNERS ...]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from scipy.special import expit

from benchmarks.common import interval, print_table, with_interval
from lexigauge.db.migrate import migrate
from lexigauge.features import banks
from lexigauge.features.common.context import Context
from lexigauge.kit.settings import Settings
from lexigauge.psychometrics.ranks import ATYPICAL_SHIFT, DISCRIMINATION, SCATTER, difficulty_from_rank
from tests.support.in_process import service_in_process

ANSWERS = 40


def compare(api, count):
    random, bank = np.random.default_rng(0), f"/v1/banks/b{count}"
    file = Path(banks.__file__).with_name("english.csv")
    items = pl.read_csv(file)
    shift = ATYPICAL_SHIFT * items["sense"].eq_missing("atypical").to_numpy()
    difficulty = difficulty_from_rank(items["rank"]) + shift + random.normal(0, SCATTER, len(items))
    ability = np.linspace(-1.5, 1.5, count)
    truth = expit(DISCRIMINATION * (ability[:, None] - difficulty))
    asked = np.argsort(abs(ability[:, None] - difficulty) + random.exponential(2, truth.shape))[:, :ANSWERS]
    right = random.random(truth.shape) < truth + (1 - truth) / 4
    lines = [f"s{n},{items['item'][int(item)]},{right[n, item]:d}" for n in range(count) for item in asked[n]]
    api.post("/v1/banks", {"id": f"b{count}", "language": "en"})
    api.upload(f"{bank}/items/import", file.read_bytes())
    api.upload(f"{bank}/responses/import", "\n".join(["learner,item,correct", *lines]))

    def measure():
        body = {"learners": [f"s{n}" for n in range(count)], "targets": items["word", "sentence"].to_dicts()}
        answer = api.post(f"{bank}/predictions", body)
        known = np.array(answer["probabilities"])
        losses = -(truth * np.log(known) + (1 - truth) * np.log1p(-known)).mean(axis=1)
        share_error = abs(known.mean(axis=1) - truth.mean(axis=1))
        cells = (interval(lambda rows, x=x: x[rows].mean(), np.arange(count)) for x in (losses, share_error))
        return [count, answer["source"], *map(with_interval, cells)]

    before = measure()
    version = api.get(f"/v1/models/{api.train('knowledge', f'b{count}')['version']}")
    print(f"{count} learners: {version['decision']}")
    api.post(f"/v1/models/{version['id']}/promote")
    return [before, measure()]


def main():
    with tempfile.TemporaryDirectory() as home:
        context = Context(Settings(home=home))
        migrate(context.database)
        with service_in_process(context) as api:
            rows = [row for count in sys.argv[1:] or [30, 300] for row in compare(api, int(count))]
    print_table(["Learners", "Source", "Expected log loss", "Error in the share known"], rows)


if __name__ == "__main__":
    main()
