from dataclasses import replace

import numpy as np
import pytest
import torch

from lexigauge.kit.errors import InvalidInputError
from lexigauge.ml.training import Checkpoints, Schedule, fine_tune

SCHEDULE = Schedule(epochs=6, learning_rate=0.05, patience=6)
INPUTS = torch.linspace(-1, 1, 40)[:, None]


class KilledError(Exception):
    pass


def die_halfway(share, stage):
    if share > 0.55:
        raise KilledError


def fit(schedule=SCHEDULE, validate=None, **options):
    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Linear(1, 8), torch.nn.Dropout(0.1), torch.nn.Linear(8, 1))

    def loss(rows):
        return (model(INPUTS[rows]).float() - 3 * INPUTS[rows]).square().mean()

    def batches(random):
        return np.array_split(random.permutation(40), 5)

    check = (lambda: validate(model)) if validate else (lambda: loss(slice(None)))
    return model, fine_tune(model, batches, loss, check, schedule, **options)


def test_it_learns():
    model, history = fit()
    assert min(history.losses) < 0.05
    assert (history.steps, len(history.losses), model.training) == (30, 6, False)


def test_a_resumed_run_ends_exactly_like_an_unbroken_one(tmp_path):
    copies = []
    checkpoints = Checkpoints(tmp_path, lambda: copies.append(1), every_seconds=0)
    with pytest.raises(KilledError):
        fit(progress=die_halfway, checkpoints=checkpoints)
    assert len(copies) == 17
    resumed, history = fit(checkpoints=checkpoints)
    unbroken, expected = fit()
    assert (history.resumed_from, history.losses) == (17, expected.losses)
    assert torch.equal(resumed(INPUTS), unbroken(INPUTS))


def test_a_checkpoint_of_other_data_or_cut_short_is_not_resumed(tmp_path):
    checkpoints = Checkpoints(tmp_path, every_seconds=0)
    fit(checkpoints=checkpoints)
    assert fit(checkpoints=replace(checkpoints, fingerprint="other"))[1].resumed_from == 0
    checkpoints.file.write_bytes(checkpoints.file.read_bytes()[:-40])
    assert fit(checkpoints=checkpoints)[1].resumed_from == 0


def test_it_stops_early_and_keeps_the_best_weights():
    seen, losses = [], iter([3, 1, 2, 2, 0])

    def validate(model):
        seen.append(model[0].weight.clone())
        return next(losses)

    model, history = fit(replace(SCHEDULE, patience=2, validations_per_epoch=2), validate)
    assert (history.losses, history.best_step) == ([3, 1, 2, 2], 5)
    assert torch.equal(model[0].weight, seen[1])


def test_a_part_can_have_its_own_rate():
    still, _ = fit(replace(SCHEDULE, learning_rate=0))
    model, _ = fit(replace(SCHEDULE, rates={"0.": 0}))
    assert torch.equal(model[0].weight, still[0].weight)
    assert not torch.equal(model[2].weight, still[2].weight)


def test_divergence_is_reported():
    with pytest.raises(InvalidInputError, match="diverged"):
        fit(replace(SCHEDULE, learning_rate=1e30))
