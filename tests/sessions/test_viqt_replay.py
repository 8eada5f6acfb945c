import numpy as np

from benchmarks.viqt_replay import replay


def test_eight_adaptive_items_rank_real_people_as_all_45_do(api, datasets):
    scores = replay(api, datasets, people=400)
    assert np.corrcoef(scores["adaptive"], scores["full"])[0, 1] >= 0.95
