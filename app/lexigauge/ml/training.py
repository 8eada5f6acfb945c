"""The one fine-tuning loop: seeded, validated, stopped early, and resumable after a kill."""

import json
import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TypeVar

import numpy as np
import safetensors.torch
import torch

from lexigauge.kit.errors import InvalidInputError
from lexigauge.kit.progress import Progress, no_progress
from lexigauge.ml.encoders import autocast

Batch = TypeVar("Batch")
Tensors = dict[str, torch.Tensor]


@dataclass(frozen=True)
class Schedule:
    """AdamW with a linear warm-up and decay. With no weight decay it is plain Adam."""

    epochs: int = 3
    learning_rate: float = 3e-5
    rates: Mapping[str, float] = field(default_factory=dict)
    """Other learning rates, by the start of a parameter's name; the first match wins."""
    warmup: float = 0.1
    weight_decay: float = 0.01
    validations_per_epoch: int = 1
    patience: int = 2
    """Validations in a row without a better loss, after which training stops."""
    seed: int = 0


@dataclass(frozen=True)
class Checkpoints:
    folder: Path
    on_checkpoint: Callable[[], None] = lambda: None
    """Called once the folder holds a complete checkpoint, to copy it to shared storage."""
    fingerprint: str = ""
    """Identifies the training data: a checkpoint made from other data is not resumed."""
    every_seconds: float = 60

    @property
    def file(self) -> Path:
        return self.folder / "checkpoint.safetensors"

    def write(self, file: Path, tensors: Tensors, notes: dict[str, str] | None = None) -> None:
        """One file, renamed into place: a kill leaves the old checkpoint or the new one, never a mixture."""
        self.folder.mkdir(parents=True, exist_ok=True)
        partial = file.with_suffix(".partial")
        safetensors.torch.save_file(tensors, partial, notes)
        partial.replace(file)
        self.on_checkpoint()


@dataclass
class History:
    steps: int = 0
    losses: list[float] = field(default_factory=list)
    """The loss at each validation."""
    best_step: int = 0
    resumed_from: int = 0

    def validations_since_best(self) -> int:
        return len(self.losses) - 1 - int(np.argmin(self.losses)) if self.losses else 0


def fine_tune(
    model: torch.nn.Module,
    batches: Callable[[np.random.Generator], Sequence[Batch]],
    loss: Callable[[Batch], torch.Tensor],
    validate: Callable[[], float] | None,
    schedule: Schedule,
    progress: Progress = no_progress,
    checkpoints: Checkpoints | None = None,
) -> History:
    """Train the parameters that require a gradient, and leave the model in eval mode with its best weights.

    `batches` deals one epoch, always in the same number of batches; keep them light, such as row indices.
    `validate` gives a held-out loss, and runs without gradients. With none, the last weights are kept.
    """
    weights = {name: weight for name, weight in model.named_parameters() if weight.requires_grad}
    device = next(iter(weights.values())).device
    optimizer = _optimizer(weights, schedule)
    epoch = batches(np.random.default_rng([schedule.seed, 0]))
    per_epoch, total = len(epoch), len(epoch) * schedule.epochs
    identity = repr((schedule, total, [(name, *weight.shape) for name, weight in weights.items()]))
    history, best = _resume(checkpoints, identity, weights, optimizer)
    saved_at = time.monotonic()

    while history.steps < total and history.validations_since_best() < schedule.patience:
        number, place = divmod(history.steps, per_epoch)
        progress(history.steps / total, f"training, epoch {number + 1} of {schedule.epochs}")
        if place == 0 or history.steps == history.resumed_from:
            epoch = batches(np.random.default_rng([schedule.seed, number]))
        # Seeding each step makes a resumed run draw the same dropout as an unbroken one.
        torch.manual_seed(schedule.seed * total + history.steps)
        model.train()
        with autocast(device):
            value = loss(epoch[place])
        _descend(optimizer, value, _rate_factor(history.steps, total, schedule.warmup))
        history.steps += 1

        if validate and history.steps * schedule.validations_per_epoch % per_epoch < schedule.validations_per_epoch:
            model.eval()
            with torch.no_grad(), autocast(device):
                history.losses.append(float(validate()))
            if history.validations_since_best() == 0:
                history.best_step = history.steps
                best = {name: weight.detach().to("cpu", copy=True) for name, weight in weights.items()}
        if checkpoints and time.monotonic() - saved_at >= checkpoints.every_seconds:
            _save(checkpoints, identity, weights, optimizer, history, best)
            saved_at = time.monotonic()

    model.load_state_dict(best, strict=False)
    model.zero_grad()
    model.eval()
    return history


