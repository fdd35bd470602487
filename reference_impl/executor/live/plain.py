"""Turns what tools and databases return into data that a journal can hold."""

from collections.abc import Generator, Mapping
from dataclasses import asdict, is_dataclass
from decimal import Decimal
from enum import Enum
from typing import Any

from pydantic import BaseModel


def plain(value: Any) -> Any:
    """As JSON data, with text for whatever JSON has no type for."""
    if isinstance(value, Enum):
        return value.value if isinstance(value.value, str) else value.name
    if isinstance(value, BaseModel):
        return plain(value.model_dump())
    if is_dataclass(value) and not isinstance(value, type):
        return plain(asdict(value))
    if isinstance(value, Mapping):
        return {str(key): plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple | set | frozenset | Generator):
        return [plain(each) for each in value]
    if isinstance(value, float):
        return value if value - value == 0 else str(value)  # JSON has no NaN or infinity
    if isinstance(value, Decimal) and value.is_finite():
        return next(
            (each for each in (int(value), float(value)) if Decimal(str(each)) == value), str(value)
        )
    return value if value is None or isinstance(value, int | str) else str(value)
