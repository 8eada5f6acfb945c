"""The paper's recipes: `pair`, `siam` and their `fusion`, each as one model or a five-fold ensemble."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from scipy.special import logit

from lexigauge.kit.progress import Progress, no_progress, part_of
from lexigauge.ml.encoders import autocast
from lexigauge.ml.essay_order.backbone import Backbone, trained_weights
from lexigauge.ml.essay_order.corpus import Essay, Floats, Pairs, best_pairs, folds
from lexigauge.ml.essay_order.ordering import log_losses
from lexigauge.ml.essay_order.pair_network import PairNetwork, Window, side_by_side
from lexigauge.ml.essay_order.settings import Settings
from lexigauge.ml.training import Checkpoints, Schedule, fine_tune

_FOLDS = 5
_PAPER_EPOCHS = 10
_PAPER_WARMUP = 1e-3
_INPUTS_AT_ONCE = 8
_ATTENDS = {"pair": (False,), "siam": (True,), "fusion": (False, True)}

Example = tuple[Window, Window, float]


@dataclass(frozen=True)
class PairModel:
    """The mean probability of its networks."""

    networks: Sequence[PairNetwork]

    def margins(self, texts: Sequence[str], pairs: Pairs, progress: Progress = no_progress) -> Floats:
        """The log odds of each pair's listed order. Both orders are read, so a swap changes only the sign."""
        windows = _windows(self.networks[0], texts)
        margins = np.zeros(len(pairs))
        for number, (a, b) in enumerate(zip(pairs.earlier, pairs.later, strict=True)):
            progress(number / len(pairs), "comparing essays")
            forward, backward = self._before(windows[a], windows[b]), self._before(windows[b], windows[a])
            margins[number] = logit(np.clip(0.5 + (forward - backward) / 2, 1e-6, 1 - 1e-6))
        return margins

    @torch.no_grad()
    def _before(self, first: Sequence[Window], second: Sequence[Window]) -> float:
        inputs = side_by_side(first, second)
        batches = [inputs[start : start + _INPUTS_AT_ONCE] for start in range(0, len(inputs), _INPUTS_AT_ONCE)]
        with autocast(self.networks[0].backbone.device):
            logits = [torch.cat([network(batch) for batch in batches]).mean() for network in self.networks]
        return float(torch.stack(logits).sigmoid().mean())

    def save(self, folder: Path) -> None:
        for number, network in enumerate(self.networks):
            safetensors.torch.save_file(trained_weights(network), folder / f"network-{number}.safetensors")

    @classmethod
    def load(cls, folder: Path, settings: Settings, device: torch.device) -> "PairModel":
        networks = _new_networks(settings, device)
        for number, network in enumerate(networks):
            network.load_state_dict(safetensors.torch.load_file(folder / f"network-{number}.safetensors"), strict=False)
        return cls(networks)


def train_pair_model(
    essays: Sequence[Essay],
    settings: Settings,
    device: torch.device,
    progress: Progress = no_progress,
    checkpoints: Checkpoints | None = None,
) -> PairModel:
    networks = _new_networks(settings, device)
    windows = _windows(networks[0], [essay.text for essay in essays])
    pairs = best_pairs(essays)
    fold_of = folds(essays, _FOLDS, f"pairs {settings.seed}")
    for number, network in enumerate(networks):
        held = fold_of == (number % _FOLDS if settings.ensemble else 0)
        training = pairs.where(~held[pairs.earlier] & ~held[pairs.later])
        validation = pairs.where(held[pairs.earlier] & held[pairs.later])
        if not len(training) or (settings.epochs == 1 and not settings.ensemble):  # No epoch to choose.
            training, validation = pairs, Pairs.of([], pairs.evidence)
        part = part_of(progress, number / len(networks), (number + 1) / len(networks))
        own = checkpoints and replace(checkpoints, folder=checkpoints.folder / f"network-{number}")
        _fit(network, windows, training, validation, settings, part, own)
    return PairModel(networks)


def _new_networks(settings: Settings, device: torch.device) -> list[PairNetwork]:
    torch.manual_seed(settings.seed)
    networks: list[PairNetwork] = []
    for attends in _ATTENDS[settings.recipe]:
        for _ in range(_FOLDS if settings.ensemble else 1):
            backbone = Backbone(settings.encoder, settings.layers)
            if networks:  # The frozen word table is most of the memory, so all members share one.
                backbone.encoder.set_input_embeddings(networks[0].backbone.encoder.get_input_embeddings())
            networks.append(PairNetwork(backbone, attends).to(device).eval())
    return networks


def _windows(network: PairNetwork, texts: Sequence[str]) -> list[list[Window]]:
    return [network.windows(tokens) for tokens in network.backbone.tokens(texts)]


def _fit(
    network: PairNetwork,
    windows: Sequence[Sequence[Window]],
    training: Pairs,
    validation: Pairs,
    settings: Settings,
    progress: Progress,
    checkpoints: Checkpoints | None,
) -> None:
    def batches(pairs: Pairs, random: np.random.Generator) -> list[list[Example]]:
        """Each pair and its reverse, side by side, so that no step can gain by favouring one answer."""
        examples: list[Example] = []
        for number in random.permutation(len(pairs)):
            choices = side_by_side(windows[pairs.earlier[number]], windows[pairs.later[number]])
            a, b = choices[random.integers(len(choices))]
            examples += [(a, b, 1.0), (b, a, -1.0)]
        return [examples[start : start + settings.batch_size] for start in range(0, len(examples), settings.batch_size)]

    def margins(batch: list[Example]) -> torch.Tensor:
        logits: torch.Tensor = network([(a, b) for a, b, _ in batch])
        return logits * logits.new_tensor([sign for *_, sign in batch])

    def validate() -> float:
        found = [margins(batch) for batch in batches(validation, np.random.default_rng(0))]
        return float(log_losses(torch.cat(found).double().cpu().numpy()).mean())

    fine_tune(
        network,
        lambda random: batches(training, random),
        lambda batch: torch.nn.functional.softplus(-margins(batch)).mean(),
        validate if len(validation) else None,
        Schedule(settings.epochs or _PAPER_EPOCHS, settings.learning_rate, warmup=_PAPER_WARMUP, seed=settings.seed),
        progress,
        checkpoints,
    )
