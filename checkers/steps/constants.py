"""Finds queries whose answer does not depend on the data."""

from math import inf

from sqlglot import exp

from ...sql.expressions import COMPARISONS, conjuncts, constant

Bounds = tuple[float, float]  # of a value that is never null; false is 0 and true is 1

_TRUE, _FALSE, _EITHER = (1.0, 1.0), (0.0, 0.0), (0.0, 1.0)


def outcome_is_fixed(query: exp.Expr) -> bool:
    if not isinstance(query, exp.Select) or not query.expressions:
        return False
    if query.args.get("having") or query.args.get("group"):
        return False
    output = query.expressions[0]
    if query.args.get("from_") and not output.find(exp.AggFunc):
        return _has_no_rows(query)  # otherwise it can fail by finding no row
    bounds = _bounds(output)
    return bounds is not None and bounds[0] == bounds[1]


def _has_no_rows(query: exp.Expr) -> bool:
    tests = list(conjuncts(query.args.get("where")))
    return _has_opposites(tests) or any(_bounds(each) == _FALSE for each in tests)


def _bounds(node: exp.Expr) -> Bounds | None:
    if isinstance(node, exp.Alias | exp.Paren | exp.Cast | exp.Filter):
        return _bounds(node.this)
    if isinstance(node, exp.Subquery):
        inner = node.this
        is_one_row = isinstance(inner, exp.Select) and _is_one_row(inner)
        return _bounds(inner.expressions[0]) if is_one_row else None
    if isinstance(node, exp.Count):
        select = node.parent_select
        return _FALSE if select and _has_no_rows(select) else (0, inf)
    if isinstance(node, exp.Coalesce) and any(map(_bounds, node.expressions)):
        return -inf, inf
    if isinstance(node, exp.Exists):
        inner = node.this.unnest()
        return _TRUE if _is_one_row(inner) else _FALSE if _has_no_rows(inner) else _EITHER
    if isinstance(node, exp.Not):
        inner_bounds = _bounds(node.this)
        return {_TRUE: _FALSE, _FALSE: _TRUE}.get(inner_bounds or _EITHER, _EITHER)
    if isinstance(node, exp.And | exp.Or):
        pick = min if isinstance(node, exp.And) else max
        sides = [_bounds(side) or _EITHER for side in node.flatten()]
        if isinstance(node, exp.Or) and _has_opposites(list(node.flatten())):
            return _TRUE
        return pick(low for low, _ in sides), pick(high for _, high in sides)
    if isinstance(node, exp.Is) and isinstance(node.expression, exp.Null):
        return (_TRUE if node.args.get("negate") else _FALSE) if _bounds(node.this) else _EITHER
    if isinstance(node, exp.Case) and not node.this and node.args.get("default"):
        return _case(node)
    if type(node) in COMPARISONS:
        return _compare(node)
    if isinstance(node, exp.Mul) and _FALSE in (_bounds(node.this), _bounds(node.expression)):
        return _FALSE
    if isinstance(node, exp.Sub) and node.this == node.expression:
        return _FALSE
    value = constant(node)
    return None if value in (None, ...) or isinstance(value, str) else (float(value), float(value))


def _is_one_row(query: exp.Expr) -> bool:
    if not query.expressions or any(query.args.get(key) for key in ("group", "having", "limit")):
        return False
    is_bare = not query.args.get("from_") and not query.args.get("where")
    return is_bare or isinstance(query.expressions[0].unalias(), exp.AggFunc | exp.Filter)


def _has_opposites(tests: list[exp.Expr]) -> bool:
    denied = {test.this.unnest() for test in tests if isinstance(test, exp.Not)}
    denied |= {
        exp.Is(this=test.this.copy(), expression=test.expression.copy())
        for test in tests
        if isinstance(test, exp.Is) and test.args.get("negate")
    }
    return bool(denied) and not denied.isdisjoint(tests)


def _case(node: exp.Case) -> Bounds | None:
    results = []
    for branch in node.args["ifs"]:
        if (test := _bounds(branch.this)) != _FALSE:
            results.append(_bounds(branch.args["true"]))
        if test == _TRUE:
            break
    else:
        results.append(_bounds(node.args["default"]))
    return results[0] if len(set(results)) == 1 else None


def _compare(node: exp.Expr) -> Bounds:
    compare = COMPARISONS[type(node)]
    if node.this == node.expression:
        return _TRUE if compare(0, 0) else _FALSE
    left, right = _bounds(node.this), _bounds(node.expression)
    if left is None or right is None:
        return _EITHER
    # The extremes, and a tie if the ranges meet.
    answers = {compare(left[0], right[1]), compare(left[1], right[0])}
    if left[0] <= right[1] and right[0] <= left[1]:
        answers.add(compare(0, 0))
    return float(min(answers)), float(max(answers))
