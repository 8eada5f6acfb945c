"""Any classifier of (premise, statement) pairs, read as entailment, neutral and contradiction."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray

from lexigauge.kit.errors import InvalidInputError
from lexigauge.ml.batching import by_length
from lexigauge.ml.encoders import fast_dtype, load_model, load_tokenizer, longest_input
from lexigauge.ml.passages import deberta, roberta
from lexigauge.ml.passages.reading import Pair

_BATCH_TOKENS = {"cpu": 2048, "cuda": 16384}


def label_columns(config: Any) -> list[int] | None:
    """Where the logits hold entailment, neutral and contradiction; a two-way model's other class is both of those."""
    names = {int(column): name.lower() for column, name in config.id2label.items()}
    entailed = [column for column, name in names.items() if name.startswith("entail")]
    if len(entailed) != 1 or len(names) not in (2, 3):
        return None
    others = sorted(set(names) - set(entailed), key=lambda column: names[column].startswith("contra"))
    return [*entailed, others[0], others[-1]]


class Entailment:
    """Takes the model as it is, on its device and in its precision."""

    def __init__(self, model: Any, tokenizer: Any) -> None:
        columns = label_columns(model.config)
        if columns is None:
            raise InvalidInputError(
                f'"{model.name_or_path}" is not an NLI model: its labels are {list(model.config.id2label.values())}; '
                'name a model with an "entailment" label, or fine-tune this one with a passage job'
            )
        self._model, self._tokenizer, self._columns = model.eval(), tokenizer, columns
        self._max_tokens = longest_input(tokenizer, model.config)
        self._packed = _packed_pass(model, self._max_tokens)

    @classmethod
    def load(cls, name: str, device: torch.device) -> "Entailment":
        model = load_model(name, transformers.AutoModelForSequenceClassification, dtype=fast_dtype(device))
        return cls(model.to(device), load_tokenizer(name))

    @torch.inference_mode()
    def __call__(self, pairs: Sequence[Pair]) -> NDArray[np.float32]:
        """Logits, a row per pair. A pair that is asked twice is computed once."""
        rows = {pair: row for row, pair in enumerate(dict.fromkeys(pairs))}
        logits = np.empty((len(rows), 3), dtype=np.float32)
        if rows:
            encoded = encode(self._tokenizer, list(rows), self._max_tokens)
            lengths = [len(each["input_ids"]) for each in encoded]
            for batch in by_length(lengths, _BATCH_TOKENS[self._model.device.type]):
                logits[batch] = self._logits([encoded[row] for row in batch])[:, self._columns].float().cpu().numpy()
        return logits[[rows[pair] for pair in pairs]]

    def _logits(self, encoded: list[dict[str, list[int]]]) -> torch.Tensor:
        if self._packed:
            return self._packed([each["input_ids"] for each in encoded])
        logits: torch.Tensor = self._model(
            **self._tokenizer.pad(encoded, return_tensors="pt").to(self._model.device)
        ).logits
        return logits


def _packed_pass(model: Any, max_tokens: int) -> Callable[[list[list[int]]], torch.Tensor] | None:
    if deberta.is_supported(model):
        return deberta.PackedDeberta(model, max_tokens)
    return partial(roberta.logits, model) if roberta.is_supported(model) else None


def encode(tokenizer: Any, pairs: Sequence[Pair], max_tokens: int) -> list[dict[str, list[int]]]:
    premises, statements = zip(*pairs, strict=True)
    columns = tokenizer(list(premises), list(statements), truncation=True, max_length=max_tokens)
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
