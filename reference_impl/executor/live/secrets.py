"""Keeps the passwords of the database and of the plan out of messages and journals."""

import os
import re
from typing import Any

from ....db.secrets import MASK, masked, masked_data, secrets_in, spellings
from ....db.urls import Database
from ....spec.steps import StepPlan

_IN_URL = re.compile(r"://[^:/]*:(.+)@|password=([^&]+)")
_LIKE_A_WORD = re.compile(r".{1,5}|[a-z]{1,8}")  # masked only where it stands alone


class Secrets:
    """Knows each password itself, since a tool's error may quote one with nothing round it."""

    def __init__(self, database: Database, plan: StepPlan) -> None:
        found = {os.environ.get("PGPASSWORD", "")}
        found.update(each for groups in _IN_URL.findall(database.target) for each in groups)
        fields = {"args", "success", "recovery", "reads", "writes"}
        found.update(secrets_in([step.model_dump(include=fields) for step in plan.steps]))
        patterns = [
            rf"(?<!\w){re.escape(form)}(?!\w)" if _LIKE_A_WORD.fullmatch(form) else re.escape(form)
            for form in spellings(found)
        ]
        self._known = re.compile("|".join(patterns) or "(?!)")

    def scrub(self, text: str) -> str:
        return masked(self._known.sub(MASK, text))

    def scrub_data(self, value: Any) -> Any:
        return masked_data(value, self.scrub)
