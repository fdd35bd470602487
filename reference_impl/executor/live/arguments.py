"""Puts what earlier steps returned in place of `<node-2>` and `$load.rows[0].id$`."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from ..ports import StepId
from .secrets import MASK

_REFERENCE = re.compile(r"<node-(\d{1,9})>|\$([A-Za-z_]\w*)((?:[.\[][^$\n]{0,200})?)\$")


def filled_in(value: Any, steps: Collection[StepId], results: Mapping[StepId, Any]) -> Any:
    """A string that is nothing but a reference becomes the value itself. Raises `LookupError`."""

    def look_up(found: re.Match[str]) -> Any:
        source = int(found[1]) if found[1] else found[2]
        if source not in steps:
            return found[0]
        if source not in results:
            raise LookupError(f"it uses {found[0]}, and the result of step {source} is not known")
        result = results[source]
        for key in re.findall(r"[^.\[\]'\"]+", found[3] or ""):
            try:
                result = result[int(key) if isinstance(result, list) else key]
            except (LookupError, TypeError, ValueError):
                raise LookupError(f"it uses {found[0]}, and there is no {key!r} in it") from None
        if MASK in repr(result):
            raise LookupError(f"it uses {found[0]}, a secret that the journal did not keep")
        return result

    if isinstance(value, dict):
        return {key: filled_in(each, steps, results) for key, each in value.items()}
    if isinstance(value, list):
        return [filled_in(each, steps, results) for each in value]
    if not isinstance(value, str):
        return value
    if whole := _REFERENCE.fullmatch(value):
        return look_up(whole)
    return _REFERENCE.sub(lambda found: str(look_up(found)), value)
