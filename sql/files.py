"""Paths and URIs as things that steps read and write."""

import os
import posixpath
import re
from fnmatch import fnmatchcase

from .catalog import Name
from .cursor import TokenCursor

_EXTENSIONS = """
    arrow avro bak bin bz2 ckpt csv db docx duckdb dump feather gz h5 html ipynb joblib jpeg jpg
    json jsonl md ndjson npy npz onnx orc parquet pdf pickle pkl png pptx pt pth py safetensors sh
    sql sqlite svg tar tgz toml tsv txt xls xlsx xml xz yaml yml zip zst
"""
_FILE = re.compile(rf"[/\\:@]|\.({'|'.join(_EXTENSIONS.split())})$", re.IGNORECASE)


def looks_like_file(text: str) -> bool:
    return bool(_FILE.search(text))


def file_name(text: str) -> Name:
    """One name for `./out/a.csv`, `out//a.csv` and `out\\a.csv`."""
    text = text.removeprefix("file://")
    path = text.rstrip("/") if "://" in text else posixpath.normpath(text.replace("\\", "/"))
    return Name("file", "", path)


def absolute(text: str) -> str:
    path = file_name(text).name
    return path if "://" in path else os.path.abspath(path).rstrip("/")


def may_open(attached: str | None, database: str | None) -> bool:
    """Whether ATTACH of this path may open the database's own file. None is an unknown one."""
    if attached in ("", ":memory:"):
        return False
    if attached is None or database is None or attached.startswith("file:"):
        return True
    return os.path.realpath(attached) == os.path.realpath(database)


def folders(name: Name) -> list[Name]:
    """The folders round a file, innermost first."""
    cuts = [slash.start() for slash in re.finditer(r"(?<=[^/:])/", name.name)]
    return [name._replace(name=name.name[:cut]) for cut in reversed(cuts)]


def overlap(path: Name, other: Name) -> bool:
    """Whether they are one file, one is in the other, or the other is a pattern that fits."""
    is_matched = other.kind == "file" and "*" in other.name and fnmatchcase(path.name, other.name)
    return is_matched or other in (path, *folders(path)) or path in folders(other)


def location(code: TokenCursor) -> Name | None:
    """A quoted path or a stage, if that is what comes next."""
    if code.word.startswith("@"):
        code.skip()
        return file_name(code.tokens[code.at - 1].text)
    path = code.string()
    return None if path is None else file_name(path)
