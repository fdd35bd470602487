"""Keeps the passwords of the database and of the plan out of messages and journals."""

import json
import os
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from ....db.urls import Database, redact
from ....spec.steps import StepPlan

MASK = "***"
_SECRET_KEY = re.compile(
    r"(^|[_-])(password|passwd|pwd|passphrase|secret|token|authorization)$|(api|secret|private)_?key$"
    r"|[a-z](password|secret)$",
    re.IGNORECASE,
)
_IN_TEXT = re.compile(
    r"""://[^\s:/]{0,256}:([^\s/]{1,1024})@
    | (?:password|passwd|pwd|secret|token|api_?key)\s?=\s?(?:'([^']+)'|([^\s&;"']+))
    | \bpassword\s+e?'((?:[^']|'')+)'""",
    re.IGNORECASE | re.VERBOSE,
)
_IN_URL = re.compile(r"://[^:/]*:(.+)@|password=([^&]+)")
_LIKE_A_WORD = re.compile(r".{1,5}|[a-z]{1,8}")  # masked only where it stands alone


class Secrets:
    """Knows each password itself, since a tool's error may quote one with nothing round it."""

    def __init__(self, database: Database, plan: StepPlan) -> None:
        found = {os.environ.get("PGPASSWORD", "")}
        found.update(each for groups in _IN_URL.findall(database.target) for each in groups)
        for step in plan.steps:
            found.update(
                _passwords(
                    step.model_dump(include={"args", "success", "recovery", "reads", "writes"})
                )
            )
        found |= set(map(unquote, found))
        forms = {
            form for each in found for form in (each, repr(each)[1:-1], json.dumps(each)[1:-1])
        }
        patterns = [
            rf"(?<!\w){re.escape(form)}(?!\w)" if _LIKE_A_WORD.fullmatch(form) else re.escape(form)
            for form in sorted(filter(None, forms), key=len, reverse=True)
        ]
        self._known = re.compile("|".join(patterns) or "(?!)")

    def scrub(self, text: str) -> str:
        return redact(self._known.sub(MASK, text))

    def scrub_data(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {
                key: MASK if _is_secret(key, each) else self.scrub_data(each)
                for key, each in value.items()
            }
        if isinstance(value, list | tuple):
            return [self.scrub_data(each) for each in value]
        return self.scrub(value) if isinstance(value, str) else value


def _is_secret(key: Any, value: Any) -> bool:
    return isinstance(value, str) and bool(value and _SECRET_KEY.search(str(key)))


def _passwords(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        for key, each in value.items():
            yield from [each] if _is_secret(key, each) else _passwords(each)
    elif isinstance(value, list | tuple):
        for each in value:
            yield from _passwords(each)
    elif isinstance(value, str):
        for *assigned, in_sql in _IN_TEXT.findall(value):
            yield from (*assigned, in_sql, in_sql.replace("''", "'"))
