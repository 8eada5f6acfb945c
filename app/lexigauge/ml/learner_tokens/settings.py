"""What an admin may choose about training. Needs no torch."""

from dataclasses import dataclass
from typing import Literal

DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
Recipe = Literal["shared", "paper"]


@dataclass(frozen=True)
class Settings:
    language: str
    encoder: str = DEFAULT_ENCODER
    recipe: Recipe = "shared"
    epochs: int | None = None
    """The most that are run. This and the learning rate default to the recipe's own."""
    learning_rate: float | None = None
    seed: int = 0
    rank_slope: float = 0.7
    """Logits per unit of log frequency rank, expected before any data. Adaptive answers say little about it."""
    rank_slope_sd: float = 0.2
