"""Holds a value from a database against a probe's `equals`, which can only be a JSON scalar."""

from datetime import date, time
from decimal import Decimal, InvalidOperation
from math import isclose
from typing import Any

from ....spec.steps import Scalar

_BOOLEANS = {"t": True, "true": True, "f": False, "false": False}


def is_equal(value: Any, wanted: Scalar) -> bool:
    if value is None or wanted is None:
        return value is wanted
    if isinstance(value, str) and isinstance(wanted, str):
        return value == wanted
    if isinstance(value, date | time):
        try:
            return bool(value == type(value).fromisoformat(str(wanted)))
        except ValueError:
            return False
    found, expected = _number(value), _number(wanted)
    if found is None or expected is None:
        return str(value).lower() == str(wanted).lower() == "nan" or str(value) == str(wanted)
    # A sum of floats depends on the order in which the rows were read.
    return (
        isclose(value, expected, rel_tol=1e-13) if isinstance(value, float) else found == expected
    )


def _number(value: Any) -> Decimal | None:
    value = _BOOLEANS.get(value.lower(), value) if isinstance(value, str) else value
    try:
        number = Decimal(value if isinstance(value, int) else str(value))
    except InvalidOperation:
        return None
    return None if number.is_nan() else number
