"""Whether an assignment or an insert leaves the same rows when it is repeated."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from sqlglot import exp

from .expressions import COMPARISONS, conjuncts, constant, draws_fresh_values, function_name

# f(f(x)) = f(x), where x is the first argument and the others do not depend on it.
_SETTLE_FIRST = {
    *("lower", "upper", "initcap", "trim", "btrim", "abs", "round", "floor", "ceil", "trunc"),
    *("cast", "trycast", "paren", "nullif", "left", "right", "pad", "date", "unaccent", "sign"),
    *("timestamptrunc", "datetrunc", "datetimetrunc", "tsordstodate", "normalize"),
    *("arrayremove", "array_replace", "arraydistinct", "arraysort", "sortarray"),
    *("jsonb_set", "jsonset", "jsonremove", "jsonb_strip_nulls", "jsonstripnulls"),
    *("json_patch", "json_merge_patch", "jsonbdeleteatpath", "object_delete", "to_jsonb"),
}
_SETTLE_ANY = {"coalesce", "greatest", "least", "max", "min", "and", "or"}
_SETTLE_ANY |= {"bitwiseor", "bitwiseand"}


@dataclass(frozen=True, slots=True)
class Assignments:
    """A SET clause. `own` gives the target's column that a reference means, if it means one."""

    values: Mapping[str, exp.Expr]
    own: Callable[[exp.Column], str | None]
    conditions: Sequence[exp.Expr | None] = ()  # that choose its rows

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

    def _new_value(self, node: exp.Expr) -> exp.Expr | None:
        return self.values.get(self._named(node) or "")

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
        # So does an ELSE that catches the new values, unless a condition keeps them from it.
        is_filtered = any(name in self.assigned_in(each) for each in conjuncts(*self.conditions))
        is_table = not is_filtered and all(
            isinstance(test, exp.EQ | exp.In) and self._named(test.this) == name
            for test, _ in branches[:-1]
        )
        otherwise = constant(branches[-1][1]) if is_table and ... not in mapping else ...
        for new in {*mapping.values(), otherwise} - {...}:
            if mapping.get(new, new if otherwise is ... else otherwise) != new:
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
        if flag := self._new_value(test):
            return bool(constant(flag) == negated)
        if isinstance(test, exp.Is):
            if (value := self._new_value(test.this)) is None:
                return not negated and isinstance(test.expression, exp.Null)
            return bool(constant(value) == constant(test.expression)) == negated
        if type(test) in COMPARISONS and not isinstance(test.expression, exp.Any):
            return self._comparison_fails(test, negated)
        value = self._new_value(test.this) if isinstance(test, exp.In) else None
        if value is not None and test.expressions and constant(value) is not ...:
            return (constant(value) in map(constant, test.expressions)) == negated
        if isinstance(test, exp.Like | exp.ILike):
            values = [self.values[name] for name in self.assigned_in(test)]
            if negated:
                return any(_may_match(value, test.expression) for value in values)
            # Rows that match a pattern have that part cut out or replaced.
            edits = (exp.Replace, exp.RegexpReplace, exp.Substring, exp.SplitPart)
            return any(value.find(*edits) for value in values)
        return negated and not isinstance(test, exp.In | exp.Between)  # lacks what is then added

    def _comparison_fails(self, test: exp.Expr, negated: bool) -> bool:
        sides = [test.this, test.expression]
        if isinstance(sides[1], exp.All):
            return isinstance(test, exp.NEQ)
        sides = [side.this if isinstance(side, exp.Coalesce) else side for side in sides]
        after = [self._new_value(side) or side for side in sides]
        compare = COMPARISONS[type(test)]
        if after[0].unnest() == after[1].unnest():
            return compare(0, 0) == negated
        left, right = map(constant, after)
        if left is None or right is None:
            return not isinstance(test, exp.NullSafeNEQ)
        if ... in (left, right):
            if (left, right) == (..., ...) or negated:
                return False
            if isinstance(test, exp.EQ) and isinstance(sides[0], exp.Length):
                return isinstance(self._new_value(sides[0].this), exp.DPipe | exp.Concat)
            if not any(map(self._new_value, sides)):
                return isinstance(test, exp.NEQ)  # left(sku, 2) <> 'X-': lacks what is then added
            turns_positive = isinstance(after[0], exp.Neg | exp.Abs) and right == 0
            # Or it chose one old value, and writes one computed from that.
            return isinstance(test, exp.EQ) or (isinstance(test, exp.LT) and turns_positive)
        return isinstance(left, str) == isinstance(right, str) and compare(left, right) == negated


def _may_match(value: exp.Expr, pattern: exp.Expr) -> bool:
    """Whether the new value can be meant to fit a LIKE pattern that the old one did not."""
    added = [each.name.lower() for each in value.find_all(exp.Literal)]
    if not (added and pattern.is_string and isinstance(value, exp.DPipe | exp.Concat)):
        return True
    pieces = [piece for piece in re.split(r"[%_\\]", pattern.name.lower()) if piece]
    return not pieces or any(piece in text or text in piece for piece in pieces for text in added)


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
        text = given[0].lstrip() if isinstance(given[0], str) else ""
        return (text.startswith("{") and ":" in text) or "object" in function_name(others[0])
    if function == "sub":  # taking a key out of jsonb
        return isinstance(given[0], str) and given[0].isidentifier()
    return function in _SETTLE_FIRST


def skips_existing_rows(query: exp.Expr, is_target: Callable[[exp.Table], bool]) -> bool:
    """Whether an insert's query looks at the target to leave out what is already there."""
    for table in filter(is_target, query.find_all(exp.Table)):
        join = table.parent
        if isinstance(join, exp.Join) and (join.kind == "ANTI" or join.side == "LEFT"):
            where = join.parent.args.get("where") if join.parent else None
            nulls = {
                each.this.text("table").lower()
                for each in conjuncts(where)
                if isinstance(each, exp.Is) and isinstance(each.expression, exp.Null)
            }
            if join.kind == "ANTI" or nulls & {"", table.alias_or_name.lower()}:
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


def same_rows(deleted: exp.Expr, insert: exp.Expr) -> bool:
    """Whether a delete's condition looks meant for the rows that an insert copies."""

    def marks(node: exp.Expr) -> set[str]:
        return {each.name for each in node.find_all(exp.Literal, exp.Table)}

    return marks(deleted) <= marks(insert)
