"""The parts of the standard library that tables are built with. None of them touches anything."""

import collections
import copy
import functools
import itertools
import operator
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from ...names.words import word_set
from .values import Class, Member, Unreadable

MOST_ITEMS = 100_000

T = TypeVar("T")


class Auto:
    """What `enum.auto()` gives."""


MUTATORS = word_set(
    "add append clear difference_update discard extend insert intersection_update pop popitem "
    "remove reverse setdefault sort symmetric_difference_update update __setitem__"
)
METHODS = MUTATORS | word_set(
    "casefold copy count difference endswith get index intersection isdisjoint issubset "
    "issuperset items join keys lower partition removeprefix removesuffix split splitlines "
    "startswith strip symmetric_difference title union upper values"
)


def bounded(items: Iterable[Any]) -> list[Any]:
    return within_limit(list(itertools.islice(items, MOST_ITEMS + 1)))


def within_limit(value: T) -> T:
    if isinstance(value, str | list | tuple | set | dict) and len(value) > MOST_ITEMS:
        raise Unreadable(f"it has more than the limit of {MOST_ITEMS:,} items")
    return value


def _eager(function: Callable[..., Iterable[Any]]) -> Callable[..., list[Any]]:
    return lambda *arguments, **options: bounded(function(*arguments, **options))


def _deep_copy(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _deep_copy(each) for key, each in value.items()}
    return type(value)(map(_deep_copy, value)) if isinstance(value, list | set | tuple) else value


def _is_instance(value: Any, kinds: Any) -> bool:
    if isinstance(kinds, Class):
        return isinstance(value, Member) and value.owner is kinds
    return isinstance(value.value if isinstance(value, Member) else value, kinds)


def _small_product(left: Any, right: Any) -> Any:
    if any(isinstance(each, int) and abs(each) > 1_000 for each in (left, right)):
        raise Unreadable("it multiplies by more than 1,000")
    return left * right


_PLAIN: list[Any] = [all, any, bool, dict, frozenset, int, len, list, max, min, set, sorted, str]
_LAZY: list[Any] = [enumerate, filter, map, range, reversed, zip]
_ITERTOOLS = ["chain", "combinations", "islice", "pairwise", "permutations", "product"]

FUNCTIONS: dict[str, Any] = {
    **{f"builtins.{each.__name__}": each for each in [*_PLAIN, sum, tuple]},
    **{f"builtins.{each.__name__}": _eager(each) for each in _LAZY},
    **{f"itertools.{name}": _eager(getattr(itertools, name)) for name in _ITERTOOLS},
    **{f"operator.{name}": getattr(operator, name) for name in ("add", "and_", "or_", "sub")},
    "builtins.None": None,
    "builtins.True": True,
    "builtins.False": False,
    "builtins.dict.fromkeys": dict.fromkeys,
    "builtins.frozenset.union": frozenset.union,
    "builtins.set.union": set.union,
    "builtins.isinstance": _is_instance,
    "builtins.iter": iter,
    "builtins.next": next,
    "collections.ChainMap": lambda *maps: {k: v for each in maps[::-1] for k, v in each.items()},
    "collections.OrderedDict": dict,
    "collections.defaultdict": collections.defaultdict,
    "copy.copy": copy.copy,
    "copy.deepcopy": _deep_copy,
    "enum.auto": Auto,
    "frozendict.frozendict": dict,
    "functools.reduce": functools.reduce,
    "immutables.Map": dict,
    "itertools.chain.from_iterable": _eager(itertools.chain.from_iterable),
    "types.MappingProxyType": lambda mapping: mapping,
    "typing.TYPE_CHECKING": False,
    "typing.cast": lambda _, value: value,
    "typing.get_args": lambda literal: literal.values,
}

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "Eq": operator.eq,
    "NotEq": operator.ne,
    "Is": operator.eq,  # members are copied to carry their place, so identity is equality
    "IsNot": operator.ne,
    "In": lambda item, items: item in items,
    "NotIn": lambda item, items: item not in items,
    "Lt": operator.lt,
    "LtE": operator.le,
    "Gt": operator.gt,
    "GtE": operator.ge,
}
OPERATORS = COMPARISONS | {
    "Add": operator.add,
    "Sub": operator.sub,
    "BitOr": operator.or_,
    "BitAnd": operator.and_,
    "BitXor": operator.xor,
    "Mult": _small_product,
}
IN_PLACE = OPERATORS | {
    "Add": operator.iadd,
    "Sub": operator.isub,
    "BitOr": operator.ior,
    "BitAnd": operator.iand,
    "BitXor": operator.ixor,
}
