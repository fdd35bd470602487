"""Whether an assignment or an insert leaves the same rows when it is repeated."""

import operator
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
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
# f(f(x)) = f(x), where x is the first argument and the others do not depend on it.
_SETTLE_FIRST = {
    *("lower", "upper", "initcap", "trim", "btrim", "abs", "round", "floor", "ceil", "trunc"),
    *("cast", "trycast", "paren", "nullif", "left", "right", "pad", "date", "unaccent", "sign"),
    *("timestamptrunc", "datetrunc", "datetimetrunc", "tsordstodate", "normalize"),
    *("arrayremove", "array_replace", "arraydistinct", "arraysort", "sortarray"),
    *("jsonb_set", "jsonset", "jsonremove", "jsonb_strip_nulls", "jsonstripnulls"),
    *("json_patch", "json_merge_patch", "jsonbdeleteatpath", "object_delete", "to_jsonb"),
}
_SETTLE_ANY = {
    "coalesce",
    "greatest",
    "least",
    "max",
    "min",
    "and",
    "or",
    "bitwiseor",
    "bitwiseand",
}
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


def draws_fresh_values(value: exp.Expr) -> bool:
    return any(function_name(call) in _FRESH_VALUES for call in value.find_all(exp.Func))


@dataclass(frozen=True, slots=True)
class Assignments:
    """A SET clause. `own` gives the target's column that a reference means, if it means one."""

    values: Mapping[str, exp.Expr]
    own: Callable[[exp.Column], str | None]

    def unsettled(self) -> str | None:
        """A column that would get another value in a second run."""
        for name, value in self.values.items():
            if not self._settles(value, name):
                return name
        return None

    def assigned_in(self, node: exp.Expr) -> set[str]:
        found = (self.own(each) for each in node.find_all(exp.Column))
        return {name for name in found if name is not None and name in self.values}

    def _named(self, node: exp.Expr) -> str | None:
        node = node.unnest()
        return self.own(node) if isinstance(node, exp.Column) else None

    def _is_steady(self, node: exp.Expr) -> bool:
        return not self.assigned_in(node) and not draws_fresh_values(node)

    def _settles(self, value: exp.Expr, name: str) -> bool:
        if self._is_steady(value) or self._named(value) == name:
            return True
        function, arguments = function_name(value), list(value.iter_expressions())
        if isinstance(value, exp.Case | exp.If):
            return self._case_settles(value, name)
        if function == "coalesce" and self._named(value.this) == name:
            return True
        if function in _SETTLE_ANY:
            return all(self._settles(each, name) for each in arguments)
        first, *others = [value.this, *(a for a in arguments if a is not value.this)]
        if isinstance(value, exp.Anonymous):
            first, *others = value.expressions or [value]
        if isinstance(first, exp.Expr) and first is not value and all(map(self._is_steady, others)):
            return _settles_once(value, others) and self._settles(first, name)
        return False

    def _case_settles(self, case: exp.Expr, name: str) -> bool:
        subject = case.this if isinstance(case, exp.Case) else None
        branches: list[tuple[exp.Expr | None, exp.Expr]] = [
            (subject.eq(each.this) if subject else each.this, each.args["true"])
            for each in case.args.get("ifs") or [case]
        ]
        branches.append((None, case.args.get("default") or case.args.get("false") or exp.null()))
        # Mapping 'a' to 'b' and 'b' to 'c' moves a row on with each run.
        mapping = {
            constant(listed): constant(result)
            for test, result in reversed(branches)
            if isinstance(test, exp.EQ | exp.In) and self._named(test.this) == name
            for listed in test.expressions or filter(None, [test.expression])
        }
        if any(new is not ... and mapping.get(new, new) != new for new in mapping.values()):
            return False
        return all(
            self._settles(result, name) or Assignments({name: result}, self.own).exclude(test)
            for test, result in branches
        )

    def exclude(self, *conditions: exp.Expr | None) -> bool:
        """Whether the assignments take a row out of those that the conditions choose."""
        return any(self._falsifies(each) for each in conjuncts(*conditions))

    def _falsifies(self, condition: exp.Expr) -> bool:
        if not self.assigned_in(condition):
            return False
        if isinstance(condition, exp.Or):
            return all(self.exclude(each) for each in condition.flatten())
        negated = isinstance(condition, exp.Not)
        test = condition.this.unnest() if negated else condition
        negated ^= bool(test.args.get("negate"))
        if isinstance(test, exp.Coalesce):
            test = test.this
        if (flag := self._named(test) or "") in self.values:
            return bool(constant(self.values[flag]) == negated)
        if isinstance(test, exp.Is):
            value = self.values.get(self._named(test.this) or "")
            if value is None:
                return not negated and isinstance(test.expression, exp.Null)
            return bool(constant(value) == constant(test.expression)) == negated
        if type(test) in COMPARISONS and not isinstance(test.expression, exp.Any):
            return self._comparison_fails(test, negated)
        value = self.values.get(self._named(test.this) or "") if isinstance(test, exp.In) else None
        if value is not None and test.expressions and constant(value) is not ...:
            return (constant(value) in map(constant, test.expressions)) == negated
        if isinstance(test, exp.Like | exp.ILike) and not negated:
            # Rows that match a pattern have that part cut out or replaced.
            edits = (exp.Replace, exp.RegexpReplace, exp.Substring, exp.SplitPart)
            return any(self.values[name].find(*edits) for name in self.assigned_in(test))
        return negated and not isinstance(test, exp.In | exp.Between)  # lacks what is then added

    def _comparison_fails(self, test: exp.Expr, negated: bool) -> bool:
        sides = [test.this, test.expression]
        if isinstance(sides[1], exp.All):
            return isinstance(test, exp.NEQ)
        sides = [side.this if isinstance(side, exp.Coalesce) else side for side in sides]
        after = [self.values.get(self._named(side) or "", side) for side in sides]
        compare = COMPARISONS[type(test)]
        if after[0].unnest() == after[1].unnest():
            return compare(0, 0) == negated
        left, right = map(constant, after)
        if left is None or right is None:
            return not isinstance(test, exp.NullSafeNEQ)
        if ... in (left, right):
            if (left, right) == (..., ...) or negated:
                return False
            if not any(self._named(side) in self.values for side in sides):
                return isinstance(test, exp.NEQ)  # left(sku, 2) <> 'X-': lacks what is then added
            turns_positive = isinstance(after[0], exp.Neg | exp.Abs) and right == 0
            # Or it chose one old value, and writes one computed from that.
            return isinstance(test, exp.EQ) or (isinstance(test, exp.LT) and turns_positive)
        return isinstance(left, str) == isinstance(right, str) and compare(left, right) == negated


