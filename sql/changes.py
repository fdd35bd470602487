"""INSERT, UPDATE, DELETE and MERGE."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest

from sqlglot import exp

from .catalog import EVERY_COLUMN, CatalogEntry, Name, column
from .choices import RowChoice
from .cursor import UnreadableSql
from .expressions import ARITHMETIC, ctes_around, differs_each_time, draws_fresh_values
from .footprint import Action
from .idempotence import Assignments, same_rows, skips_existing_rows
from .queries import QueryReader
from .recomputation import note_copy
from .rows import cascade, note_added_rows, supplies_a_key, unique_keys, write
from .scopes import QueryScope
from .session import SqlSession

_ONCE = "plangate_once"  # marks a statement whose second run finds no rows


def reader(session: SqlSession) -> QueryReader:
    return QueryReader(session, _change)


def _change(reading: QueryReader, node: exp.Expr, scope: QueryScope) -> CatalogEntry:
    change = _Change(reading, node, scope)
    kinds = {"insert": change.insert, "update": change.update, "delete": change.delete}
    kinds.get(node.key, change.merge)()
    reading.walk([node.args.get(key) for key in ("where", "order", "limit")], scope)
    returning = node.args.get("returning")
    return reading.project(returning.expressions if returning else (), scope)


class _Change:
    def __init__(self, reading: QueryReader, node: exp.Expr, scope: QueryScope) -> None:
        self.reading, self.session, self.node, self.scope = reading, reading.session, node, scope
        self.fold = reading.fold

    def _target(self, table: object, *, reads: bool = True) -> CatalogEntry:
        """Bring the target into scope. It is never a CTE, whatever its name."""
        if not isinstance(table, exp.Table) or not isinstance(table.this, exp.Identifier | exp.Dot):
            raise UnreadableSql("its target is not a plain table")
        entry = self.session.relation(self.session.grammar.parts(table))
        alias = table.args.get("alias")
        label = self.fold(alias.this if alias and alias.this else table.parts[-1])
        self.scope.sources.append((label, entry))
        if reads:
            self.reading.uses.append((entry.name, None))
        self.reading.joins(table, self.scope)
        return entry

    def _listed(self, target: CatalogEntry, names: Iterable[exp.Expr]) -> list[str]:
        columns = [self.fold(n.this if isinstance(n, exp.Column) else n) for n in names]
        for name in columns:
            if name.lower() not in self.session.grammar.built_in_columns:
                self.session.need_part(target, column(name))
            self.session.touch(Action.NAMES, target.name, column(name))
        return columns

    def insert(self) -> None:
        node, session, reading = self.node, self.session, self.reading
        table, query = node.this, node.expression or node.args.get("source")
        if not query and not node.args.get("default"):
            raise UnreadableSql("it has no rows to insert")
        if query:
            reading.query(query, self.scope)
        sources = {name for name, _ in reading.uses}
        listed = table.expressions if isinstance(table, exp.Schema) else []
        target = self._target(table.this if isinstance(table, exp.Schema) else table, reads=False)
        columns = self._listed(target, listed)
        if node.args.get("default"):
            columns = [""]
        if node.args.get("overwrite"):
            session.touch(Action.REPLACES, target.name)
            session.reruns.emptied.add(target.name)
        if query and target.name in session.reruns.emptied | session.reruns.renewed:
            note_copy(session, target.name, query, reading.uses, columns or target.columns)
        if conflict := node.args.get("conflict"):
            self._upsert(target, conflict)
        if node.args.get("alternative") == "replace":
            session.touch(Action.UPDATES, target.name, EVERY_COLUMN)  # those left out are reset
            cascade(session, target)
        keyed = self._alike_each_time(target, columns, query)
        repeats = not (self._adds_nothing_new(target, query) or self._meets_a_key(target, keyed))
        if repeats:
            note_added_rows(session, target, keyed, sources, node)
        write(session, target, Action.INSERTS, columns, again=repeats)

    def _alike_each_time(
        self, target: CatalogEntry, columns: Sequence[str], query: exp.Expr | None
    ) -> Sequence[str]:
        """The columns in which a repeated row meets the first. No null equals another."""
        names = columns or (() if self.node.args.get("by_name") else target.columns)
        if not names or not isinstance(query, exp.Values | exp.Select) or query.is_star:
            return columns
        nulls_collide = any(each.nulls_collide for each in unique_keys(self.session, target))
        rows = query.expressions if isinstance(query, exp.Values) else [query]
        unlike = {
            name
            for row in rows
            for name, value in zip_longest(names, row.expressions or [row])
            if value is None or differs_each_time(value.unalias(), nulls_collide=nulls_collide)
        }
        return [name for name in names if name not in unlike] or [""]

    def _meets_a_key(self, target: CatalogEntry, columns: Sequence[str]) -> bool:
        """Whether a repeated row hits a unique key, and the statement says what to do then."""
        args, conflict = self.node.args, self.node.args.get("conflict")
        if not (conflict or args.get("ignore") or args.get("alternative") in ("ignore", "replace")):
            return False
        keys = (conflict.args.get("conflict_keys") if conflict else None) or ()
        if named := {self.fold(c.this) for key in keys for c in key.find_all(exp.Column)}:
            return not columns or named <= set(columns)
        return target.open or supplies_a_key(self.session, target, columns)

    def _is(self, table: exp.Table, entry: CatalogEntry) -> bool:
        is_named = isinstance(table.this, exp.Identifier)
        return is_named and self.session.resolve(self.session.grammar.parts(table)) == entry.name

    def _adds_nothing_new(self, target: CatalogEntry, query: exp.Expr | None) -> bool:
        if not query:
            return False
        used_up = {cte.alias for cte in ctes_around(self.node) if cte.this.meta.get(_ONCE)}
        gives_a_row_anyway = not query.args.get("group") and query.find(exp.AggFunc)
        if not gives_a_row_anyway and any(t.name in used_up for t in query.find_all(exp.Table)):
            return True
        searched = filter(None, (query, self.node.args.get("with_")))
        if any(skips_existing_rows(each, lambda t: self._is(t, target)) for each in searched):
            return True
        deletes = self.session.reruns.deletes.get(target.name, ())
        return any(same_rows(each, self.node) for each in deletes)

    def _upsert(self, target: CatalogEntry, conflict: exp.Expr) -> None:
        self.reading.walk(conflict.args.get("conflict_keys") or (), self.scope)
        for index in self.session.catalog.linked("index", target.name):
            if index.unique:
                self.session.touch(Action.NAMES, index.name)
        if conflict.expressions:
            name = Name("subquery", "", "excluded")
            proposed = CatalogEntry(name, columns=target.columns, open=target.open)
            self.scope.sources.append((self.session.grammar.column("excluded"), proposed))
            with self.session.within("has_variables", self.session.grammar.name == "mysql"):
                self._assign(target, conflict.expressions, conflict.args.get("where"))
            self.reading.walk([conflict.args.get("where")], self.scope)

    def update(self) -> None:
        node = self.node
        target = self._target(node.this)
        if node.args.get("from_"):
            self.reading.source(node.args["from_"].this, self.scope)
        self._assign(target, node.expressions, node.args.get("where"))

    def _assign(
        self, target: CatalogEntry, pairs: Sequence[exp.Expr], *filters: exp.Expr | None
    ) -> None:
        if not pairs:
            raise UnreadableSql("it has nothing after SET")
        by_table: dict[Name, tuple[CatalogEntry, dict[str, exp.Expr]]] = {}
        for pair in pairs:
            if not isinstance(pair, exp.EQ):
                raise UnreadableSql("SET needs column = value")
            left, right = pair.this, pair.expression
            self.reading.walk([right], self.scope)
            places = left.expressions if isinstance(left, exp.Tuple) else [left.unnest()]
            values = right.expressions if isinstance(right, exp.Tuple) else [right] * len(places)
            for place, value in zip(places, values, strict=False):
                table, name = self._assigned(target, place)
                by_table.setdefault(table.name, (table, {}))[1][name] = value
        for table, assigned in by_table.values():
            self._update(table, assigned, filters)

    def _assigned(self, target: CatalogEntry, place: exp.Expr) -> tuple[CatalogEntry, str]:
        if (named := place.find(exp.Column)) is None:
            raise UnreadableSql("SET needs column = value")
        parts = named.parts
        owners = self.scope.entries(self.fold(parts[0]))
        at = -1 if (owners and len(parts) > 1) or len(parts) > 2 else 0  # or else column.field
        if self.session.grammar.name == "mysql":  # it can set columns of any joined table
            bare = [e for e in self.scope.entries() if self.fold(parts[-1]) in e.columns]
            target = next(iter(owners if len(parts) > 1 else bare), target)
        return target, self._listed(target, [parts[at]])[0]

    def _update(
        self, table: CatalogEntry, values: dict[str, exp.Expr], filters: Sequence[exp.Expr | None]
    ) -> None:
        label = next((label for label, entry in self.scope.sources if entry is table), "")

        def own(reference: exp.Column) -> str | None:
            name, qualifier = self.fold(reference.this), reference.args.get("table")
            inner = reference.find_ancestor(exp.Select, exp.Update, exp.Insert, exp.Merge)
            tables = inner.args.get("from_") if isinstance(inner, exp.Select) else None
            if self.fold(qualifier) == label if qualifier else not tables:
                return name
            # Another look at the same table settles, unless something is added to what it finds.
            if qualifier and not tables:
                others = self.scope.entries(self.fold(qualifier))
                is_same = any(other.name == table.name for other in others)
            else:
                named = tables.find_all(exp.Table) if tables and not qualifier else ()
                is_same = any(self._is(each, table) for each in named)
            return name if is_same and reference.find_ancestor(*ARITHMETIC) else None

        assignments, choice = Assignments(values, own, filters), self._choice(table)
        again = not (assignments.exclude(*filters) or choice.is_used_up(values))
        if not self.session.looping and choice.moves_on(values):
            again = True
            self._note_batch(table, "updates")
        self.node.meta[_ONCE] = not again
        if again and (name := assignments.unsettled() or choice.feeds_back(values)):
            how = "a fresh value" if draws_fresh_values(values[name]) else "its own new value"
            reason = f"it computes {table.name}.{name} again, from {how}"
            self.session.hazard(table.name, "changes-again", reason)
        write(self.session, table, Action.UPDATES, list(values), again=again)

    def _choice(self, target: CatalogEntry) -> RowChoice:
        return RowChoice(self.node, lambda table: self._is(table, target), self.fold)

    def _note_batch(self, target: CatalogEntry, verb: str) -> None:
        reason = f"its LIMIT chooses other rows of {target.name}, and it {verb} those too"
        self.session.hazard(target.name, "changes-again", reason)

    def delete(self) -> None:
        node, session = self.node, self.session
        named = node.args.get("tables") or []
        targets = [self._target(node.this or next(iter(named), None))]
        for table in node.args.get("using") or ():
            self.reading.source(table, self.scope)
        if node.this and named:  # MySQL's DELETE a, b FROM a JOIN b
            labels = {self.fold(table.this) for table in named}
            targets = [entry for label, entry in self.scope.sources if label in labels]
        where = node.args.get("where")
        is_filtered = len(self.scope.sources) > 1 or node.args.get("limit")
        for target in targets:
            again = not session.looping and bool(self._choice(target).batches())
            node.meta[_ONCE] = not again
            write(session, target, Action.DELETES, again=again)
            if again:
                self._note_batch(target, "deletes")
                continue
            session.reruns.drain(target.name, where)
            if where and where.this != exp.true():
                session.reruns.deletes.setdefault(target.name, []).append(where)
            elif not is_filtered:
                session.destroy(target.name, f"deletes every row of {target.name}")
                session.reruns.emptied.add(target.name)

    def merge(self) -> None:
        node, session = self.node, self.session
        target = self._target(node.this)
        self.reading.source(node.args["using"], self.scope)
        on = node.args.get("on")
        self.reading.walk([on], self.scope)
        for when in node.args["whens"].expressions:
            then, condition = when.args.get("then"), when.args.get("condition")
            self.reading.walk([condition], self.scope)
            if isinstance(then, exp.Insert):
                self.reading.walk([then.expression], self.scope)
                listed = then.this.expressions if isinstance(then.this, exp.Tuple) else []
                columns = self._listed(target, listed)
                never_matches = isinstance(on, exp.Expr) and not on.find(exp.Column)
                clears = any(each.args.get("source") for each in when.parent.expressions)
                if never_matches and not clears:
                    note_added_rows(session, target, columns)
                write(session, target, Action.INSERTS, columns, again=False)
            elif isinstance(then, exp.Update):
                if isinstance(then.args.get("expressions"), list) and then.expressions:
                    self._assign(target, then.expressions, condition, then.args.get("where"))
                else:
                    write(session, target, Action.UPDATES)
            elif then is not None and then.name.upper() == "DELETE":
                write(session, target, Action.DELETES, again=False)
