"""Database URLs, and how to print them without their passwords."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal
from urllib.parse import unquote

from ..spec.errors import CannotCheck

_SCHEME = re.compile(r"([a-z][a-z0-9]*)(?:\+\w+)?://", re.IGNORECASE)
_SECRETS = re.compile(
    r"""(://[^\s:/]{0,256}:)\S{0,1024}(?=@)  # up to the last @: people leave them unescaped
    | ((?:password|passwd|pwd)\s?=\s?)(?:'[^']*'|[^\s&;"']+)
    | (\b(?:password|identified\ by)\s)'[^']*'""",
    re.IGNORECASE | re.VERBOSE,
)


def redact(text: str) -> str:
    """Replace the passwords in any text: in URLs, after `password=`, and in SQL."""
    lowered = text.lower()
    if not any(sign in lowered for sign in ("://", "passw", "pwd", "identified")):
        return text
    return _SECRETS.sub(lambda found: f"{found[1] or found[2] or found[3]}***", text)


@dataclass(frozen=True, slots=True)
class Database:
    """Where a database is. `str` and `repr` are safe to print; `target` is not."""

    dialect: Literal["sqlite", "postgres"]
    target: str = field(repr=False)  # a file's path, or a URL for libpq

    def __str__(self) -> str:
        return self.scrub(self.target)

    def scrub(self, text: str) -> str:
        """Redact `text`, such as a driver's message, which may quote the password by itself."""
        for secret in re.findall(r"(?:^\w+://[^:@/]*:(.+)@|password=([^&]+))", self.target):
            for form in filter(None, (*secret, *map(unquote, secret))):
                text = re.sub(rf"(?<=[\"':=]){re.escape(form)}(?=[\"'@&]|$)", "***", text)
        return redact(text)


def parse_url(url: str, *, root: Path = Path()) -> Database:
    """Read `postgresql://...`, `sqlite:///path` or a SQLite file's path, relative to `root`."""
    scheme = _SCHEME.match(url)
    if scheme is None:
        if re.search(r"\b(host|dbname|password)\s*=|:.*@", url):
            raise CannotCheck("give the database as a URL: postgresql://user@host/name")
        return Database("sqlite", str(root / url))
    name, rest = scheme[1].lower(), url[scheme.end() :]
    if name == "sqlite":
        if not rest.startswith("/"):
            raise CannotCheck("write sqlite:///relative/path or sqlite:////absolute/path")
        return Database("sqlite", str(root / unquote(rest[1:].partition("?")[0])))
    if name not in ("postgres", "postgresql"):
        raise CannotCheck(f"cannot connect to {name}: only to PostgreSQL and SQLite")
    # libpq would take the rest of such a password for the host, and print it.
    if not re.fullmatch(r"([^@/]*@)?[^@]*", rest):
        raise CannotCheck("in a database URL, write @ as %40, and / in a password as %2F")
    return Database("postgres", f"postgresql://{rest}")
