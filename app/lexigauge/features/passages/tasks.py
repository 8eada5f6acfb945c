"""Training and serving passage models on the worker."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lexigauge.features.passages import library
from lexigauge.features.registry.kinds import ModelSource, Predictor, Trained, TrainingRun
from lexigauge.features.registry.promotion import FEWEST_UNITS, Comparison
from lexigauge.kit.errors import InvalidInputError
from lexigauge.kit.metrics import group_means, log_losses
from lexigauge.kit.progress import Progress, part_of
from lexigauge.ml.encoders import best_device
from lexigauge.ml.korean.eda import index_synonyms
from lexigauge.ml.passages.corpus import LabelledPassage
from lexigauge.ml.passages.judge import Judge, labelled_claims
from lexigauge.ml.passages.reading import Passage
from lexigauge.ml.passages.scores import classification_scores
from lexigauge.ml.passages.training import Recipe, Training
from lexigauge.ml.training import Checkpoints

_HELD_OUT_ONE_IN = 4
_CHECKPOINT_SECONDS = 300
_REMEMBERED_QUESTIONS = 64


def load(source: ModelSource) -> Predictor:
    # A class asks about the same question many times over.
    score = lru_cache(_REMEMBERED_QUESTIONS)(partial(_score, _judge(source)))
    return {
        "score": lambda payloads: [
            score(each["passage"], each["box"], each["question"], *each["statements"]) for each in payloads
        ]
    }


def _judge(source: ModelSource) -> Judge:
    if source.version is None:
        return Judge.pretrained(source.context.settings.nli_model, best_device())
    return Judge.load(source.folder, best_device())


def _score(judge: Judge, text: str, box: str, question: str, *statements: str) -> list[dict[str, Any]]:
    passage = Passage(text, box)
    claims = [passage.claim(statement, question) for statement in statements]
    probabilities = judge.probabilities(claims)
    spans = [(sentence.start, sentence.end) for sentence in passage.sentences]
    return [
        {
            "probability": float(probability),
            "evidence": [spans[index] for index in claim.evidence if index not in passage.box],
            "box_evidence": [spans[index] for index in claim.evidence if index in passage.box],
        }
        for claim, probability in zip(claims, probabilities, strict=True)
    ]


def train(run: TrainingRun) -> Trained:
    with run.context.database.read() as connection:
        passages, synonyms = library.load_passages(connection), library.load_synonyms(connection)
    seen = set(run.active.version.details["trained_on"]) if run.active.version else set()
    held_out = _held_out(passages, seen)
    training = [passage for passage in passages if passage not in held_out]
    recipe = Recipe(
        encoder=run.options.encoder or run.context.settings.nli_model,
        **run.options.model_dump(exclude={"language", "encoder"}),
    )
    checkpoints = Checkpoints(run.checkpoints, run.save_checkpoints, every_seconds=_CHECKPOINT_SECONDS)
    run.progress(0, "reading passages")
    metrics = Training(training, index_synonyms(synonyms), recipe, best_device(), checkpoints).run(
        run.output, part_of(run.progress, 0, 0.9)
    )
    comparison, metrics["held_out"] = _compare(run, held_out) if held_out else (None, None)
    details = {"encoder": recipe.encoder, "trained_on": [passage.id for passage in training]}
    return Trained(metrics=metrics, details=details, comparison=comparison)


def _held_out(passages: Sequence[LabelledPassage], seen: set[str]) -> list[LabelledPassage]:
    """Labelled passages to compare models on. Generated statements would only reward learning the rules that made them.

    Taking the lowest digests keeps the choice the same from run to run, so that the active version has not seen them.
    """
    labelled = [passage for passage in passages if passage.statements]
    unseen = sorted((passage for passage in labelled if passage.id not in seen), key=lambda passage: passage.id)
    chosen = unseen[: min(max(FEWEST_UNITS, len(labelled) // _HELD_OUT_ONE_IN), len(passages) - 2)]
    return chosen if len(chosen) >= FEWEST_UNITS else []


def _compare(run: TrainingRun, held_out: Sequence[LabelledPassage]) -> tuple[Comparison | None, dict[str, Any]]:
    chances = {"new": _probabilities(Judge.load(run.output, best_device()), held_out, part_of(run.progress, 0.9, 0.95))}
    with suppress(InvalidInputError):  # The model in use cannot be loaded, which is no reason to lose the new one.
        chances["active"] = _probabilities(_judge(run.active), held_out, part_of(run.progress, 0.95, 1))
    ids = [passage.id for passage in held_out for _ in passage.statements]
    truth = np.array([truth for passage in held_out for truth in passage.statements.values()])
    # Both models assume even odds beforehand, so the two truth values weigh the same.
    weights = 0.5 / np.where(truth, truth.mean(), 1 - truth.mean())
    losses = {name: group_means(ids, weights * log_losses(truth, each)) for name, each in chances.items()}
    scores = {name: classification_scores(ids, truth, each >= 0.5) for name, each in chances.items()}
    return Comparison(**losses) if "active" in losses else None, {"passages": len(held_out), **scores}


def _probabilities(judge: Judge, passages: Sequence[LabelledPassage], progress: Progress) -> NDArray[np.float64]:
    parts = []
    for done, passage in enumerate(passages):
        progress(done / len(passages), "comparing with the model in use")
        parts.append(judge.probabilities(labelled_claims([passage])[0]))
    return np.concatenate(parts)
