"""The floor of every neural feature: transformers alone, reading each input once."""

import torch

from lexigauge.ml.encoders import best_device, fast_dtype, load_model, load_tokenizer

_BATCH_TOKENS = 2048


def bare_encoder(name, layers=None):
    """Cut to the layers that the product uses and in its precision, with inputs of like length batched together."""
    device, tokenizer = best_device(), load_tokenizer(name)
    cut = {"num_hidden_layers": layers} if layers else {}
    model = load_model(name, dtype=fast_dtype(device), **cut).to(device).eval()

    @torch.inference_mode()
    def encode(*texts):
        tokens = sorted(tokenizer(*texts, truncation=True, max_length=512)["input_ids"], key=len, reverse=True)
        while tokens:
            size = _BATCH_TOKENS // len(tokens[0])
            batch, tokens = tokenizer.pad({"input_ids": tokens[:size]}, return_tensors="pt"), tokens[size:]
            model(**batch.to(device)).last_hidden_state.cpu()

    return encode
