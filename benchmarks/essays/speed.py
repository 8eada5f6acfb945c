"""Ordering 10 essays over HTTP, against `siam` over their 45 pairs in this process with the same encoder."""

import tempfile
import time
from itertools import combinations
from pathlib import Path

import torch

from benchmarks.common import best_seconds, print_table
from benchmarks.essays import data
from lexigauge.ml.encoders import best_device, fast_dtype
from lexigauge.ml.essay_order.backbone import Backbone
from lexigauge.ml.essay_order.pair_network import PairNetwork
from lexigauge.ml.essay_order.settings import DEFAULT_ENCODER, SCORE_LAYERS
from tests.support.processes import live_service

PAIRS_AT_ONCE = 5


def siam_seconds(texts, layers):
    """At its cheapest: each pair read one way round, cut at 512 tokens. Its weights do not change its time."""
    device = best_device()
    network = PairNetwork(Backbone(DEFAULT_ENCODER, layers), attends=True).to(device, fast_dtype(device)).eval()

    @torch.inference_mode()
    def compare(texts):
        pairs = list(combinations([network.windows(tokens)[0] for tokens in network.backbone.tokens(texts)], 2))
        return [network(pairs[at : at + PAIRS_AT_ONCE]).tolist() for at in range(0, len(pairs), PAIRS_AT_ONCE)]

    compare(texts[:4])
    return best_seconds(lambda: compare(texts), repeats=1)


def main():
    texts = [essay.text for essay in data.cows("dev")]
    with tempfile.TemporaryDirectory() as home, live_service(Path(home)) as api:

        def seconds(essays):
            start = time.perf_counter()
            api.post("/v1/essays/order", {"language": "es", "essays": essays})
            return time.perf_counter() - start

        first = seconds(texts[:2])
        samples = [texts[start : start + 10] for start in (10, 20, 30)]  # fresh ones, so that no cache helps
        ours, sample = min((seconds(sample), sample) for sample in samples)
        rows = [["10 essays over HTTP", ours]]
        rows += [[f"siam, {layers} layers", siam_seconds(sample, layers)] for layers in (SCORE_LAYERS, 12)]
        rows += [[f"{count} essays over HTTP", seconds(texts[100 : 100 + count])] for count in (2, 50)]
        rows += [["2 essays of ten times the length", seconds([" ".join(texts[at : at + 10]) for at in (200, 210)])]]
        rows += [["first request, which loads the model", first]]
    print_table(["Work", "Seconds", "Times the first row"], [[name, f"{s:.2f}", f"{s / ours:.1f}"] for name, s in rows])


if __name__ == "__main__":
    main()
