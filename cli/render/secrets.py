"""Masks passwords and keys. Every report and error passes through here on its way out."""

import json
import os
import re
import sys
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

from ...db.urls import redact

MASK = "***"
_NAME = r"(?:password|passwd|passphrase|secret|authorization|(?:api|secret|private|access)[_-]?key)"
_SECRET_NAME = re.compile(rf"(?:{_NAME}|token|_pwd|_pass)$", re.IGNORECASE)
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
_IN_URL = re.compile(r"://[^\s:/]{0,256}:(\S{1,1024})@")
_LIKE_A_WORD = re.compile(r".{0,5}|[A-Za-z_-]{0,11}|/.*")  # too likely to be other text too


def masked(text: str) -> str:
    for secret in _known():
        text = text.replace(secret, MASK)
    return _NAMED.sub(lambda found: found[found.lastgroup or 0] + MASK, redact(text))


def masked_data(value: Any) -> Any:
    if isinstance(value, dict):
        return {
            key: MASK if each and _is_secret(key, each) else masked_data(each)
            for key, each in value.items()
        }
    if isinstance(value, list | tuple):
        return [masked_data(each) for each in value]
    return masked(value) if isinstance(value, str) else value


def _is_secret(name: object, value: object) -> bool:
    return isinstance(value, str) and bool(_SECRET_NAME.search(str(name)))


@lru_cache(maxsize=1)
def _known() -> list[str]:
    """The secrets that this process was given, since an error may quote one with no label."""
    found = {value for name, value in os.environ.items() if _is_secret(name, value)}
    for text in (*os.environ.values(), *sys.argv):
        found.update(_IN_URL.findall(text))
    forms = {form for each in found for form in (each, unquote(each), json.dumps(each)[1:-1])}
    return sorted((form for form in forms if not _LIKE_A_WORD.fullmatch(form)), key=len)[::-1]
