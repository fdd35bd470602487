"""Paths and URIs as things that steps read and write."""

import posixpath
import re

from .catalog import Name

_EXTENSIONS = (
    "avro bin csv db duckdb gz html json jsonl md ndjson onnx orc parquet pdf pkl png pt sql "
    "sqlite tar toml tsv txt xlsx xml yaml yml zip zst"
)
_FILE = re.compile(rf"[/\\:@]|\.({'|'.join(_EXTENSIONS.split())})$", re.IGNORECASE)


def looks_like_file(text: str) -> bool:
    return bool(_FILE.search(text))


def file_name(text: str) -> Name:
    """One name for `./out/a.csv`, `out//a.csv` and `out\\a.csv`."""
    text = text.removeprefix("file://")
    path = text.rstrip("/") if "://" in text else posixpath.normpath(text.replace("\\", "/"))
    return Name("file", "", path)


def folders(name: Name) -> list[Name]:
    """The folders round a file, innermost first."""
    cuts = [slash.start() for slash in re.finditer(r"(?<=[^/:])/", name.name)]
    return [name._replace(name=name.name[:cut]) for cut in reversed(cuts)]
