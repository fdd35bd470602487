"""Masks passwords and keys. Every report, error and journal passes through here."""

import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

from .urls import redact

MASK = "***"
_NAME = r"(?:password|passwd|passphrase|secret|authorization|(?:api|secret|private|access)[_-]?key)"
_SECRET_NAME = re.compile(rf"(?:{_NAME}|token|pwd|_pass)$", re.IGNORECASE)
_QUOTED = r"""(?:"(?:[^"\\\n]|\\.)+"?|'[^'\n]+'?)"""
_BARE = r"""(?:(?:bearer|basic)\ )?(?![?%$:*])[^\s,;&"'(){}\[\]]+"""
_NAMED = re.compile(
    rf"""(?P<name>(?:{_NAME}|token)\\?["']?\ ?[:=]\ ?)(?:{_QUOTED}|\\"[^"\n]+")
    | (?P<bare>{_NAME}(?::\ |=)){_BARE}
    | (?P<token>token(?::\ |=))(?=[^\s,;&]{{0,64}}\d){_BARE}  # a parser's token has no digits
    | (?P<flag>--[\w-]{{0,32}}(?:{_NAME}|token)\ )(?:{_QUOTED}|{_BARE})
    | (?P<user>://)[\w-]{{20,256}}(?=@)""",
    re.IGNORECASE | re.VERBOSE,
)
_MAY_BE_NAMED = re.compile(r"[=\"']|: |:/|--")
_STATED = re.compile(
    rf"""://[^\s:/]{{0,256}}:([^\s/]{{1,1024}})@
    | (?:{_NAME}|token|pwd)\s?=\s?(?:'([^']+)'|([^\s&;"']+))
    | \bpassword\s+e?'((?:[^']|'')+)'""",
    re.IGNORECASE | re.VERBOSE,
)
_IN_URL = re.compile(r"://[^\s:/]{0,256}:(\S{1,1024})@")
_LIKE_A_WORD = re.compile(r".{0,5}|[A-Za-z_-]{0,11}|/.*")  # too likely to be other text too


def masked(text: str) -> str:
    for secret in _known():
        text = text.replace(secret, MASK)
    text = redact(text)
    if not _MAY_BE_NAMED.search(text):  # far quicker, and a journal may have a million values
        return text
    return _NAMED.sub(lambda found: found[found.lastgroup or 0] + MASK, text)


def masked_data(value: Any, mask: Callable[[str], str] = masked) -> Any:
    if isinstance(value, dict):
        return {
            key: MASK if _is_secret(key, each) else masked_data(each, mask)
            for key, each in value.items()
        }
    if isinstance(value, list | tuple):
        return [masked_data(each, mask) for each in value]
    return mask(value) if isinstance(value, str) else value


def secrets_in(value: Any) -> Iterator[str]:
    """Those that JSON data states, under a key or within a text."""
    if isinstance(value, dict):
        for key, each in value.items():
            yield from [each] if _is_secret(key, each) else secrets_in(each)
    elif isinstance(value, list | tuple):
        for each in value:
            yield from secrets_in(each)
    elif isinstance(value, str):
        for *assigned, in_sql in _STATED.findall(value):
            yield from (*assigned, in_sql, in_sql.replace("''", "'"))


def spellings(secrets: Iterable[str]) -> list[str]:
    """Each as it may be quoted. The longest come first, as one may hold another."""
    plain = {form for each in secrets if each for form in (each, unquote(each))}
    forms = {form for each in plain for form in (each, repr(each)[1:-1], json.dumps(each)[1:-1])}
    return sorted(forms, key=len, reverse=True)


def _is_secret(name: object, value: object) -> bool:
    return isinstance(value, str) and bool(value and _SECRET_NAME.search(str(name)))


@lru_cache(maxsize=1)
def _known() -> list[str]:
    """The secrets that this process was given, since an error may quote one with no label."""
    found = {value for name, value in os.environ.items() if _is_secret(name, value)}
    for text in (*os.environ.values(), *sys.argv):
        found.update(_IN_URL.findall(text))
    return [form for form in spellings(found) if not _LIKE_A_WORD.fullmatch(form)]
