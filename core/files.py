"""Reads and replaces the text files that users keep."""

import os
from pathlib import Path

from ..spec.errors import CannotCheck


def read_text(path: Path, *, most_bytes: int) -> str:
    """Read UTF-8, with or without a BOM. Anything else is an error that names the cause."""
    try:
        with path.open("rb") as file:
            data = file.read(most_bytes + 1)
    except OSError as error:
        raise CannotCheck(f"{path}: {error.strerror}") from None
    return decode(data, name=str(path), most_bytes=most_bytes)


def decode(data: bytes, *, name: str, most_bytes: int) -> str:
    if len(data) > most_bytes:
        raise CannotCheck(f"{name}: larger than the limit of {most_bytes:,} bytes")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise CannotCheck(f"{name}:{line}: not UTF-8; save the file as UTF-8") from None


def replace_text(path: Path, text: str) -> None:
    """Write a file in one move, so that a full disk leaves the old one whole."""
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}")
    try:
        draft.write_bytes(text.encode(errors="surrogateescape"))
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    except OSError as error:
        raise CannotCheck(f"{path}: {error.strerror}") from None
    finally:
        draft.unlink(missing_ok=True)
