"""How an essay-order model is trained."""

from dataclasses import dataclass
from typing import Literal

Recipe = Literal["score", "siam", "pair", "fusion"]

DEFAULT_ENCODER = "FacebookAI/xlm-roberta-base"
SCORE_LAYERS = 8


@dataclass(frozen=True)
class Settings:
    language: str
    recipe: Recipe = "score"
    encoder: str = DEFAULT_ENCODER
    layers: int | None = None
    """How many of the encoder's layers run. By default `SCORE_LAYERS` for `score`, and all for the others."""
    fine_tune: bool = False
    """For `score`; the other recipes always fine-tune."""
    ensemble: bool = False
    """For `siam`, `pair` and `fusion`: the mean of five models, each validated on its own fifth of the learners."""
    epochs: int | None = None
    """The most passes of fine-tuning: by default 3 for `score`, and the paper's 10 for the others."""
    learning_rate: float = 5e-5
    batch_size: int = 4
    """Pairs in a step; for `score`, learners in a step."""
    seed: int = 0
