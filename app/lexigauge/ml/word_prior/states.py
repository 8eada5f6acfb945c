"""A frozen encoder's states for words in their sentences; each sentence is encoded once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from cachetools import LRUCache
from numpy.typing import NDArray

from lexigauge.kit.words import WordInSentence
from lexigauge.ml.batching import by_length
from lexigauge.ml.encoders import fast_dtype, load_model, load_tokenizer

_BATCH_TOKENS = 2048
_REMEMBERED_WORDS = 8000
_WINDOW_STEP = 400


class StateReader:
    """Reads `layers` of an encoder (0 is the embeddings) and drops the layers above them."""

    def __init__(self, encoder: str, layers: Sequence[int], device: torch.device) -> None:
        self.layers = list(layers)
        self.device = device
        self.tokenizer = load_tokenizer(encoder)
        self.model = load_model(encoder, dtype=fast_dtype(device), num_hidden_layers=max(layers)).to(device).eval()
        # Most of a new text's words were in the last ones. They are kept under a hash, since they may be names.
        self._alone: LRUCache[int, NDArray[np.float32]] = LRUCache(_REMEMBERED_WORDS)

    def read(self, targets: Sequence[WordInSentence]) -> NDArray[np.float32]:
        """Targets by layers by width: the mean state of each word's pieces."""
        return self._read([_window(target) for target in targets])

    def read_alone(self, words: Sequence[str]) -> NDArray[np.float32]:
        """The same for words with no sentence, which stands for their usual sense."""
        keys = [hash(word) for word in words]
        found = {key: self._alone[key] for key in keys if key in self._alone}
        new = {key: word for key, word in zip(keys, words, strict=True) if key not in found}
        for key, state in zip(new, self._read([(word, 0, len(word)) for word in new.values()]), strict=True):
            found[key] = self._alone[key] = state.copy()
        shape = len(words), len(self.layers), self.model.config.hidden_size
        return np.array([found[key] for key in keys], dtype=np.float32).reshape(shape)

    @torch.inference_mode()
    def _read(self, spans: Sequence[tuple[str, int, int]]) -> NDArray[np.float32]:
        states = np.zeros((len(spans), len(self.layers), self.model.config.hidden_size), dtype=np.float32)
        rows_of_text = defaultdict(list)
        for row, (text, _, _) in enumerate(spans):
            rows_of_text[text].append(row)
        bounds = np.array([span[1:] for span in spans])
        for texts, batch in self._batches(list(rows_of_text)):
            offsets = batch.pop("offset_mapping")
            inputs = {name: torch.from_numpy(values).to(self.device) for name, values in batch.items()}
            hidden = self.model(**inputs, output_hidden_states=True).hidden_states
            pieces = torch.stack([hidden[layer] for layer in self.layers], dim=2).float().cpu().numpy()
            for index, text in enumerate(texts):
                rows = rows_of_text[text]
                inside = (offsets[index, :, 0] < bounds[rows, 1:]) & (offsets[index, :, 1] > bounds[rows, :1])
                shares = (inside / np.maximum(inside.sum(axis=1, keepdims=True), 1)).astype(np.float32)
                states[rows] = np.tensordot(shares, pieces[index], axes=1)
        return states

    def _batches(self, texts: list[str]) -> Iterator[tuple[list[str], Any]]:
        lengths = [len(ids) for ids in self.tokenizer(texts, truncation=True)["input_ids"]] if texts else []
        for rows in by_length(lengths, _BATCH_TOKENS):
            batch = [texts[row] for row in rows]
            options = {"truncation": True, "padding": True, "return_offsets_mapping": True, "return_tensors": "np"}
            yield batch, self.tokenizer(batch, **options)


def _window(target: WordInSentence) -> tuple[str, int, int]:
    """Cut a very long sentence at fixed steps, so that neighbouring words still share one pass."""
    if len(target.sentence) <= 2 * _WINDOW_STEP:
        return target.sentence, target.start, target.end
    first = max(target.start // _WINDOW_STEP * _WINDOW_STEP - _WINDOW_STEP // 2, 0)
    return target.sentence[first : first + 2 * _WINDOW_STEP], target.start - first, target.end - first
