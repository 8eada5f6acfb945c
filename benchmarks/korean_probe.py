"""A linear probe on the larger model's hidden states: an idea that `korean_ideas` tries."""

import numpy as np
import torch
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.korean_data import PARTNER, CachedNli
from lexigauge.ml.encoders import load_model, load_tokenizer

LAYERS = (20, 22)


def load_states():
    """From pairs to each layer's state of the first token, and its mean over the statement."""
    tokenizer, model = load_tokenizer(PARTNER), load_model(PARTNER, dtype=torch.bfloat16).eval()

    @torch.inference_mode()
    def pooled(pair):
        tokens = tokenizer(*pair, truncation=True, max_length=510)["input_ids"]
        states = model(torch.tensor([tokens]), output_hidden_states=True).hidden_states
        layers, start = [states[layer][0].float() for layer in LAYERS], tokens.index(tokenizer.sep_token_id) + 1
        return torch.cat([part for each in layers for part in (each[0], each[start:].mean(0))]).half().float().numpy()

    return lambda pairs: [pooled(pair) for pair in pairs]


def fit_probe(claims, truth):
    """Gives a function from pairs to scores."""
    states = CachedNli("partner-states", load_states)
    features = states([claim.views[view] for view in ("covering", "window") for claim in claims])
    model = make_pipeline(StandardScaler(), Ridge(features.shape[1])).fit(features, np.tile(truth, 2) * 2.0 - 1)
    return lambda pairs: model.predict(states(pairs))
