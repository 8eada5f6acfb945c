"""Which format a media type or a file name stands for."""

from email.message import Message
from enum import StrEnum
from pathlib import PurePath

from lexigauge.kit.errors import UnsupportedFormatError


class Format(StrEnum):
    """Each value is also the file extension."""

    CSV = "csv"
    TSV = "tsv"
    JSONL = "jsonl"
    XLSX = "xlsx"

    @property
    def media_type(self) -> str:
        return _MEDIA_TYPES[self]


_MEDIA_TYPES = {
    Format.CSV: "text/csv",
    Format.TSV: "text/tab-separated-values",
    Format.JSONL: "application/x-ndjson",
    Format.XLSX: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
_SPELLINGS = {
    **{media_type: format for format, media_type in _MEDIA_TYPES.items()},
    **{format.value: format for format in Format},
    # Browsers on Windows send a .csv file as application/vnd.ms-excel.
    **dict.fromkeys(["txt", "text/plain", "application/csv", "application/vnd.ms-excel"], Format.CSV),
    **dict.fromkeys(["tab", "text/tsv"], Format.TSV),
    **dict.fromkeys(["ndjson", "jsonlines", "json", "application/jsonl", "application/json"], Format.JSONL),
}


def format_of(kind: str) -> Format:
    """`kind` is a media type, a file name or a format's own name."""
    media_type = kind.partition(";")[0].strip().lower()
    format = _SPELLINGS.get(media_type) or _SPELLINGS.get(PurePath(kind).suffix[1:].lower())
    if format is None:
        is_file_name = "." in kind and "/" not in kind
        known = ", ".join(f".{format}" + ("" if is_file_name else f" ({format.media_type})") for format in Format)
        raise UnsupportedFormatError(f'"{kind[:100]}" is not a file type that can be read; use one of {known}')
    return format


def charset_of(kind: str) -> str | None:
    header = Message()
    header["Content-Type"] = kind
    return header.get_content_charset()
