"""Times every feature at a usual size and at ten times that, and sorts by the gap to its floor. Linux only.

python -m benchmarks.everything [GROUP ...] [--seed N] [--saved]
"""

import argparse
import json
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from benchmarks.common import CACHE, print_table
from benchmarks.everything.bench import run_group

GROUPS = {
    "start": "start:measure",
    "files": "files:measure",
    "formats": "formats:measure",
    "postgresql": "files:measure_answers",
    "calibration": "calibration:measure",
    "sessions": "sessions:measure",
    "reports": "reports:measure",
    "reading": "reading:measure",
    "trained": "reading:measure_trained",
    "essays": "texts:measure_essays",
    "passages": "texts:measure_passages",
}
HEADER = ("Feature", "Through", "Size", "Time, ms", "Floor, ms", "Gap", "Time x", "Peak MB", "Peak x")
SAVED = CACHE / "everything"


def gaps(row):
    return [seconds / floor for seconds, floor in zip(row["seconds"], row["floors"], strict=True)]


def cells(row):
    def each(values):
        return " / ".join(f"{value:,.0f}" if value >= 10 else f"{value:.2g}" for value in values)

    def growth(values):
        return each([values[-1] / values[0]]) if len(values) > 1 else ""

    return [
        row["feature"],
        row["through"],
        f"{each(row['sizes'])} {row['unit']}" if row["unit"] else "",
        each(1000 * seconds for seconds in row["seconds"]),
        each(1000 * seconds for seconds in row["floors"]),
        each(gaps(row)),
        growth(row["seconds"]),
        each(row["peaks"]),
        growth(row["peaks"]),
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"by default all of: {', '.join(GROUPS)}")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--saved", action="store_true", help="run nothing, and print each group's last run")
    options = parser.parse_args()
    names = options.groups or list(GROUPS)
    if unknown := set(names) - set(GROUPS):
        parser.error(f"there is no group {unknown.pop()}")
    SAVED.mkdir(parents=True, exist_ok=True)
    if not options.saved:
        # A process for each, so that no group finds another's imports, caches or memory.
        with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
            for name in names:
                rows = pool.submit(run_group, GROUPS[name], options.seed, name == "postgresql").result()
                (SAVED / f"{name}.json").write_text(json.dumps(rows))
    files = [file for name in names if (file := SAVED / f"{name}.json").exists()]
    rows = [row for file in files for row in json.loads(file.read_text())]
    print_table(HEADER, map(cells, sorted(rows, key=lambda row: -max(gaps(row)))))


if __name__ == "__main__":
    main()
