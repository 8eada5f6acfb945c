"""Model files at an fsspec URL: written once, and checked against their checksums whenever they are read."""

import hashlib
import shutil
from contextlib import suppress
from pathlib import Path

import fsspec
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
            with file.open("rb") as source, fsspec.open(f"{self._url}/{path}/{name}", "wb") as target:
                shutil.copyfileobj(source, target)
        return {"path": path, "checksums": checksums}

    def fetch(self, stored: StoredFolder, folder: Path) -> None:
        """Copy a stored folder to `folder`."""
        filesystem, root = fsspec.url_to_fs(f"{self._url}/{stored['path']}")
        for name, checksum in stored["checksums"].items():
            file = folder / name
            file.parent.mkdir(parents=True, exist_ok=True)
            remedy = "restore it from a backup, or roll back or retrain the model"
            try:
                filesystem.get_file(f"{root}/{name}", str(file))
            except FileNotFoundError:
                raise UnavailableError(f"the model file {stored['path']}/{name} is missing; {remedy}") from None
            if _checksum(file) != checksum:
                raise UnavailableError(f"the model file {stored['path']}/{name} is damaged; {remedy}")

    def delete(self, path: str) -> None:
        filesystem, root = fsspec.url_to_fs(f"{self._url}/{path}")
        with suppress(FileNotFoundError):
            filesystem.rm(root, recursive=True)


def _checksum(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()
