"""Keeps summaries between runs. One depends on its file's bytes and our parser, on nothing else."""

import json
import os
import sys
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from uuid import uuid4

from .tree import Summary


class Cache:
    """An entry is a checksum, then JSON. The sum covers the source, so a stale one fails it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        code = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
        self._parser = sha256(sys.version.encode() + code).digest()

    def load(self, path: str, source: bytes) -> Summary | None:
        try:
            checksum, _, body = self._entry(path).read_bytes().partition(b"\n")
        except OSError:
            return None
        return Summary(*json.loads(body)) if checksum == self._checksum(source, body) else None

    def store(self, path: str, source: bytes, summary: Summary) -> None:
        body = json.dumps(summary, separators=(",", ":")).encode()
        draft = self._folder / f"{uuid4().hex}.tmp"
        with suppress(OSError):
            try:
                if not self._folder.is_dir():
                    self._folder.mkdir(parents=True, exist_ok=True)
                    (self._folder / ".gitignore").write_text("*\n")
                draft.write_bytes(self._checksum(source, body) + b"\n" + body)
                draft.replace(self._entry(path))
            finally:
                draft.unlink(missing_ok=True)

    def _entry(self, path: str) -> Path:
        return self._folder / sha256(os.fsencode(path)).hexdigest()[:32]

    def _checksum(self, source: bytes, body: bytes) -> bytes:
        return sha256(self._parser + sha256(source).digest() + body).hexdigest().encode()
