"""Resolves each table and column in a query, through CTEs, subqueries and aliases."""

import re
from collections.abc import Callable, Iterable, Sequence

from sqlglot import exp

from .calls import call, fire_triggers
from .catalog import EVERY_COLUMN, CatalogEntry, Name, Use, column
from .files import file_name, looks_like_file
from .footprint import Action, LockMode
from .scopes import QueryScope, may_be_a_value
from .session import SqlSession

_UNKNOWN = CatalogEntry(Name("subquery", "", ""), open=True)
_CHANGES = (exp.Insert, exp.Update, exp.Delete, exp.Merge)
_OWN_CLAUSES = {"with_", "from_", "joins", "laterals", "expressions", "into", "locks"}
_NAMED_AGGREGATES = (exp.Count, exp.Sum, exp.Min, exp.Max, exp.Avg)
# These bring names of their own into scope.
_BINDERS = (exp.Lambda, exp.Comprehension, exp.Columns, exp.MatchRecognize, exp.Pivot, exp.Connect)


class QueryReader:
    """Gathers in `uses` what one statement reads. A query's result is an entry with its columns."""

    def __init__(
        self,
        session: SqlSession,
        change: Callable[["QueryReader", exp.Expr, QueryScope], CatalogEntry],
    ):
        self.session, self._change, self._grammar = session, change, session.grammar
        self.fold = session.grammar.fold
        self.uses: list[Use] = []
        self.lineage: dict[str, tuple[Use, ...]] = {}

    def query(
        self, node: exp.Expr, outer: QueryScope | None = None, *, traced: bool = False
    ) -> CatalogEntry:
        """With `traced`, what only one output column needs goes to `lineage` instead of `uses`."""
        scope = QueryScope(outer)
        if ctes := node.args.get("with_"):
            for cte in ctes.expressions:
                self._cte(cte, scope, recursive=bool(ctes.args.get("recursive")))
        if isinstance(node, exp.Select):
            return self._select(node, scope, traced)
        if isinstance(node, _CHANGES):
            return self._change(self, node, scope)
        if isinstance(node, exp.SetOperation):
            branches, by_name = [], False
            while isinstance(node, exp.SetOperation):  # a loop: unions run to hundreds
                branches.append(node.expression)
                by_name, node = by_name or bool(node.args.get("by_name")), node.this
            first, *_ = [self.query(each, scope) for each in (node, *reversed(branches))]
            return _UNKNOWN if by_name else first
        if isinstance(node, exp.Subquery):
            return self.query(node.this, scope, traced=traced)
        if isinstance(node, exp.Table):
            self.source(node, scope)
            return _result(self._star(scope.entries()), scope.entries())
        if isinstance(node, exp.Pivot):
            self.source(node.this, scope)
            self._star(scope.entries())
        else:
            self.walk(node.iter_expressions(), scope)
        return _UNKNOWN

    def _cte(self, cte: exp.CTE, scope: QueryScope, *, recursive: bool) -> None:
        alias = cte.args["alias"]
        name = self.fold(alias.this)
        implied = self._grammar.name in ("sqlite", "snowflake") and isinstance(cte.this, exp.Union)
        if recursive or (implied and not self.session.find(self.session.resolve([name]))):
            scope.ctes[name] = _UNKNOWN
        scope.ctes[name] = self._derived(self.query(cte.this, scope), alias)

    def _derived(self, result: CatalogEntry, alias: exp.Expr | None) -> CatalogEntry:
        listed = alias.args.get("columns") or () if alias else ()
        named = [self.fold(c.this if isinstance(c, exp.ColumnDef) else c) for c in listed]
        columns = (*named, *result.columns[len(named) :])
        name = Name("subquery", "", alias.name if alias else "")
        return CatalogEntry(name, columns=columns, open=result.open)

    def _select(self, select: exp.Select, scope: QueryScope, traced: bool) -> CatalogEntry:
        args = select.args
        if args.get("from_"):
            self.source(args["from_"].this, scope)
        self.joins(select, scope)
        traced &= not (args.get("distinct") or args.get("group") or args.get("order"))
        result = self.project(select.expressions, scope, traced=traced)
        for clause, value in args.items():
            if value and clause not in _OWN_CLAUSES:
                self.walk(value if isinstance(value, list) else [value], scope)
        for lock in args.get("locks") or ():
            only = {self.fold(table.this) for table in lock.expressions}
            self.session.footprint.side_effects.append("locks rows")
            for alias, entry in scope.sources:
                if entry.name.kind == "relation" and (alias in only or not only):
                    self.session.touch(Action.NAMES, entry.name, lock=LockMode.ROW_SHARE)
        return result

    def project(
        self, outputs: Sequence[exp.Expr], scope: QueryScope, *, traced: bool = False
    ) -> CatalogEntry:
        columns: list[str] = []
        starred: list[CatalogEntry] = []
        for output in outputs:
            star = output.this if isinstance(output, exp.Column) else output
            if isinstance(star, exp.Star):
                table = output.args.get("table")
                sources = scope.entries(self.fold(table) if table else None)
                left_out = {self.fold(each.this) for each in star.args.get("except_") or ()}
                columns += [each for each in self._star(sources) if each not in left_out]
                starred += [_UNKNOWN] if star.args.get("rename") or not sources else sources
                continue
            before = len(self.uses)
            self.walk([output], scope)
            if (name := self._output_name(output)) is None:
                starred.append(_UNKNOWN)
            columns.append(name := name or "")
            scope.aliases.add(name)
            if traced and name and isinstance(output.unalias(), exp.Column):
                self.lineage[name] = tuple(self.uses[before:])
                del self.uses[before:]
        return _result(columns, starred)

    def _output_name(self, output: exp.Expr) -> str | None:
        while isinstance(output, exp.Cast | exp.Paren):
            output = output.this
        if isinstance(output, exp.Alias):
            return self.fold(output.args["alias"])
        if isinstance(output, exp.Column):
            return self.fold(output.this)
        return output.key if isinstance(output, _NAMED_AGGREGATES) else None

    def _star(self, sources: Sequence[CatalogEntry]) -> list[str]:
        for entry in sources:
            self._use(entry, EVERY_COLUMN.name)
        return [name for entry in sources for name in entry.columns]

    def _use(self, entry: CatalogEntry, name: str | None) -> None:
        if entry.name.kind == "relation":
            self.uses.append((entry.name, name))

    def joins(self, node: exp.Expr, scope: QueryScope) -> None:
        for join in node.args.get("joins") or ():
            self.source(join.this, scope)
            self.walk([join.args.get("on"), join.args.get("match_condition")], scope)
            for shared in join.args.get("using") or ():
                name = self.fold(shared.this if isinstance(shared, exp.Column) else shared)
                self._column_of(scope.entries()[-1:], name)
                self._column_of(scope.entries()[:-1], name)
            if join.method == "NATURAL":
                self._star(scope.entries())
        for lateral in node.args.get("laterals") or ():
            self.source(lateral, scope)

    def source(self, node: exp.Expr, scope: QueryScope) -> None:
        """Bring one item of a FROM clause into scope."""
        alias, inner = node.args.get("alias"), node.this
        label = self.fold(alias.this) if alias and alias.this else ""
        if isinstance(node, exp.Table) and isinstance(inner, exp.Identifier | exp.Dot):
            entry = self._table(node, scope)
            label = label or self.fold(node.parts[-1])
            if alias and alias.args.get("columns"):
                self._use(entry, EVERY_COLUMN.name)
                entry = self._derived(entry, alias)
        elif isinstance(node, exp.Subquery) and _is_bracketed_join(inner):
            self.source(inner, scope)
            entry = _UNKNOWN if alias else _UNKNOWN._replace(open=False)
        elif isinstance(node, exp.Subquery | exp.Lateral) and isinstance(inner, exp.Query):
            entry = self._derived(self.query(inner, scope), alias)
        else:  # VALUES, UNNEST or a function
            arguments = [v for v in node.iter_expressions() if v.arg_key not in ("alias", "joins")]
            self.walk(arguments, scope)
            self._files_of(inner)
            entry = self._derived(_UNKNOWN, alias)
            label = label or (self._grammar.column(inner.name) if inner else "")
        if pivots := node.args.get("pivots"):
            self._use(entry, EVERY_COLUMN.name)
            label, entry = self._grammar.column(pivots[-1].alias) or label, _UNKNOWN
        scope.sources.append((label, entry))
        self.joins(node, scope)

    def _table(self, table: exp.Table, scope: QueryScope) -> CatalogEntry:
        parts, session = self._grammar.parts(table), self.session
        if parts[:-1] in ([], ["recurring"]):  # as DuckDB names a recursive CTE's rows so far
            name = self.fold(table.this)
            for each in scope.chain():
                if name in each.ctes:
                    return each.ctes[name]
        name_ = session.resolve(parts)
        if not session.find(name_):
            if self._grammar.is_system(parts[-2] if len(parts) > 1 else "", parts[-1]):
                session.footprint.catalogs.add(parts[-1].lower().rpartition(".")[2])
                return _UNKNOWN
            if self._grammar.name == "duckdb" and looks_like_file(table.name):
                session.touch(Action.READS, file_name(table.name))
                return _UNKNOWN
            if parts[-1].endswith("*") or (session.calling and len(parts) == 1):
                return _UNKNOWN  # BigQuery's wildcard, or a trigger's transition table
        entry = session.need(name_, optional=name_.name.endswith("_seq"))  # a serial column's
        self._use(entry, None)
        if entry.kind == "view":
            fire_triggers(session, entry, "SELECT", again=True)
        return entry

    def _files_of(self, function: exp.Expr | None) -> None:
        if isinstance(function, exp.Var) and function.name.startswith("@"):
            self.session.touch(Action.READS, file_name(function.name))
        elif isinstance(function, exp.Func):
            called = function.name if isinstance(function, exp.Anonymous) else function.sql_name()
            if self._grammar.is_system("", called):
                self.session.footprint.catalogs.add(called.lower())
            elif re.match(r"read_|\w+_scan$", called.lower()):
                for literal in function.find_all(exp.Literal):
                    if isinstance(literal.parent, exp.Func) and looks_like_file(literal.name):
                        self.session.touch(Action.READS, file_name(literal.name))

    def walk(self, nodes: Iterable[object], scope: QueryScope) -> None:
        """Resolve the columns, subqueries and calls in some expressions."""
        pending = [node for node in nodes if isinstance(node, exp.Expr)]
        while pending:
            node = pending.pop()
            if isinstance(node, exp.Column):
                self._column(node, scope)
            elif isinstance(node, exp.Query):
                self.query(node, scope)
            elif isinstance(node, _BINDERS):
                self._star(scope.entries() if isinstance(node, exp.Columns) else ())
                self.walk(node.iter_expressions(), QueryScope(scope, [("", _UNKNOWN)]))
            elif isinstance(node, exp.DataType):
                if isinstance(kind := node.args.get("kind"), exp.Expr):
                    names = [self.fold(each) for each in kind.find_all(exp.Identifier, bfs=False)]
                    self.session.mention(names or [kind.name], "type")
            elif isinstance(node, exp.Collate):
                pending.append(node.this)
            elif not isinstance(node, exp.Literal | exp.Identifier):
                if isinstance(node, exp.Anonymous):
                    call(self.session, node)
                pending += node.iter_expressions()

    def _column(self, node: exp.Column, scope: QueryScope) -> None:
        names = [self.fold(part) for part in node.parts]
        for each in scope.chain():
            for at in range(len(names) - 1):  # schema.table.column, or table.column.field
                if sources := each.entries(names[at]):
                    self._column_of(sources[:1], names[at + 1])
                    return
        name = names[0]
        unsure: list[CatalogEntry] = []
        for each in scope.chain():
            if owners := [e for e in each.entries() if self.session.has(e, column(name))]:
                for entry in (*owners, *unsure):
                    self._use(entry, name)
                return
            if name in each.aliases:
                return
            if whole_rows := each.entries(name):
                self._star(whole_rows)
                return
            unsure += [entry for entry in each.entries() if entry.open]
        if not may_be_a_value(node, self._grammar.name):
            sources = [source for each in scope.chain() for source in each.entries()]
            is_struct = len(names) > 1 and self._grammar.name != "postgres"
            if not (is_struct and names[-1].lower() in self._grammar.built_in_columns):
                self._column_of(sources, name, bare=True)

    def _column_of(self, entries: Sequence[CatalogEntry], name: str, bare: bool = False) -> None:
        part = column(name)
        owners = [entry for entry in entries if name == "*" or self.session.has(entry, part)]
        if not owners:
            if not entries or name.lower() in self._grammar.built_in_columns or name[:1] in "$@":
                return
            self.session.miss(entries, part, certain=not (bare and self.session.has_variables))
        for entry in owners or entries:
            self._use(entry, name)


def _result(columns: Sequence[str], starred: Sequence[CatalogEntry]) -> CatalogEntry:
    return _UNKNOWN._replace(columns=tuple(columns), open=any(each.open for each in starred))


def _is_bracketed_join(node: exp.Expr) -> bool:
    while isinstance(node, exp.Subquery) and not node.args.get("joins") and not node.alias:
        node = node.this
    return isinstance(node, exp.Table | exp.Subquery)
