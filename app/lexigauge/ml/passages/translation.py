"""Round-trip translation: paraphrases from any pair of sequence-to-sequence models."""

from collections.abc import Sequence

import torch
import transformers

from lexigauge.kit.progress import Progress, no_progress, part_of
from lexigauge.ml.encoders import fast_dtype, load_model, load_tokenizer

_BATCH = 16
_MAX_TOKENS = 256


def round_trip(
    sentences: Sequence[str], there: str, back: str, device: torch.device, progress: Progress = no_progress
) -> dict[str, str]:
    """Each sentence after translation by the model `there` (from Korean) and then by `back` (into Korean)."""
    ordered = sorted(set(sentences), key=lambda sentence: (len(sentence), sentence))
    abroad = _translate(ordered, there, device, part_of(progress, 0, 0.5))
    return dict(zip(ordered, _translate(abroad, back, device, part_of(progress, 0.5, 1)), strict=True))


@torch.inference_mode()
def _translate(texts: Sequence[str], name: str, device: torch.device, progress: Progress) -> list[str]:
    tokenizer = load_tokenizer(name)
    model = load_model(name, transformers.AutoModelForSeq2SeqLM, dtype=fast_dtype(device)).to(device).eval()
    limit = min(_MAX_TOKENS, tokenizer.model_max_length)
    translated: list[str] = []
    for start in range(0, len(texts), _BATCH):
        progress(start / len(texts), "translating")
        batch = tokenizer(
            list(texts[start : start + _BATCH]), padding=True, truncation=True, max_length=limit, return_tensors="pt"
        ).to(device)
        room = min(limit - 1, 2 * batch["input_ids"].shape[1] + 8)
        tokens = model.generate(
            input_ids=batch["input_ids"], attention_mask=batch["attention_mask"], max_new_tokens=room, do_sample=False
        )
        translated += tokenizer.batch_decode(tokens, skip_special_tokens=True)
    return translated
