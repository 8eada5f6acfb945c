"""Putting token sequences into batches that hold little padding."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from numpy.typing import NDArray


def by_length(lengths: Sequence[int], most_tokens: int) -> Iterator[list[int]]:
    """Rows, longest first, in batches of at most `most_tokens` with their padding. A longer row goes alone."""
    order = sorted(range(len(lengths)), key=lambda row: -lengths[row])
    first = 0
    while first < len(order):
        size = max(1, most_tokens // lengths[order[first]])
        yield order[first : first + size]
        first += size


def shuffled(lengths: NDArray[np.intp], size: int, random: np.random.Generator) -> list[NDArray[np.intp]]:
    """An epoch's batches of rows. Those of about the same length go together; the jitter still mixes them."""
    order = np.argsort(lengths * random.uniform(0.85, 1.15, len(lengths)))
    return [order[first : first + size] for first in random.permutation(np.arange(0, len(order), size))]


def padded(sequences: Sequence[Sequence[int]], pad_id: int, device: torch.device) -> dict[str, torch.Tensor]:
    """An encoder's inputs."""
    lengths = torch.tensor([len(ids) for ids in sequences])
    longest = int(lengths.max())
    ids = torch.tensor([[*ids, *[pad_id] * (longest - len(ids))] for ids in sequences])
    return {"input_ids": ids.to(device), "attention_mask": (torch.arange(longest) < lengths[:, None]).long().to(device)}
