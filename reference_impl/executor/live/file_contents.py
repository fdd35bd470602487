"""Holds a file against a probe's `min_bytes`, `min_lines` and `contains`."""

from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from pathlib import Path

from ....core.words import counted
from ....spec.steps import FileProbe

_PIECE = 1 << 20  # characters in memory at once


def shortfall(path: Path, probe: FileProbe) -> str | None:
    """What the file lacks, as a clause."""
    if not (probe.min_bytes or probe.min_lines or probe.contains):
        return None
    if not path.is_file():
        return "is not a regular file"
    if (size := path.stat().st_size) < (probe.min_bytes or 0):
        return f"has {counted(size, 'byte')}, fewer than {probe.min_bytes:,}"
    if probe.min_lines and (lines := _count_lines(path)) < probe.min_lines:
        return f"has {counted(lines, 'line')}, fewer than {probe.min_lines:,}"
    if probe.contains and not _contains(path, probe.contains.replace("\r\n", "\n")):
        return f"does not contain {probe.contains!r}"
    return None


def _pieces(path: Path) -> Iterator[str]:
    """The text, with every kind of line break as a newline."""
    with path.open("rb") as raw:
        encoding = "utf-16" if raw.read(2) in (BOM_UTF16_BE, BOM_UTF16_LE) else "utf-8-sig"
    with path.open(encoding=encoding, errors="replace") as file:
        while piece := file.read(_PIECE):
            yield piece


def _count_lines(path: Path) -> int:
    count, piece = 0, "\n"
    for piece in _pieces(path):
        count += piece.count("\n")
    return count if piece.endswith("\n") else count + 1


def _contains(path: Path, text: str) -> bool:
    window = ""
    for piece in _pieces(path):
        window = window[-len(text) :] + piece
        if text in window:
            return True
    return False
