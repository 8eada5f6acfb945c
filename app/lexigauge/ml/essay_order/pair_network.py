"""The classifier of the BERT_4EVER system at EVALITA 2023 (LangLearn), with or without its attention, SIAM."""

from collections.abc import Sequence

import numpy as np
import torch

from lexigauge.ml.essay_order.backbone import Backbone

Window = Sequence[int]


class PairNetwork(torch.nn.Module):
    """Reads `[CLS] a [SEP] b [SEP]` and gives the log odds that a was written before b."""

    def __init__(self, backbone: Backbone, attends: bool) -> None:
        super().__init__()
        self.backbone = backbone
        self.attends = attends
        # One logit is the paper's two-way softmax with its redundant half removed.
        self.head = torch.nn.Linear(backbone.width * (2 if attends else 1), 1)
        torch.nn.init.trunc_normal_(self.head.weight, std=0.02, a=-0.04, b=0.04)
        torch.nn.init.zeros_(self.head.bias)

    def forward(self, pairs: Sequence[tuple[Window, Window]]) -> torch.Tensor:
        states, segments = self.backbone(pairs)
        summary = states[:, 0]
        if self.attends:
            summary = torch.cat([summary, sequential_attention(states, segments)], dim=-1)
        logits: torch.Tensor = self.head(summary)
        return logits[:, 0].float()

    def windows(self, tokens: Window) -> list[Window]:
        """Half-inputs that cover an essay. They overlap so that each is full, as the paper's one cut window is."""
        size = (self.backbone.window - 3) // 2
        starts = np.linspace(0, max(len(tokens) - size, 0), -(-len(tokens) // size)).astype(int)
        return [tokens[start : start + size] for start in starts]


def sequential_attention(states: torch.Tensor, segments: torch.Tensor) -> torch.Tensor:
    """mean(softmax(Hb Ha^T / sqrt(d)) Ha): the first essay, as the second one's words attend to it."""
    first, second = segments == 1, (segments == 2)[..., None]
    attended = torch.nn.functional.scaled_dot_product_attention(states, states, states, attn_mask=first[:, None])
    return (attended * second).sum(dim=1) / second.sum(dim=1)


def side_by_side(first: Sequence[Window], second: Sequence[Window]) -> list[tuple[Window, Window]]:
    """Match windows by their place in the essay, using every window of both."""
    count = max(len(first), len(second))
    return [(first[place * len(first) // count], second[place * len(second) // count]) for place in range(count)]
