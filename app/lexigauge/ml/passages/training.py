"""The KCQA paper's method from end to end: make examples, cross-validate by passage, and train the model to keep."""

import json
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch

from lexigauge.kit.default_models import DEFAULT_NLI_MODEL
from lexigauge.kit.errors import InvalidInputError
from lexigauge.kit.progress import Progress, no_progress, part_of
from lexigauge.ml.korean.eda import Synonyms
from lexigauge.ml.passages.calibration import Calibration
from lexigauge.ml.passages.classifier import Classifier
from lexigauge.ml.passages.corpus import LabelledPassage, text_id
from lexigauge.ml.passages.examples import Example, Source, augment, make_examples, usable_round_trips
from lexigauge.ml.passages.scores import classification_scores
from lexigauge.ml.passages.translation import round_trip
from lexigauge.ml.training import Checkpoints, Schedule

_FEWEST_TO_CALIBRATE = 15
"""Labelled statements of each truth value; with fewer, generated ones are used too."""

Result = TypeVar("Result")


@dataclass(frozen=True)
class Recipe:
    encoder: str = DEFAULT_NLI_MODEL
    folds: int = 5
    epochs: int = 2
    learning_rate: float = 1e-5
    batch_size: int = 16
    trained_layers: int | None = None
    augment: bool = True
    hard_negatives: bool = False
    translators: tuple[str, str] | None = None
    seed: int = 0


class Training:
    """One run. Its finished steps are kept beside the checkpoints, so that a second attempt skips them."""

    def __init__(
        self,
        passages: Sequence[LabelledPassage],
        synonyms: Synonyms,
        recipe: Recipe,
        device: torch.device,
        checkpoints: Checkpoints | None = None,
    ) -> None:
        sources = (Source(each, hard_negatives=recipe.hard_negatives, seed=recipe.seed) for each in passages)
        self._sources = [source for source in sources if source.false or source.labelled]
        if len(self._sources) < 2:
            raise InvalidInputError("fewer than 2 passages give any statements to train on; import more passages")
        self._synonyms, self._recipe, self._device, self._checkpoints = synonyms, recipe, device, checkpoints
        self._fingerprint = text_id(repr((passages, synonyms, recipe)))
        self._classifier = Classifier(recipe.encoder, recipe.trained_layers, device, recipe.seed)
        self._round_trips: dict[str, str] = {}

    def run(self, output: Path, progress: Progress = no_progress) -> dict[str, Any]:
        """Save a model that `Judge.load` reads, and return its cross-validated metrics."""
        recipe, count = self._recipe, min(self._recipe.folds, len(self._sources))
        self._round_trips = self._once("round-trips", lambda: self._translate(part_of(progress, 0, 0.05)))
        shuffled = self._chance().sample(self._sources, len(self._sources))
        folds = [shuffled[fold::count] for fold in range(count)]
        tested = [make_examples(fold, self._chance()) for fold in folds]
        examples = [example for fold in tested for example in fold]
        arms = {"without_augmentation": False} | ({"with_augmentation": True} if recipe.augment else {})
        shares = np.linspace(0.05, 1, count * len(arms) + 2).tolist()
        steps = (part_of(progress, start, end) for start, end in pairwise(shares))

        metrics: dict[str, Any] = {"passages": len(self._sources), "folds": count}
        for arm, augmented in arms.items():
            support: list[float] = []
            for number, (fold, test) in enumerate(zip(folds, tested, strict=True)):
                support += self._test_fold(f"{arm}-{number}", fold, test, augmented, next(steps))
            metrics[arm] = _scores(examples, support)
        metrics["training_examples"] = self.fit_all(output, next(steps))
        metrics["round_trips_used"] = len(self._round_trips)
        _calibrate(examples, support).save(output)
        return metrics

    def fit_all(self, output: Path, progress: Progress = no_progress) -> int:
        """Train on every passage and save the weights; gives the number of examples."""
        count = self._fit("final", self._sources, self._recipe.augment, progress)
        self._classifier.save(output)
        return count

    def _test_fold(
        self, name: str, fold: list[Source], test: list[Example], augmented: bool, progress: Progress
    ) -> list[float]:
        def fit_and_test() -> list[float]:
            others = [source for source in self._sources if source not in fold]
            self._fit(name, others, augmented, part_of(progress, 0, 0.9))
            return self._classifier.support(test, part_of(progress, 0.9, 1))

        return self._once(name, fit_and_test)

    def _fit(self, name: str, sources: Sequence[Source], augmented: bool, progress: Progress) -> int:
        recipe, chance = self._recipe, self._chance()
        examples = make_examples(sources, chance)
        if augmented:
            examples = list(augment(examples, self._synonyms, self._round_trips, chance))
        schedule = Schedule(
            recipe.epochs,
            recipe.learning_rate,
            {"classifier.": 10 * recipe.learning_rate},
            weight_decay=0.1,
            seed=recipe.seed,
        )
        checkpoints = self._checkpoints and replace(self._checkpoints, fingerprint=f"{self._fingerprint} {name}")
        self._classifier.fit(examples, schedule, recipe.batch_size, progress, checkpoints)
        return len(examples)

    def _translate(self, progress: Progress) -> dict[str, str]:
        if self._recipe.translators is None:
            return {}
        texts = [each.pair[1] for source in self._sources for each in source.labelled]
        texts += [source.example(text, True).pair[1] for source in self._sources for text in source.true + source.false]
        return usable_round_trips(round_trip(texts, *self._recipe.translators, self._device, progress))

    def _once(self, name: str, compute: Callable[[], Result]) -> Result:
        if self._checkpoints is None:
            return compute()
        file = self._checkpoints.folder / f"{self._fingerprint}-{name}.json"
        if not file.exists():
            file.write_text(json.dumps(compute()))
            self._checkpoints.file.unlink(missing_ok=True)
            self._checkpoints.on_checkpoint()
        result: Result = json.loads(file.read_text())
        return result

    def _chance(self) -> random.Random:
        return random.Random(self._recipe.seed)


def _scores(examples: Sequence[Example], support: Sequence[float]) -> dict[str, Any]:
    scores = {}
    for name, labelled in (("labelled", True), ("generated", False)):
        rows = [
            (e.passage_id, e.truth, score > 0)
            for e, score in zip(examples, support, strict=True)
            if e.labelled == labelled
        ]
        scores[name] = classification_scores(*zip(*rows, strict=True)) if rows else None
    return scores


def _calibrate(examples: Sequence[Example], support: Sequence[float]) -> Calibration:
    """On held-out scores. Generated statements are far easier than real ones, so labelled ones are preferred."""
    truth = np.array([example.truth for example in examples])
    labelled = np.array([example.labelled for example in examples])
    enough = min(truth[labelled].sum(), (~truth[labelled]).sum()) >= _FEWEST_TO_CALIBRATE
    rows = labelled if enough else slice(None)
    return Calibration.fit(np.array(support)[rows], truth[rows]) if len(set(truth)) == 2 else Calibration()
