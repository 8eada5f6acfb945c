import numpy as np
import pytest
from scipy.special import expit

from lexigauge.psychometrics.ranks import DISCRIMINATION, difficulty_from_rank

RANKS = np.geomspace(200, 20_000, 40).round().astype(int)
BANK = "/v1/banks/late"


def test_a_bank_that_gets_ranks_after_its_calibration_gives_no_size_until_it_can_leave_guesses_out(api):
    random = np.random.default_rng(0)
    theta = np.append(np.full(40, -1.4), random.normal(0, 1, 600))
    knows = random.random((len(theta), 40)) < expit(DISCRIMINATION * (theta[:, None] - difficulty_from_rank(RANKS)))
    right = knows | (random.random(knows.shape) < 0.25)
    api.post("/v1/banks", {"id": "late", "language": "en"})
    api.upload(f"{BANK}/items/import", "item,options,answer\n" + "".join(f"i{n},a|b|c|d,a\n" for n in range(40)))
    rows = "".join(f"s{who},i{item},{int(value)}\n" for (who, item), value in np.ndenumerate(right))
    api.upload(f"{BANK}/responses/import", f"learner,item,correct\n{rows}")
    api.train("calibration", "late")

    def size(who):
        return api.get(f"{BANK}/learners/s{who}/report")["vocabulary_size"]

    api.upload(f"{BANK}/items/import", "item,rank\n" + "".join(f"i{n},{rank}\n" for n, rank in enumerate(RANKS)))
    assert size(0) is None
    api.train("calibration", "late")
    truth = expit(DISCRIMINATION * (-1.4 - difficulty_from_rank(np.arange(1, 20_001)))).sum()
    assert np.mean([size(who)["estimate"] for who in range(40)]) == pytest.approx(truth, rel=0.35)
