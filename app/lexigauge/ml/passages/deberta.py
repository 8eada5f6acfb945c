"""A faster forward pass for DeBERTa-v2/v3 classifiers (He et al. 2021), for inference only.

It computes what transformers computes, but projects the relative positions once at load, reads them through a
strided view instead of a gather, packs sequences without padding, and runs the last layer for [CLS] alone.
"""

from typing import Any

import torch
from torch import Tensor

from lexigauge.ml.passages.packed import by_head, first_states

_PROJECTIONS = ("query_proj", "key_proj", "value_proj")


def is_supported(model: Any) -> bool:
    """Whether the model has the layout of the released DeBERTa-v3 checkpoints."""
    config = model.config
    return bool(
        config.model_type == "deberta-v2"
        and config.relative_attention
        and getattr(config, "share_att_key", False)
        and set(config.pos_att_type or ()) == {"c2p", "p2c"}
        and not config.position_biased_input
        and not config.type_vocab_size
        and model.deberta.encoder.conv is None
    )


class PackedDeberta:
    """Logits for token sequences of up to `max_tokens` each."""

    @torch.inference_mode()
    def __init__(self, model: Any, max_tokens: int) -> None:
        self._model = model
        self._heads = model.config.num_attention_heads
        self._zero_distance = max_tokens - 1
        encoder = model.deberta.encoder
        embeddings = encoder.get_rel_embedding()
        buckets = encoder.get_rel_pos(torch.empty(max_tokens, 0))[0]
        # One row per distance from query to key, from the largest down to the most negative.
        by_distance = torch.cat([buckets[:, 0].flip(0), buckets[0, 1:]]) + len(embeddings) // 2
        rows = embeddings[by_distance.clamp(0, len(embeddings) - 1).to(embeddings.device)]
        self._positions = [
            (
                by_head(layer.attention.self.key_proj(rows), self._heads).mT.contiguous(),
                by_head(layer.attention.self.query_proj(rows.flip(0)), self._heads).mT.contiguous(),
            )
            for layer in encoder.layer
        ]

    @torch.inference_mode()
    def __call__(self, sequences: list[list[int]]) -> Tensor:
        model = self._model
        lengths = [len(sequence) for sequence in sequences]
        tokens = torch.tensor([[token for sequence in sequences for token in sequence]], device=model.device)
        states = model.deberta.embeddings(tokens, position_ids=torch.zeros_like(tokens))[0]
        logits: Tensor = model.classifier(
            model.pooler(first_states(model, _PROJECTIONS, self._attend, states, lengths))
        )
        return logits

    def _attend(self, layer: int, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        key_rows, query_rows = self._positions[layer]
        scores = query @ key.mT
        scores += self._against_distances(query, key_rows, key.shape[1])
        scores += self._against_distances(key, query_rows, query.shape[1]).mT
        return scores.mul_((3 * query.shape[-1]) ** -0.5).softmax(-1) @ value

    def _against_distances(self, states: Tensor, rows: Tensor, others: int) -> Tensor:
        """Entry (i, j) is state i times the row for the distance between i and j."""
        count = states.shape[1]
        products = states @ rows[..., self._zero_distance - count + 1 : self._zero_distance + others]
        width = products.shape[-1]
        return products.as_strided((self._heads, count, others), (count * width, width - 1, 1), count - 1)