def _optimizer(weights: Mapping[str, torch.nn.Parameter], schedule: Schedule) -> torch.optim.AdamW:
    groups: dict[tuple[float, float], list[torch.nn.Parameter]] = {}
    for name, weight in weights.items():
        rate = next((r for prefix, r in schedule.rates.items() if name.startswith(prefix)), schedule.learning_rate)
        decay = schedule.weight_decay if weight.ndim > 1 else 0.0  # Biases and norms are not shrunk.
        groups.setdefault((rate, decay), []).append(weight)
    options = [{"params": group, "peak": rate, "weight_decay": decay} for (rate, decay), group in groups.items()]
    return torch.optim.AdamW(options, fused=True)


def _rate_factor(step: int, total: int, warmup: float) -> float:
    rising = math.ceil(total * warmup)
    return (step + 1) / rising if step < rising else (total - step) / (total - rising)


def _descend(optimizer: torch.optim.Optimizer, loss: torch.Tensor, rate_factor: float) -> None:
    if not loss.isfinite():
        raise InvalidInputError("training diverged: the loss is no longer a number; lower the learning rate")
    optimizer.zero_grad()
    torch.autograd.backward(loss)
    torch.nn.utils.clip_grad_norm_([weight for group in optimizer.param_groups for weight in group["params"]], 1.0)
    for group in optimizer.param_groups:
        group["lr"] = group["peak"] * rate_factor
    optimizer.step()


def _save(
    checkpoints: Checkpoints,
    identity: str,
    weights: Mapping[str, torch.Tensor],
    optimizer: torch.optim.Optimizer,
    history: History,
    best: Tensors,
) -> None:
    parts = {"weights": weights, "best": best, **optimizer.state_dict()["state"]}
    tensors = {f"{part}/{name}": value.contiguous() for part, named in parts.items() for name, value in named.items()}
    notes = {"identity": identity + checkpoints.fingerprint, "history": json.dumps(asdict(history))}
    checkpoints.write(checkpoints.file, tensors, notes)


def _resume(
    checkpoints: Checkpoints | None,
    identity: str,
    weights: Mapping[str, torch.Tensor],
    optimizer: torch.optim.Optimizer,
) -> tuple[History, Tensors]:
    if checkpoints is None or not checkpoints.file.exists():
        return History(), {}
    parts: dict[str, Tensors] = {}
    try:
        with safetensors.safe_open(checkpoints.file, "pt") as stored:
            notes = stored.metadata()
            if notes["identity"] != identity + checkpoints.fingerprint:
                return History(), {}
            for key in stored.keys():  # noqa: SIM118 (the reader is not iterable)
                part, name = key.split("/", 1)
                parts.setdefault(part, {})[name] = stored.get_tensor(key).clone()
    except safetensors.SafetensorError:  # A copy that was cut short costs only the time to train again.
        return History(), {}
    for name, value in parts.pop("weights").items():
        weights[name].data.copy_(value)
    best = parts.pop("best", {})
    optimizer.load_state_dict(optimizer.state_dict() | {"state": {int(index): state for index, state in parts.items()}})
    history = History(**json.loads(notes["history"]))
    history.resumed_from = history.steps
    return history, best
