"""Puts what earlier steps returned in place of `<node-2>.rows` and `$load.rows[0].id$`."""

import re
from collections.abc import Collection, Mapping
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from ....checkers.steps.formats.calls import REFERENCE, referent
from ....db.secrets import MASK
from ....spec.steps import Step
from ..ports import StepId

# No mark ends the path of a `<node-2>`, so it is all the fields and indexes that follow at once.
_WITH_TAIL = re.compile(rf"(?:{REFERENCE.pattern})(?P<tail>(?<=>)(?:\.\w+|\[[^\]\n]{{1,200}}\])+)?")


@dataclass(frozen=True, slots=True)
class StepReferences:
    steps: Mapping[StepId, Step]
    masked: Collection[StepId]  # their results come from a journal that hid a secret in them

    def filled_in(self, value: Any, results: Mapping[StepId, Any]) -> Any:
        """A string that is only a reference becomes the value itself. Raises `LookupError`."""
        if isinstance(value, dict):
            return {key: self.filled_in(each, results) for key, each in value.items()}
        if isinstance(value, list):
            return [self.filled_in(each, results) for each in value]
        if not isinstance(value, str):
            return value
        if whole := _WITH_TAIL.fullmatch(value):
            return deepcopy(self._look_up(whole, results))  # another step may get it too
        return _WITH_TAIL.sub(lambda found: str(self._look_up(found, results)), value)

    def _look_up(self, found: re.Match[str], results: Mapping[StepId, Any]) -> Any:
        source = referent(found)
        if source not in self.steps:
            return found[0]
        uses, again = f"it uses {found[0]}", f"--rerun {source} runs that step again"
        if source not in results:
            raise LookupError(f"{uses}, and the result of step {source} is not known; {again}")
        result, tail = results[source], found["tail"] or ""
        if tail and "[" not in tail and isinstance(result, str | int | float):
            result, tail = f"{result}{tail}", ""  # it has no fields, so this is like `<node-2>.csv`
        keys = re.findall(r"[^.\[\]'\"]+", found[3] or tail)
        if self.steps[source].sql and _reaches_past_the_rows(keys, result):
            kept = f"only {len(result['rows']):,} of its {result['rowcount']:,} rows were kept"
            raise LookupError(f"{uses}, and {kept}; let the tool query them itself")
        for key in keys:
            try:
                result = result[int(key) if isinstance(result, list) else key]
            except (LookupError, TypeError, ValueError):
                raise LookupError(f"{uses}, and there is no {key!r} in it") from None
        if source in self.masked and MASK in repr(result):
            raise LookupError(f"{uses}, a secret that the journal did not keep; {again}")
        return result


def _reaches_past_the_rows(keys: list[str], result: Mapping[str, Any]) -> bool:
    if "rows" not in result or result["rowcount"] <= len(result["rows"]):
        return False
    is_kept = len(keys) > 1 and keys[1].isdecimal() and int(keys[1]) < len(result["rows"])
    return keys[:1] in ([], ["rows"]) and not is_kept
