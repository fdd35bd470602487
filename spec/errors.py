"""The one error that reaches users as a message, and help for wording it."""

from collections.abc import Callable, Collection, Iterable
from difflib import get_close_matches
from typing import Any, TypeVar

from pydantic import ValidationError

Model = TypeVar("Model")


class CannotCheck(Exception):
    """The check did not happen: bad usage, bad input or a broken adapter. Exit code 2."""


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """Return "; did you mean 'x'?" for the nearest known word, or nothing if none is near."""
    by_folded = {name.casefold(): name for name in known}
    nearest = get_close_matches(word.casefold(), by_folded, n=1)
    return f"; did you mean {by_folded[nearest[0]]!r}?" if nearest else ""


def refusing_unknown_keys(
    data: Any, keys: Collection[str], validate: Callable[[Any], Model]
) -> Model:
    """For a wrap validator: names each unknown key, beside all else that is wrong."""
    if not isinstance(data, dict) or not (unknown := [key for key in data if key not in keys]):
        return validate(data)
    hints = [did_you_mean(str(key), keys) for key in unknown]
    problems: list[Any] = [
        {"type": "value_error", "ctx": {"error": f"unknown key {key!r}{hint}"}, "input": key}
        for key, hint in zip(unknown, hints, strict=True)
    ]
    try:
        validate(data)
    except ValidationError as error:
        problems += error.errors()
    raise ValidationError.from_exception_data("table", problems)


def describe_invalid(error: ValidationError, *, root: str = "", most: int = 20) -> str:
    """Say what is wrong with validated data and where, as `root.key[0].key: problem`."""
    problems = []
    for problem in error.errors(include_url=False)[:most]:
        steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in problem["loc"])
        place = (root + "".join(steps)).lstrip(".")
        message = problem["msg"].removeprefix("Value error, ")
        problems.append(f"{place}: {message}" if place else message)
    if error.error_count() > most:
        problems.append(f"and {error.error_count() - most} more")
    return "\n".join(problems)
