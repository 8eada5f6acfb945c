"""What becomes of a small class's first model when it faces the prior, and whether that was right.

Classes of ten are drawn from split 0's train part of LexComSpaL2. Both sources are then scored on its validation part.

python -m benchmarks.knowledge_promotion
"""

import tempfile

import numpy as np
import polars as pl

from benchmarks import lexcomspal2
from benchmarks.common import print_table
from lexigauge.db.migrate import migrate
from lexigauge.features.common.context import Context
from lexigauge.kit.metrics import log_losses
from lexigauge.kit.settings import Settings
from tests.support.in_process import service_in_process

LEARNERS = 10
SENTENCES = (5, 20, 60)
DRAWS = 6


def first_version(api, bank, given, unseen):
    """Whether it became active, whether it was clearly better, and the prior's and its own loss on `unseen`."""
    path, learners = f"/v1/banks/{bank}", [f"s{number}" for number in range(LEARNERS)]
    items = pl.DataFrame([given.targets[row]._asdict() | {"item": row} for row in np.unique(given.target).tolist()])
    rows = pl.DataFrame({"learner": np.take(learners, given.learner), "item": given.target, "correct": given.correct})
    api.post("/v1/banks", {"id": bank, "language": "es"})
    api.upload(f"{path}/items/import", items.drop("end").write_csv())
    api.upload(f"{path}/responses/import", rows.cast({"correct": int}).write_csv())
    words, word = np.unique(unseen.target, return_inverse=True)
    targets = [dict(zip(("word", "sentence", "start"), unseen.targets[row], strict=False)) for row in words]

    def loss():
        known = np.array(api.post(f"{path}/predictions", {"learners": learners, "targets": targets})["probabilities"])
        return log_losses(unseen.correct, known[unseen.learner, word]).mean()

    prior = loss()
    version = api.get(f"/v1/models/{api.train('knowledge', bank)['version']}")
    api.post(f"/v1/models/{version['id']}/promote")
    return version["active"], "is clearly better" in version["decision"], prior, loss()


def compare(api, answers, part, sentences):
    results = []
    for draw in range(DRAWS):
        random = np.random.default_rng([sentences, draw])
        learners = random.permutation(answers.learners)[:LEARNERS]
        pool, unseen = (answers[part == name].of_learners(learners) for name in ("train", "val"))
        sentence = pool.sentence_numbers()
        given = pool[np.isin(sentence, random.permutation(np.unique(sentence))[:sentences])]
        results.append(first_version(api, f"b{sentences}-{draw}", given, unseen))
    active, clear, prior, model = np.array(results).T
    counts = (f"{count.sum():.0f} of {DRAWS}" for count in (model < prior, active, clear))
    return [sentences, *(f"{x.mean():.3f} ({x.min():.3f} to {x.max():.3f})" for x in (prior, model)), *counts]


def main():
    answers, parts = lexcomspal2.load()
    with tempfile.TemporaryDirectory() as home:
        context = Context(Settings(home=home))
        migrate(context.database)
        with service_in_process(context) as api:
            rows = [compare(api, answers, parts[0], sentences) for sentences in SENTENCES]
    print_table(["Sentences", "Prior's loss", "Model's loss", "Really better", "Made active", "Clearly better"], rows)


if __name__ == "__main__":
    main()
