"""Which rows an UPDATE or a DELETE chooses, and whether a second run chooses others."""

from collections.abc import Callable, Iterator, Mapping

from sqlglot import exp

from .expressions import ARITHMETIC, conjuncts, ctes_around, draws_fresh_values
from .idempotence import Assignments


class RowChoice:
    """A statement, and the queries over its own target that pick its rows for it."""

    def __init__(
        self,
        statement: exp.Expr,
        is_target: Callable[[exp.Table], bool],
        fold: Callable[[exp.Expr], str],
    ) -> None:
        self.statement, self.fold = statement, fold
        self.queries: list[exp.Select] = []
        pending, ctes = [statement], {cte.alias: cte.this for cte in ctes_around(statement)}
        while pending:
            for source in _sources(node := pending.pop()):
                if isinstance(source, exp.Select):
                    pending.append(source)
                elif isinstance(source, exp.Table) and not source.db and source.name in ctes:
                    pending.append(ctes.pop(source.name))
                elif isinstance(source, exp.Table) and isinstance(node, exp.Select):
                    self.queries += [node] if is_target(source) else []

    def batches(self) -> list[exp.Expr]:
        """Those that stop after some rows. With OFFSET they say which rows to keep instead."""
        return [
            each
            for each in (self.statement, *self.queries)
            if each.args.get("limit") and not each.args.get("offset")
        ]

    def is_used_up(self, values: Mapping[str, exp.Expr]) -> bool:
        """Whether the new values take each row out of a query that chose it."""
        return any(self._within(q, values).exclude(q.args.get("where")) for q in self.queries)

    def moves_on(self, values: Mapping[str, exp.Expr]) -> bool:
        """Whether an update's batch holds other rows the second time.

        A backfill does not count: however often it runs, it only fills in what is missing.
        """
        for batch in self.batches():
            assignments = self._within(batch, values)
            order = batch.args.get("order")
            if order and (draws_fresh_values(order) or assignments.assigned_in(order)):
                return True
            tests = [t for t in conjuncts(batch.args.get("where")) if assignments.assigned_in(t)]
            if assignments.exclude(*tests) and not any(map(_asks_for_a_gap, tests)):
                return True
        return False

    def feeds_back(self, values: Mapping[str, exp.Expr]) -> str | None:
        """A column whose new value a subquery computes from its old one."""
        for query in self.queries:
            assignments = self._within(query, values)
            for output in query.expressions:
                if isinstance(output.unalias().unnest(), ARITHMETIC):
                    for name in sorted(assignments.assigned_in(output)):
                        if any(c.name == output.alias for c in values[name].find_all(exp.Column)):
                            return name
        return None

    def _within(self, query: exp.Expr, values: Mapping[str, exp.Expr]) -> Assignments:
        has_joins = bool(query.args.get("joins"))
        first = query.args["from_"].this.alias_or_name if has_joins else ""

        def own(reference: exp.Column) -> str | None:
            is_own = not has_joins or reference.table in ("", first)
            return self.fold(reference.this) if is_own else None

        return Assignments(values, own)


def _sources(node: exp.Expr) -> Iterator[exp.Expr]:
    """The tables and queries that a row must be found in, to be chosen."""
    using = node.args.get("using") or []
    listed = [node.args["from_"].this] if node.args.get("from_") else []
    listed += using if isinstance(using, list) else [using]
    if not isinstance(node, exp.Select) and isinstance(node.this, exp.Table):
        listed += [join.this for join in node.this.args.get("joins") or ()]
    for test in conjuncts(node.args.get("where")):
        if isinstance(test, exp.In | exp.EQ) and (query := test.find(exp.Select)):
            listed.append(query)
    return (each.unnest() for each in listed)


def _asks_for_a_gap(test: exp.Expr) -> bool:
    if isinstance(test, exp.Or):
        return any(_asks_for_a_gap(each) for each in test.flatten())
    is_null = isinstance(test, exp.Is) and isinstance(test.expression, exp.Null)
    return (is_null and not test.args.get("negate")) or isinstance(test, exp.NullSafeNEQ)
