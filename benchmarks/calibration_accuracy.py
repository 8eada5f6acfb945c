"""Estimates without priors beside R mirt's, and oREV's reliability beside the published one."""

import json

import numpy as np
import polars as pl

from benchmarks.common import datasets, print_table
from lexigauge.psychometrics.calibration import CalibrationSettings, ResponseMatrix, calibrate

REFERENCES = [
    *(f"{data}_{model}" for data in ("lsat6", "lsat7", "sat12") for model in ("rasch", "1pl", "2pl")),
    *(f"{data}_3pl_c020" for data in ("lsat6", "lsat7")),
]


def gaps_to_r_mirt(folder, name):
    """The largest gaps: in log-likelihood, slope, intercept and EAP, and the relative one in standard errors."""
    expected = json.loads((folder / f"{name}.json").read_text())
    data, model, *fixed = name.split("_")
    table = pl.read_csv(folder / f"{data}.csv").drop("learner").to_numpy().astype(float)
    result = calibrate(ResponseMatrix.from_table(table), CalibrationSettings(model, "none", 0.2 if fixed else None))
    theirs = {
        key: np.array([item[key] for item in expected["items"]], float) for key in ("a", "d", "se_a", "se_d", "se_b")
    }
    row_of = {"".join(f"{cell:.0f}" for cell in cells): row for row, cells in enumerate(table)}
    rows = [score["row"] if "row" in score else row_of[score["pattern"]] for score in expected["eap"]]
    errors = result.errors
    ratios = [errors.intercept / theirs["se_d"], errors.difficulty / theirs["se_b"]]
    ratios += [] if model == "rasch" else [errors.discrimination / theirs["se_a"]]
    return (
        abs(result.log_likelihood - expected["loglik"]),
        np.abs(result.items.discrimination - theirs["a"]).max(),
        np.abs(result.items.intercept - theirs["d"]).max(),
        np.abs(result.abilities[rows] - [score["eap"] for score in expected["eap"]]).max(),
        np.abs(np.array(ratios) - 1).max(),
    )


def main():
    gaps = np.max([gaps_to_r_mirt(datasets() / "irt", name) for name in REFERENCES], axis=0)
    header = ["Log-likelihood", "Slope", "Intercept", "EAP", "Standard errors"]
    print_table(header, [[*(f"{gap:.4f}" for gap in gaps[:-1]), f"{gaps[-1]:.2%}"]])
    answers = pl.read_csv(datasets() / "vocabulary/orev/responses.csv")
    print(f"oREV KR-20: {calibrate(ResponseMatrix.from_ids(*answers)).kr20:.3f}")


if __name__ == "__main__":
    main()
