"""A pretrained encoder with its tokenizer, cut to the layers in use, that reads texts of any length."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence

from lexigauge.kit.errors import InvalidInputError
from lexigauge.ml.encoders import (
    best_device,
    fast_dtype,
    layer_stack,
    load_model,
    load_tokenizer,
    longest_input,
    require_encoder,
)
from lexigauge.ml.essay_order.corpus import tidy

_WINDOWS_AT_ONCE = 8


class Backbone(torch.nn.Module):
    def __init__(self, name: str, layers: int | None = None, dtype: torch.dtype = torch.float32) -> None:
        super().__init__()
        self.tokenizer = load_tokenizer(name)
        self.encoder = load_model(name, dtype=dtype, attn_implementation=_fastest_attention())
        config = self.encoder.config
        require_encoder(name, self.tokenizer, config)
        if not (stack := layer_stack(self.encoder)):
            raise InvalidInputError(f'the encoder "{name}" is not of the BERT, RoBERTa or ELECTRA family; name one')
        del stack[layers or len(stack) :]
        self.encoder.pooler = None
        self.width: int = config.hidden_size
        self.window = longest_input(self.tokenizer, config)
        # Most of a multilingual encoder is its word table, of which a corpus of essays touches little.
        self.encoder.get_input_embeddings().requires_grad_(False)
        for part, module in self.encoder.named_modules():
            if part.endswith("attention.self.dropout"):
                module.p = 0.0  # Dropout inside attention rules out the fused kernel, which is several times faster.
        self.eval()

    @property
    def device(self) -> torch.device:
        return torch.device(self.encoder.device)

    def tokens(self, texts: Sequence[str]) -> list[list[int]]:
        """Word pieces of each whole text."""
        pieces = self.tokenizer([tidy(text) for text in texts], add_special_tokens=False)
        return [ids or [self.tokenizer.unk_token_id] for ids in pieces["input_ids"]]

    def forward(self, inputs: Sequence[Sequence[Sequence[int]]]) -> tuple[torch.Tensor, torch.Tensor]:
        """States for inputs of one or two segments, and each position's segment: 1, 2, or 0 for what is not text."""
        rows = [self._joined(segments) for segments in inputs]
        ids, segments, present = pad_sequence(rows, batch_first=True).to(self.device).unbind(-1)
        options: dict[str, Any] = {"attention_mask": present}
        if getattr(self.encoder.config, "type_vocab_size", 0) > 1:
            options["token_type_ids"] = (segments == 2).cummax(dim=1).values.long()
        ids = ids.masked_fill(present == 0, self.tokenizer.pad_token_id)
        return self.encoder(input_ids=ids, **options).last_hidden_state, segments

    def read(self, tokens: Sequence[int]) -> torch.Tensor:
        """The mean state of one essay, read whole in windows of equal size.

        No other essay shares the batch, so not even rounding lets one essay's score depend on another.
        """
        windows = np.array_split(tokens, -(-len(tokens) // (self.window - 2)))
        total = torch.zeros(self.width, device=self.device)
        for start in range(0, len(windows), _WINDOWS_AT_ONCE):
            states, segments = self([[window.tolist()] for window in windows[start : start + _WINDOWS_AT_ONCE]])
            total = total + states[segments == 1].float().sum(dim=0)
        return total / len(tokens)

    def _joined(self, segments: Sequence[Sequence[int]]) -> torch.Tensor:
        """[CLS] a [SEP] b [SEP] as rows of (id, segment, 1)."""
        ids, numbers = [self.tokenizer.cls_token_id], [0]
        for number, segment in enumerate(segments, 1):
            ids += [*segment, self.tokenizer.sep_token_id]
            numbers += [number] * len(segment) + [0]
        return torch.tensor([ids, numbers, [1] * len(ids)]).T


def _fastest_attention() -> str | None:
    """The CPU's fused attention makes no use of bfloat16, so at an essay's length plain products are twice as fast."""
    device = best_device()
    return "eager" if device.type == "cpu" and fast_dtype(device) == torch.bfloat16 else None


def trained_weights(module: torch.nn.Module) -> dict[str, torch.Tensor]:
    """What fine-tuning changes; the rest is loaded again from the pretrained encoder."""
    return {name: weight.detach().cpu() for name, weight in module.named_parameters() if weight.requires_grad}
