"""Model files at an fsspec URL: written once, and checked against their checksums whenever they are read."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import fsspec
from fsspec.implementations.local import LocalFileSystem
from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

from lexigauge.kit.errors import UnavailableError


class StoredFolder(TypedDict):
    """What the database keeps of a folder. The path is relative, so the store can move."""

    path: str
    checksums: dict[str, str]


class ModelFiles:
    def __init__(self, url: str) -> None:
        self._url = url.rstrip("/")

    def store(self, folder: Path, path: str) -> StoredFolder:
        checksums = {}
        for file in sorted(file for file in folder.rglob("*") if file.is_file()):
            name = file.relative_to(folder).as_posix()
            checksums[name] = _checksum(file)
            with _explained(), file.open("rb") as source, fsspec.open(f"{self._url}/{path}/{name}", "wb") as target:
                shutil.copyfileobj(source, target)
        with _explained():
            filesystem, root = fsspec.url_to_fs(self._url)
            if isinstance(filesystem, LocalFileSystem):
                _flush(Path(root), [Path(path, name) for name in checksums])
        return {"path": path, "checksums": checksums}

    def fetch(self, stored: StoredFolder, folder: Path) -> None:
        """Copy a stored folder to `folder`."""
        for name, checksum in stored["checksums"].items():
            file, path = folder / name, f"{stored['path']}/{name}"
            file.parent.mkdir(parents=True, exist_ok=True)
            with _explained(), suppress(FileNotFoundError):
                filesystem, place = fsspec.url_to_fs(f"{self._url}/{path}")
                filesystem.get_file(place, str(file))
            if not file.exists() or _checksum(file) != checksum:
                fault = "damaged" if file.exists() else "missing"
                raise UnavailableError(
                    f"the model file {path} is {fault}; restore it from a backup, or roll the model back"
                )

    def delete(self, path: str) -> None:
        with _explained(), suppress(FileNotFoundError):
            filesystem, place = fsspec.url_to_fs(f"{self._url}/{path}")
            filesystem.rm(place, recursive=True)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # each store has errors of its own, and fsspec gives them no common base
        cause = getattr(error, "strerror", None) or error
        raise UnavailableError(f"the store of model files cannot be used now ({cause})") from error


def _flush(root: Path, files: list[Path]) -> None:
    """The database is about to refer to these, so they and the folders that name them must outlast a power cut."""
    for place in {*files, *(folder for file in files for folder in file.parents)}:
        descriptor = os.open(root / place, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _checksum(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()