def _settles_once(value: exp.Expr, others: list[exp.Expr]) -> bool:
    function, given = function_name(value), [constant(each) for each in others]
    if function in ("replace", "translate") and len(given) == 2:
        return all(isinstance(each, str) for each in given) and given[0] not in given[1]
    if function == "regexpreplace":  # deleting or squeezing every match leaves none
        replacement = value.args.get("replacement")
        return replacement is None or constant(replacement) in ("", " ", "-", "_")
    if function == "substring":
        return bool(constant(value.args.get("start") or value) == 1)
    if function == "splitpart":
        return given[-1:] == [1]
    if function == "dpipe":  # merging an object into jsonb
        is_object = (
            isinstance(given[0], str) and given[0].lstrip().startswith("{") and ":" in given[0]
        )
        return is_object or "object" in function_name(others[0])
    if function == "sub":  # taking a key out of jsonb
        return isinstance(given[0], str) and given[0].isidentifier()
    return function in _SETTLE_FIRST


def skips_existing_rows(query: exp.Expr, is_target: Callable[[exp.Table], bool]) -> bool:
    """Whether an insert's query looks at the target to leave out what is already there."""
    for table in filter(is_target, query.find_all(exp.Table)):
        join = table.parent
        if isinstance(join, exp.Join) and (join.kind == "ANTI" or join.side == "LEFT"):
            where = join.parent.args.get("where") if join.parent else None
            nulls = (each for each in conjuncts(where) if isinstance(each, exp.Is))
            if join.kind == "ANTI" or any(isinstance(e.expression, exp.Null) for e in nulls):
                return True
        node: exp.Expr = table
        while node.parent is not None and node is not query:
            around = node.parent
            if isinstance(around, exp.Except) and node.arg_key == "expression":
                return True
            # NOT EXISTS, NOT IN, <> ALL, a high-water mark, or a count that must be zero
            is_test = isinstance(around, exp.Not | exp.All | exp.GT | exp.LT | exp.EQ)
            if is_test and around.find_ancestor(exp.Where):
                return True
            node = around
    return False


def refills(deleted: exp.Expr, insert: exp.Expr) -> bool:
    """Whether an earlier delete looks meant to clear the rows that this insert then adds."""

    def marks(node: exp.Expr) -> set[str]:
        return {each.name for each in node.find_all(exp.Literal, exp.Table)}

    return marks(deleted) <= marks(insert)
