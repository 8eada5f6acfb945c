"""The frozen encoder of the `shared` recipe: reads each sentence once, for all its words and all learners."""

import threading
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import torch
from cachetools import LRUCache

from lexigauge.kit.progress import Progress, no_progress
from lexigauge.ml.batching import by_length, padded
from lexigauge.ml.encoders import fast_dtype, layer_stack, load_model, load_tokenizer, longest_input, require_encoder
from lexigauge.ml.learner_tokens.answers import Floats, Target

CONTEXT_TOKENS = 128
"""A word's sense is settled well within this many."""

# Middle layers say most about how hard a word is; those above are tuned to the encoder's own task, and are not run.
_DEPTHS = (1 / 2, 2 / 3)
_CACHE_BYTES = 256 * 2**20
_SENTENCES_AT_ONCE = 512
_TOKENS_AT_ONCE = 1024


class _Reading(NamedTuple):
    spans: torch.Tensor
    """The start and end of each token, in characters."""
    states: torch.Tensor


class Reader:
    def __init__(self, name: str, device: torch.device) -> None:
        self._tokenizer = load_tokenizer(name)
        self._model = load_model(name, dtype=fast_dtype(device)).to(device).eval()
        config = self._model.config
        require_encoder(name, self._tokenizer, config)
        self.width: int = config.hidden_size * len(_DEPTHS)
        self._layers = [max(1, round(config.num_hidden_layers * depth)) for depth in _DEPTHS]
        if stack := layer_stack(self._model):
            del stack[max(self._layers) :]
        self._window = longest_input(self._tokenizer, config, CONTEXT_TOKENS)
        self._cache: LRUCache[str, _Reading] = LRUCache(_CACHE_BYTES, lambda reading: reading.states.nbytes + 1024)
        self._lock = threading.Lock()

    def word_states(self, targets: Sequence[Target], progress: Progress = no_progress) -> Floats:
        """A row per target: the mean state of the word's tokens."""
        rows_of: dict[str, list[int]] = {}
        for row, target in enumerate(targets):
            rows_of.setdefault(target.sentence, []).append(row)
        states = np.zeros((len(targets), self.width), np.float32)
        for sentence, reading in self._readings(list(rows_of), progress):
            rows = rows_of[sentence]
            start, end = torch.tensor([(targets[row].start, targets[row].end) for row in rows]).T[:, :, None]
            inside = ((reading.spans[:, 1] > start) & (reading.spans[:, 0] < end)).float()
            states[rows] = (inside @ reading.states.float() / inside.sum(1, keepdim=True).clamp(min=1)).numpy()
        return states

    def forget(self) -> None:
        with self._lock:
            self._cache.clear()

    def _readings(self, sentences: list[str], progress: Progress) -> Iterator[tuple[str, _Reading]]:
        sentences.sort(key=len)
        for first in range(0, len(sentences), _SENTENCES_AT_ONCE):
            some = sentences[first : first + _SENTENCES_AT_ONCE]
            progress(first / len(sentences), "reading the sentences")
            with self._lock:
                found = {sentence: self._cache[sentence] for sentence in some if sentence in self._cache}
            if new := [sentence for sentence in some if sentence not in found]:
                found |= zip(new, self._encode(new), strict=True)
                with self._lock:
                    self._cache.update({sentence: found[sentence] for sentence in new})
            yield from found.items()

    @torch.inference_mode()
    def _encode(self, sentences: list[str]) -> list[_Reading]:
        """A long sentence is read in overlapping windows, so that no word is cut off."""
        windows = [(number, window) for number, text in enumerate(sentences) for window in self._windows(text)]
        parts: list[list[_Reading]] = [[] for _ in sentences]
        for rows in by_length([len(ids) for _, (ids, _) in windows], _TOKENS_AT_ONCE):
            batch = [windows[row] for row in rows]
            inputs = padded([ids for _, (ids, _) in batch], self._tokenizer.pad_token_id, self._model.device)
            layers = self._model(**inputs, output_hidden_states=True).hidden_states
            states = torch.cat([layers[layer] for layer in self._layers], dim=2).cpu()
            for (number, (_, spans)), state in zip(batch, states, strict=True):
                parts[number].append(_Reading(torch.tensor(spans).reshape(-1, 2), state[1 : len(spans) + 1]))
        return [_Reading(*map(torch.cat, zip(*windows, strict=True))) for windows in parts]

    def _windows(self, sentence: str) -> Iterator[tuple[list[int], list[tuple[int, int]]]]:
        ids, spans = tokens_of(sentence, self._tokenizer)
        size = self._window - 2
        overlap = size // 4
        for start in range(0, max(1, len(ids) - overlap), size - overlap):
            part = slice(start, start + size)
            yield [self._tokenizer.cls_token_id, *ids[part], self._tokenizer.sep_token_id], spans[part]


@lru_cache(maxsize=3)
def shared_reader(name: str, device: torch.device) -> Reader:
    """Banks and versions that name the same encoder share its weights and its cache of sentences."""
    return Reader(name, device)


def tokens_of(text: str, tokenizer: Any) -> tuple[list[int], list[tuple[int, int]]]:
    """Ids and character spans."""
    found = tokenizer(text, add_special_tokens=False, return_offsets_mapping=True)
    return found["input_ids"], found["offset_mapping"]
