"""A frozen encoder's states for words in their sentences. A sentence is read once, for all its words."""

import threading
from collections.abc import Callable, Iterator, Sequence
from hashlib import blake2b
from typing import Any, NamedTuple

import numpy as np
import torch
from cachetools import LRUCache
from numpy.typing import NDArray

from lexigauge.kit.progress import Progress, no_progress
from lexigauge.kit.words import WordInSentence
from lexigauge.ml.batching import by_length, padded
from lexigauge.ml.encoders import fast_dtype, layer_stack, load_model, load_tokenizer, longest_input, require_encoder

CONTEXT_TOKENS = 128
"""A word's sense is settled well within this many."""

_CACHE_BYTES = 256 * 2**20
_SENTENCES_AT_ONCE = 512
_TOKENS_AT_ONCE = 1024

Tokens = tuple[list[int], list[tuple[int, int]]]
"""Ids, and the start and end of each in characters."""


class _Reading(NamedTuple):
    spans: NDArray[np.intp]
    states: torch.Tensor


class WordReader:
    def __init__(
        self, name: str, layers: Callable[[int], Sequence[int]], device: torch.device, cache_bytes: int = _CACHE_BYTES
    ) -> None:
        """`layers` picks those to read, given the encoder's depth. The layers above them are never run."""
        self._tokenizer = load_tokenizer(name)
        self._model = load_model(name, dtype=fast_dtype(device)).to(device).eval()
        config = self._model.config
        require_encoder(name, self._tokenizer, config)
        self._layers = layers(config.num_hidden_layers)
        self._width: int = config.hidden_size * len(self._layers)
        if stack := layer_stack(self._model):
            del stack[max(self._layers) :]
        self._window = longest_input(self._tokenizer, config, CONTEXT_TOKENS)
        self._opening, self._closing = self._tokenizer.cls_token_id, self._tokenizer.sep_token_id
        self._cache: LRUCache[bytes, _Reading] = LRUCache(cache_bytes, lambda reading: reading.states.nbytes + 1024)
        self._lock = threading.Lock()

    def word_states(
        self, targets: Sequence[WordInSentence], progress: Progress = no_progress, *, remember: bool = True
    ) -> NDArray[np.float32]:
        """A row per target: the mean state of the word's tokens, one layer after another."""
        rows_of: dict[str, list[int]] = {}
        for row, target in enumerate(targets):
            rows_of.setdefault(target.sentence, []).append(row)
        bounds = np.array([(target.start, target.end) for target in targets])
        states = np.zeros((len(targets), self._width), np.float32)
        for sentence, reading in self._readings(list(rows_of), progress, remember):
            rows = rows_of[sentence]
            inside = (reading.spans[:, 1] > bounds[rows, :1]) & (reading.spans[:, 0] < bounds[rows, 1:])
            states[rows] = inside @ reading.states.float().numpy() / inside.sum(1, np.float32, keepdims=True).clip(1)
        return states

    def forget(self) -> None:
        with self._lock:
            self._cache.clear()

    def _readings(self, sentences: list[str], progress: Progress, remember: bool) -> Iterator[tuple[str, _Reading]]:
        sentences.sort(key=len)
        for first in range(0, len(sentences), _SENTENCES_AT_ONCE):
            progress(first / len(sentences), "reading the sentences")
            # Users' text outlives its request only as a digest.
            keys = {text: blake2b(text.encode()).digest() for text in sentences[first : first + _SENTENCES_AT_ONCE]}
            with self._lock:
                found = {sentence: self._cache[key] for sentence, key in keys.items() if key in self._cache}
            if new := [sentence for sentence in keys if sentence not in found]:
                found |= zip(new, self._encode(new), strict=True)
            if remember:
                with self._lock:
                    self._cache.update({keys[sentence]: found[sentence] for sentence in new})
            yield from found.items()

    @torch.inference_mode()
    def _encode(self, sentences: list[str]) -> list[_Reading]:
        """A long sentence is read in overlapping windows, so that no word is cut off."""
        tokens = tokens_of(sentences, self._tokenizer)
        windows = [(number, window) for number, whole in enumerate(tokens) for window in self._windows(*whole)]
        spans: list[list[tuple[int, int]]] = [[] for _ in sentences]
        parts: list[list[torch.Tensor]] = [[] for _ in sentences]
        for rows in by_length([len(ids) for _, (ids, _) in windows], _TOKENS_AT_ONCE):
            batch = [windows[row] for row in rows]
            inputs = padded([ids for _, (ids, _) in batch], self._tokenizer.pad_token_id, self._model.device)
            layers = self._model(**inputs, output_hidden_states=True).hidden_states
            states = torch.cat([layers[layer] for layer in self._layers], dim=2).cpu()
            for (number, (_, places)), state in zip(batch, states, strict=True):
                spans[number] += places
                parts[number].append(state[1 : len(places) + 1])
        return [
            _Reading(np.array(places, np.intp).reshape(-1, 2), torch.cat(states))
            for places, states in zip(spans, parts, strict=True)
        ]

    def _windows(self, ids: list[int], spans: list[tuple[int, int]]) -> Iterator[Tokens]:
        size = self._window - 2
        overlap = size // 4
        for start in range(0, max(1, len(ids) - overlap), size - overlap):
            part = slice(start, start + size)
            yield [self._opening, *ids[part], self._closing], spans[part]


def tokens_of(texts: list[str], tokenizer: Any) -> list[Tokens]:
    if not texts:
        return []
    found = tokenizer(texts, add_special_tokens=False, return_offsets_mapping=True)
    return list(zip(found["input_ids"], found["offset_mapping"], strict=True))
