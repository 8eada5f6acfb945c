"""Running an encoder's layers over sequences laid end to end, without padding, for inference only."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

Attend = Callable[[int, Tensor, Tensor, Tensor], Tensor]
"""From a layer's index and one sequence's queries, keys and values (heads first) to what the queries read."""


def by_head(states: Tensor, heads: int) -> Tensor:
    return states.view(len(states), heads, -1).transpose(0, 1)


def first_states(model: Any, projections: Sequence[str], attend: Attend, states: Tensor, lengths: list[int]) -> Tensor:
    """The last layer's state of each sequence's first token, the only one that it computes.

    `projections` are the attention's names for its query, key and value layers.
    """
    layers, heads = model.base_model.encoder.layer, model.config.num_attention_heads
    for index, layer in enumerate(layers):
        asking, asked = states, lengths
        if layer is layers[-1]:
            asking, asked = torch.stack([part[0] for part in torch.split(states, lengths)]), [1] * len(lengths)
        query, key, value = (getattr(layer.attention.self, name) for name in projections)
        queries = torch.split(by_head(query(asking), heads), asked, 1)
        keys, values = (torch.split(by_head(project(states), heads), lengths, 1) for project in (key, value))
        read = torch.cat([attend(index, *one) for one in zip(queries, keys, values, strict=True)], 1)
        states = layer.attention.output(read.transpose(0, 1).flatten(1), asking)
        states = layer.output(layer.intermediate(states), states)
    return states[:, None]
