"""Loading pretrained models safely, and choosing where and how precisely they run."""

import re
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

import tokenizers
import torch
import transformers

from lexigauge.kit.errors import InvalidInputError

# While it builds a model, transformers replaces process-wide state (torch's default dtype, weight tying and
# initialisation) and afterwards puts back what it found. Two loads that overlap would leave it replaced for good.
_LOADING = threading.Lock()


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


def load_tokenizer(name: str) -> Any:
    """A "[SEP]" in a user's text stays text."""
    tokenizer = _from_pretrained(transformers.AutoTokenizer, name, split_special_tokens=True)
    # Without its files transformers builds an empty tokenizer, to which every word is the same unknown one.
    if len(tokenizer) <= len(tokenizer.all_special_ids) + 2:
        raise _refusal(name, "its tokenizer has no vocabulary")
    if tokenizer.is_fast and isinstance(tokenizer.backend_tokenizer.model, tokenizers.models.Unigram):
        _cut_special_names(tokenizer.backend_tokenizer, tokenizer.all_special_tokens)
    return tokenizer


def load_model(name: str, loader: Any = None, dtype: torch.dtype = torch.float32, **options: Any) -> Any:
    """Load by Hugging Face name or folder, never from a pickle. Any thread may call it."""
    # Built in float32 and then cast: the dtype that is named here is every thread's default until the load ends.
    options = {"dtype": torch.float32, "use_safetensors": True, "output_loading_info": True, **options}
    _download_weights(name)
    with _LOADING:
        model, found = _from_pretrained(loader or transformers.AutoModel, name, **options)
    # What is missing starts out random, which is right only for a new head.
    if len(found["missing_keys"]) > len(model.state_dict()) / 2:
        raise _refusal(name, f"it has no weights for {min(found['missing_keys'])} and most other layers")
    return model.to(dtype)


def name_and_revision(name: str) -> tuple[str, str]:
    """A hub name may end in `@` and a commit, branch or tag."""
    repository, _, revision = (name, "", "") if Path(name).is_dir() else name.partition("@")
    return repository, revision or "main"


def require_encoder(name: str, tokenizer: Any, config: Any) -> None:
    usable = tokenizer.is_fast and None not in (tokenizer.cls_token, tokenizer.sep_token, tokenizer.pad_token)
    if not usable or getattr(config, "is_encoder_decoder", False):
        raise InvalidInputError(
            f'the model "{name}" ({config.model_type}) is not a text encoder; '
            "name one of the BERT, RoBERTa or ELECTRA kind"
        )


def longest_input(tokenizer: Any, config: Any, most: int = 512) -> int:
    """In tokens. RoBERTa and its kin keep two positions for themselves."""
    return int(min(most, tokenizer.model_max_length, getattr(config, "max_position_embeddings", most + 2) - 2))


def layer_stack(model: Any) -> torch.nn.ModuleList | None:
    """The encoder's own list of layers, to cut or to freeze. ALBERT, which repeats one layer, has none."""
    depth = model.config.num_hidden_layers
    lists = (part for part in model.base_model.modules() if isinstance(part, torch.nn.ModuleList))
    return next((layers for layers in lists if len(layers) == depth), None)


def _cut_special_names(backend: Any, names: list[str]) -> None:
    """A SentencePiece vocabulary lists "<pad>" as a piece like any other. No piece can span a cut after its "<"."""
    starts = tokenizers.Regex("|".join(f"{re.escape(name[0])}(?={re.escape(name[1:])})" for name in names))
    steps = [backend.pre_tokenizer, tokenizers.pre_tokenizers.Split(starts, "merged_with_previous")]
    backend.pre_tokenizer = tokenizers.pre_tokenizers.Sequence([step for step in steps if step is not None])


def _download_weights(name: str) -> None:
    """Ahead of the load, so that other loads need not wait for it. The load itself says what is wrong."""
    _silence_transformers()
    repository, revision = name_and_revision(name)
    with suppress(Exception):
        transformers.utils.cached_file(repository, transformers.utils.SAFE_WEIGHTS_NAME, revision=revision)


def _silence_transformers() -> None:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()


def _from_pretrained(loader: Any, name: str, **options: Any) -> Any:
    _silence_transformers()
    repository, revision = name_and_revision(name)
    try:
        return loader.from_pretrained(repository, revision=revision, trust_remote_code=False, **options)
    except Exception as error:  # Damaged files and missing packages raise errors of many unrelated types.
        raise _refusal(name, str(error).strip().partition("\n")[0]) from error


def _refusal(name: str, cause: str) -> InvalidInputError:
    return InvalidInputError(
        f'the model "{name}" cannot be loaded; name a Hugging Face model or a folder on the worker '
        f"that has safetensors weights and needs no remote code ({cause})"
    )
