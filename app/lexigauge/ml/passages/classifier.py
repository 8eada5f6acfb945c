"""Fine-tuning any encoder, an NLI model included, to tell true statements from false ones."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray

from lexigauge.kit.errors import InvalidInputError
from lexigauge.kit.progress import Progress
from lexigauge.ml.batching import shuffled
from lexigauge.ml.encoders import (
    autocast,
    fast_dtype,
    layer_stack,
    load_model,
    load_tokenizer,
    longest_input,
    require_encoder,
)
from lexigauge.ml.passages.examples import Example
from lexigauge.ml.passages.judge import support
from lexigauge.ml.passages.nli import Entailment, encode, label_columns
from lexigauge.ml.training import Checkpoints, Schedule, fine_tune

_SCORED_AT_ONCE = 32


class Classifier:
    """An NLI model keeps its head, so training starts from what it already does; any other encoder gets a new one."""

    def __init__(self, name: str, trained_layers: int | None, device: torch.device, seed: int) -> None:
        torch.manual_seed(seed)
        loader = transformers.AutoModelForSequenceClassification
        self._tokenizer, self._model = load_tokenizer(name), load_model(name, loader)
        require_encoder(name, self._tokenizer, self._model.config)
        if label_columns(self._model.config) is None:
            labels: dict[str, Any] = {
                "id2label": {0: "entailment", 1: "not_entailment"},
                "label2id": {"entailment": 0, "not_entailment": 1},
            }
            self._model = load_model(name, loader, ignore_mismatched_sizes=True, **labels)
        self._model.to(device)
        self._freeze(trained_layers)
        self._start = {
            key: value.detach().clone() for key, value in self._model.named_parameters() if value.requires_grad
        }

    def fit(
        self,
        examples: Sequence[Example],
        schedule: Schedule,
        batch_size: int,
        progress: Progress,
        checkpoints: Checkpoints | None,
    ) -> None:
        """Every call starts from the pretrained weights."""
        model = self._model
        model.load_state_dict(self._start, strict=False)
        pairs = [example.pair for example in examples]
        encoded = encode(self._tokenizer, pairs, longest_input(self._tokenizer, model.config))
        lengths = np.array([len(each["input_ids"]) for each in encoded])
        truth = torch.tensor([float(example.truth) for example in examples], device=model.device)
        entailed, _, contradicted = label_columns(model.config) or [0, 1, 1]

        def loss(rows: NDArray[np.intp]) -> torch.Tensor:
            batch = self._tokenizer.pad([encoded[row] for row in rows], return_tensors="pt").to(model.device)
            logits = model(**batch).logits.float()
            margin = logits[:, entailed] - logits[:, contradicted]
            return torch.nn.functional.binary_cross_entropy_with_logits(margin, truth[rows])

        fine_tune(model, partial(shuffled, lengths, batch_size), loss, None, schedule, progress, checkpoints)

    def support(self, examples: Sequence[Example], progress: Progress) -> list[float]:
        scores: list[float] = []
        with autocast(self._model.device):
            nli = Entailment(self._model, self._tokenizer)
            for start in range(0, len(examples), _SCORED_AT_ONCE):
                progress(start / len(examples), "evaluating")
                part = examples[start : start + _SCORED_AT_ONCE]
                scores += support(nli, [example.claim for example in part]).tolist()
        return scores

    def save(self, folder: Path) -> None:
        """In the precision that it will be served in; this ends its training."""
        self._model.to(fast_dtype(self._model.device)).save_pretrained(folder)
        self._tokenizer.save_pretrained(folder)

    def _freeze(self, trained_layers: int | None) -> None:
        # Word embeddings are most of a multilingual model, and a few passages use few of them.
        self._model.get_input_embeddings().requires_grad_(False)
        if trained_layers is None:
            return
        body, stack = self._model.base_model, layer_stack(self._model)
        if not stack:
            raise InvalidInputError("trained_layers: this encoder has no separate layers; leave the option out")
        body.requires_grad_(False)
        stack[max(0, len(stack) - trained_layers) :].requires_grad_(True)
        if getattr(body, "pooler", None) is not None:
            body.pooler.requires_grad_(True)
