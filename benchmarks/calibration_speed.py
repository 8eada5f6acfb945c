"""Calibration beside PyPI mirt, on simulated answers: the fit alone, and a whole job on the running service.

Each fit runs on one thread in a process of its own, so that its peak memory can be read.
Give the names of cases to run only those: dense, sparse, job.
"""

import os
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context

import numpy as np

from benchmarks.common import best_seconds, print_table
from lexigauge.psychometrics.calibration import CalibrationSettings, calibrate
from tests.support.simulated_answers import random_items, rmse, sparse_answers

SHAPES = {"dense": (10_000, 100, 100), "sparse": (50_000, 2000, 40)}
# mirt's 21 default nodes are too coarse for 100 answers a learner, so several settings are tried.
MIRT_SETTINGS = {
    "dense": [(21, "none"), (21, "squarem"), (41, "none"), (41, "squarem"), (61, "squarem")],
    "sparse": [(21, "squarem")],  # Without acceleration it is slower, for the same error.
}


def simulated(case):
    learners, items, each = SHAPES[case]
    random = np.random.default_rng(0)
    truth, theta = random_items(random, items), random.normal(size=learners)
    return sparse_answers(random, theta, truth, each), truth


def _row(name, seconds, slope, difficulty, truth):
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return name, seconds, rmse(slope, truth.discrimination), rmse(difficulty, truth.difficulty), peak


def fit_ours(case):
    answers, truth = simulated(case)
    results = []
    # A fresh matrix each time, since it caches its counts.
    seconds = best_seconds(
        lambda: results.append(calibrate(replace(answers), CalibrationSettings("2pl", "none")).items)
    )
    return _row(
        "Lexigauge, with errors and diagnostics", seconds, results[0].discrimination, results[0].difficulty, truth
    )


def fit_mirt(case, nodes, acceleration):
    import mirt

    answers, truth = simulated(case)
    table = np.full(answers.shape, -1, np.int8)
    table[answers.sitting, answers.item] = answers.outcome
    options, results = {"n_quadpts": nodes, "accelerate": acceleration, "compute_standard_errors": False}, []
    seconds = best_seconds(lambda: results.append(mirt.fit_mirt(table, "2PL", **options)), 2 if case == "dense" else 1)
    found = results[0].model.parameters
    return _row(f"mirt, {nodes} nodes, {acceleration}", seconds, found["discrimination"], found["difficulty"], truth)


def in_own_process(function, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def job_seconds():
    """From the request to the active version, on 2 million stored answers: the first job, and a linked one."""
    import polars as pl

    from tests.support.processes import live_service

    answers, _ = simulated("sparse")
    frame = pl.DataFrame({"learner": answers.sitting, "item": answers.item, "correct": answers.outcome})
    with tempfile.TemporaryDirectory() as home, live_service(home) as api:
        api.post("/v1/banks", {"id": "timed", "language": "en"})
        for part in frame.iter_slices(len(frame) // 2):
            api.upload("/v1/banks/timed/responses/import", part.write_csv())
        for name in ("First job", "Second job"):
            start = time.perf_counter()
            api.train("calibration", "timed")
            yield name, time.perf_counter() - start


def main(cases):
    os.environ.update(dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"], "1"))
    for case in sorted({"sparse" if case == "job" else case for case in cases}):
        ours = in_own_process(fit_ours, case)
        peers = [in_own_process(fit_mirt, case, *settings) for settings in MIRT_SETTINGS[case]]
        rows = [
            [name, f"{seconds:.2f}", f"{seconds / ours[1]:.1f}", f"{slope:.3f}", f"{difficulty:.3f}", f"{peak:.0f}"]
            for name, seconds, slope, difficulty, peak in (ours, *peers)
        ]
        print_table([str(SHAPES[case]), "Seconds", "Ratio", "Slope RMSE", "Difficulty RMSE", "Peak MB"], rows)
    if "job" in cases:
        fastest = min(peer[1] for peer in peers)
        rows = [[name, f"{seconds:.2f}", f"{fastest / seconds:.1f}"] for name, seconds in job_seconds()]
        print_table(["2 million stored answers", "Seconds", "mirt's fastest fit over it"], rows)


if __name__ == "__main__":
    main(sys.argv[1:] or ["dense", "sparse", "job"])
