"""Tying a version to the encoder that it was trained over, since folders change and hub models are updated."""

from pathlib import Path

import transformers

from lexigauge.ml.encoders import load_model, load_tokenizer, name_and_revision

_COPY = "encoder"
_COMMIT = "encoder.commit"


def keep_encoder(name: str, folder: Path) -> None:
    """Note a hub encoder's commit among a version's files, or else copy the encoder there."""
    if commit := _cached_commit(name):
        (folder / _COMMIT).write_text(commit, "utf-8")
    else:
        load_tokenizer(name).save_pretrained(folder / _COPY)
        load_model(name).save_pretrained(folder / _COPY)


def kept_encoder(name: str, folder: Path) -> str:
    """The name that loads what `keep_encoder` kept. A shipped model keeps nothing, and has its encoder by name."""
    if (folder / _COPY).is_dir():
        return str(folder / _COPY)
    if (folder / _COMMIT).exists():
        return f"{name_and_revision(name)[0]}@{(folder / _COMMIT).read_text('utf-8')}"
    return name


def _cached_commit(name: str) -> str | None:
    """The hub's cache has a folder per commit. Weights that the hub converted from a pickle are not in that commit."""
    if Path(name).is_dir():
        return None
    repository, revision = name_and_revision(name)
    try:
        weights = transformers.utils.cached_file(
            repository, "model.safetensors", revision=revision, local_files_only=True
        )
    except OSError:
        return None
    return Path(weights).parent.name if weights else None
