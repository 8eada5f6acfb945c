"""A packed forward pass for RoBERTa and XLM-RoBERTa classifiers. It computes what transformers computes."""

from typing import Any

import torch
from torch import Tensor

from lexigauge.ml.passages.packed import first_states


def is_supported(model: Any) -> bool:
    config = model.config
    return config.model_type in ("roberta", "xlm-roberta") and config.type_vocab_size == 1 and not config.is_decoder


@torch.inference_mode()
def logits(model: Any, sequences: list[list[int]]) -> Tensor:
    embed = model.base_model.embeddings
    states = torch.cat([embed(torch.tensor([sequence], device=model.device))[0] for sequence in sequences])
    lengths = [len(sequence) for sequence in sequences]
    result: Tensor = model.classifier(first_states(model, ("query", "key", "value"), _attend, states, lengths))
    return result


def _attend(layer: int, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
    # The fused kernel takes only batches.
    return torch.nn.functional.scaled_dot_product_attention(query[None], key[None], value[None])[0]
