"""Small facts about sqlglot's expressions."""

import operator
from collections.abc import Callable, Iterator
from typing import Any

from sqlglot import exp

COMPARISONS: dict[type[exp.Expr], Callable[[Any, Any], bool]] = {
    exp.EQ: operator.eq,
    exp.NullSafeEQ: operator.eq,
    exp.NEQ: operator.ne,
    exp.NullSafeNEQ: operator.ne,
    exp.LT: operator.lt,
    exp.LTE: operator.le,
    exp.GT: operator.gt,
    exp.GTE: operator.ge,
}
ARITHMETIC = (exp.Add, exp.Sub, exp.Mul, exp.Div, exp.DPipe)
_FRESH_VALUES = {"rand", "uuid", "nextval", "uuid_generate_v4", "gen_random_uuid", "randomblob"}


def function_name(node: exp.Expr) -> str:
    return node.name.lower() if isinstance(node, exp.Anonymous) else node.key


def constant(node: exp.Expr) -> Any:
    """The value of a literal, or `...` for anything else."""
    node = node.unnest()
    if isinstance(node, exp.Cast):
        return constant(node.this)
    if isinstance(node, exp.Null | exp.Boolean):
        return node.this
    return node.to_py() if node.is_string or node.is_number else ...


def conjuncts(*conditions: exp.Expr | None) -> Iterator[exp.Expr]:
    pending = list(filter(None, conditions))
    while pending:
        node = pending.pop()
        if isinstance(node, exp.Where | exp.Paren | exp.And):
            pending += node.iter_expressions()
        else:
            yield node


def ctes_around(statement: exp.Expr) -> list[exp.CTE]:
    """Its own, or else those of the WITH that it stands in."""
    around = statement.args.get("with_") or statement.find_ancestor(exp.With)
    return around.expressions if around else []


def draws_fresh_values(value: exp.Expr) -> bool:
    return any(function_name(call) in _FRESH_VALUES for call in value.find_all(exp.Func))


def differs_each_time(value: exp.Expr, *, nulls_collide: bool) -> bool:
    """Whether a unique key would take this value for a new one whenever it is given."""
    if isinstance(value, exp.Var | exp.Column) and value.name.upper() == "DEFAULT":
        return True
    is_null = constant(value) is None and not nulls_collide
    return is_null or isinstance(value, exp.CurrentTimestamp) or draws_fresh_values(value)
