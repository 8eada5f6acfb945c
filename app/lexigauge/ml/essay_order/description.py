"""What a model's folder says about itself. Reading it needs no torch."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import safetensors.numpy

from lexigauge.kit.resources import shipped_folder
from lexigauge.ml.essay_order.corpus import Essay, Evidence, best_pairs, fingerprint
from lexigauge.ml.essay_order.settings import Settings

_FILE = "model.json"
_SEEN_FILE = "seen.safetensors"


@dataclass(frozen=True)
class Description:
    settings: Settings
    learned: Evidence
    """Whether its probabilities are of being written later, or of being at a higher level."""

    @classmethod
    def load(cls, folder: Path) -> "Description":
        stored = json.loads((folder / _FILE).read_text(encoding="utf-8"))
        return cls(Settings(**stored["settings"]), stored["learned"])


def describe(folder: Path, settings: Settings, essays: Sequence[Essay]) -> Description:
    """Write a model's description, and the hashes that let a later comparison leave its training essays out."""
    description = Description(settings, best_pairs(essays).evidence)
    (folder / _FILE).write_text(json.dumps(asdict(description), indent=2) + "\n", encoding="utf-8")
    seen = np.unique([fingerprint(essay.text) for essay in essays])
    safetensors.numpy.save_file({"fingerprints": seen}, folder / _SEEN_FILE)
    return description


def seen_fingerprints(folder: Path) -> set[int]:
    return set(safetensors.numpy.load_file(folder / _SEEN_FILE)["fingerprints"].tolist())


def shipped_models() -> dict[str, Path]:
    """Their folders, by language."""
    files = sorted(shipped_folder("models").glob(f"essay-order-*/{_FILE}"))
    return {file.parent.name.removeprefix("essay-order-"): file.parent for file in files}
