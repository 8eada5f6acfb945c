"""Loading pretrained models safely, and choosing where and how precisely they run."""

from typing import Any

import torch
import transformers

from lexigauge.kit.errors import InvalidInputError


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def fast_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware computes it natively; emulated, it is slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


def autocast(device: torch.device) -> torch.autocast:
    """Mixed precision for training: float32 weights, products in `fast_dtype`."""
    return torch.autocast(device.type, torch.bfloat16, enabled=fast_dtype(device) == torch.bfloat16)


def load_tokenizer(name: str, **options: Any) -> Any:
    return _from_pretrained(transformers.AutoTokenizer, name, **options)


def load_model(name: str, loader: Any = None, **options: Any) -> Any:
    """Load by Hugging Face name or folder, in float32 unless `dtype` says otherwise, and never from a pickle."""
    options.setdefault("dtype", torch.float32)
    return _from_pretrained(loader or transformers.AutoModel, name, use_safetensors=True, **options)


def _from_pretrained(loader: Any, name: str, **options: Any) -> Any:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        return loader.from_pretrained(name, trust_remote_code=False, **options)
    except (OSError, ValueError) as error:
        cause = str(error).splitlines()[0]
        raise InvalidInputError(
            f'the model "{name}" cannot be loaded; name a Hugging Face model or a folder on the worker '
            f"that has safetensors weights and needs no remote code ({cause})"
        ) from error
