"""Passages with labelled statements: what calibration and training learn from. No torch."""

import hashlib
import tomllib
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from lexigauge.kit.resources import shipped_folder
from lexigauge.ml.korean.text import squeeze


@dataclass(frozen=True)
class LabelledPassage:
    text: str
    statements: dict[str, bool] = field(default_factory=dict)

    @cached_property
    def id(self) -> str:
        return text_id(self.text)


def text_id(text: str) -> str:
    """The same for texts that differ only in spacing or in how their Hangul is composed."""
    return hashlib.sha256(squeeze(text).encode()).hexdigest()[:20]


def shipped_files() -> Path:
    return shipped_folder("models") / "korean_passages"


def shipped_passages() -> list[LabelledPassage]:
    return read_labelled(shipped_files() / "passages.toml")


def read_labelled(file: Path) -> list[LabelledPassage]:
    entries = tomllib.loads(file.read_text(encoding="utf-8"))
    return [
        LabelledPassage(entry["passage"], dict.fromkeys(entry["true"], True) | dict.fromkeys(entry["false"], False))
        for entry in entries.values()
    ]
