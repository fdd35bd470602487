"""Runs a statement, in thought, on a row of which only the status and a few columns are known."""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce

from sqlglot import exp

from .records import Slot
from .statements import (
    Change,
    condition_of,
    names_of,
    row_pins,
    slot_number,
    slots_in,
    sources_of,
)
from .values import (
    EITHER,
    FALSE,
    NULL,
    ORDERS,
    TRUE,
    UNKNOWN,
    Column,
    Truth,
    Value,
    conjunction,
    disjunction,
    equality,
    likeness,
    negation,
    order,
)

_TRANSPARENT = (exp.Paren, exp.Cast, exp.Alias, exp.Collate, exp.Trim, exp.Any, exp.All)
_EXTRACTIONS = (
    exp.JSONExtract,
    exp.JSONExtractScalar,
    exp.JSONBExtract,
    exp.JSONBExtractScalar,
    exp.Bracket,
    exp.Upper,
    exp.Lower,
)
_ROW_IDS = ("rowid", "ctid")


class Row:
    def __init__(
        self,
        column: Column,
        change: Change,
        slots: Sequence[Slot],
        state: str | None,
        others: Mapping[str, list[Value]] | None = None,
    ) -> None:
        self.is_unsure = False  # the status was tested in a way that is not understood
        self._column, self._change, self._slots = column, change, slots
        states = [state] if state else column.machine.states  # None: it may be in any
        self._cells = {**(others or {}), column.name: [Value("status", each) for each in states]}
        self._pins = row_pins(change)
        self._names = {"", *names_of(change.table)}
        self._is_negated = False
        self._join_aliases(change.condition, self._names)

    def matches(self) -> bool:
        return self._change.condition is None or True in self._truth(self._change.condition)

    def new_values(self) -> list[Value]:
        """What the statement may put in the status column, in place of what is there."""
        return self.assigned_values() if self.matches() else []

    def assigned_values(self) -> list[Value]:
        if (assigned := self._change.value_of(self._column.name)) is None:
            return []
        values = [each for each in self.stored(assigned) if each.kind not in ("status", "part")]
        # An ORM's bulk update ends its CASE with an ELSE NULL that no row reaches.
        return [each for each in values if each.atom is not None or len(values) == 1]

    def stored(self, node: exp.Expr) -> list[Value]:
        """As `values`; and where the expression is past us, the states that it holds."""
        values = self.values(node)
        if UNKNOWN not in values:
            return values
        if isinstance(node, exp.Column) and node.table.lower() != "excluded":
            node = (
                self._change.node.args.get("from_") or self._change.node.args.get("using") or node
            )
        named = [each for each in self._given(node) if self._column.state(each.atom)]
        keeps_it = self._tests_status(node) and "JSON" in node.sql().upper()
        known = [each for each in values if each != UNKNOWN]
        return known + (named or ([] if keeps_it else [UNKNOWN]))

    def values(self, node: exp.Expr) -> list[Value]:
        """What an expression may come to. For a list, its elements."""
        if slot_number(node) is not None:
            return self._given(node)
        match node:
            case exp.Null():
                return [Value("given", None)]
            case exp.Boolean():
                return [Value("given", node.this, is_constant=True)]
            case exp.Column():
                return self._cell(node)
            case exp.Case() | exp.If():
                return self._branches(node)
            case exp.Coalesce():
                return self._first_present([node.this, *node.expressions])
            case exp.Array() | exp.Tuple():
                return self._all(node.expressions)
            case exp.Anonymous() if node.name.upper() == "VALUES":  # MySQL's `excluded`
                return self._inserted(node.expressions[0].name)
            case exp.Anonymous() if node.name.upper() in ("ALL", "JSON_UNQUOTE", "JSON_QUOTE"):
                return self._all(node.expressions)
            case exp.Subquery() | exp.Select():
                return self._selected(node.unnest())
        if isinstance(node, _TRANSPARENT):
            return self.values(node.this)
        if isinstance(node, _EXTRACTIONS):
            kinds = {"status": "part", "part": "part", "given": "given"}
            inner = self.values(node.this)
            return [v._replace(kind=kinds[v.kind]) if v.kind in kinds else UNKNOWN for v in inner]  # type: ignore[arg-type]
        self.is_unsure |= self._tests_status(node) and "JSON" not in node.sql().upper()
        return [UNKNOWN]

    def _truth(self, node: exp.Expr) -> Truth:
        if not (isinstance(node, exp.Not | exp.NEQ | exp.NullSafeNEQ) or node.args.get("negate")):
            return self._plain_truth(node)
        self._is_negated = not self._is_negated
        truth = self._truth(node.this) if isinstance(node, exp.Not) else self._plain_truth(node)
        self._is_negated = not self._is_negated
        return negation(truth)

    def _plain_truth(self, node: exp.Expr) -> Truth:
        """With any negation in the operator left out."""
        match node:
            case exp.Paren() | exp.Escape():
                return self._truth(node.this)
            case exp.And():
                return reduce(conjunction, map(self._truth, node.flatten()))
            case exp.Or():
                return reduce(disjunction, map(self._truth, node.flatten()))
            case exp.Exists():
                return self._has_this_row(node.this)
            case exp.In():
                query = node.args.get("query") or node.args.get("unnest") or node.args.get("field")
                return self._is_in(node.this, [query] if query else node.expressions)
            case exp.EQ() | exp.NEQ():
                return self._is_in(node.this, [node.expression])
            case exp.Is() | exp.NullSafeEQ() | exp.NullSafeNEQ():
                return Truth().union(*(self._is(a, b) for a, b in self._pairs(node)))
            case exp.Like() | exp.ILike():
                return Truth().union(*(likeness(self._column, a, b) for a, b in self._pairs(node)))
            case exp.Between():
                low = exp.GTE(this=node.this.copy(), expression=node.args["low"].copy())
                high = exp.LTE(this=node.this.copy(), expression=node.args["high"].copy())
                return conjunction(self._truth(low), self._truth(high))
            case exp.JSONBContains() | exp.ArrayContainsAll():
                return self._is_in(exp.Upper(this=node.this.copy()), [node.expression])
        if type(node) in ORDERS:
            pairs = self._pairs(node)
            return Truth().union(*(order(self._column, type(node), a, b) for a, b in pairs))
        atoms = [each.atom if each.kind != "unknown" else "" for each in self.values(node)]
        return Truth().union(
            *(NULL if a is None else EITHER if isinstance(a, str) else {bool(a)} for a in atoms)
        )

    def _is_in(self, left: exp.Expr, items: list[exp.Expr]) -> Truth:
        if len(items) == 1:
            for a, b in ((left, items[0]), (items[0], left)):
                if (joined := self._is_this_row(a.unnest(), b)) is not None:
                    return joined
        elements = self._all(items)
        # A list holds all of its values at once; a CASE comes to one of them.
        is_list = not any(item.find(exp.Case, exp.Coalesce, exp.Column) for item in items)
        found = Truth()
        for value in self.values(left):
            each = [equality(self._column, value, e, is_negated=self._is_negated) for e in elements]
            found |= reduce(disjunction, each, FALSE) if is_list else Truth().union(*each)
        return found

    def _is(self, a: Value, b: Value) -> Truth:
        if "unknown" in (a.kind, b.kind) or (a.kind == "part" and b.atom is None):
            return EITHER
        if a.atom is None or b.atom is None:
            return Truth({a.atom is b.atom})
        return equality(self._column, a, b, is_negated=self._is_negated)

    def _is_this_row(self, key: exp.Expr, other: exp.Expr) -> Truth | None:
        """For a comparison that only says which row is meant."""
        if not isinstance(key, exp.Column) or key.table.lower() not in self._names:
            return None
        if (name := key.name.lower()) in self._cells:
            return None
        while isinstance(other, (*_TRANSPARENT, exp.Subquery, exp.Array)) and (
            inner := other.this or other.find(exp.Select)
        ):
            other = inner
        if (slot := slot_number(other)) is not None and name in self._pins:
            digests = self._slot(slot).digests
            return TRUE if digests and digests == self._slot(self._pins[name]).digests else None
        if isinstance(other, exp.Column) and other.name.lower() == name:
            if other.table.lower() in self._names:
                return TRUE
            other = self._query_named(other.table) or other
        elif not isinstance(other, exp.Select) or name not in map(str.lower, other.named_selects):
            return None
        keys = self._column.keys
        is_key = not keys or name in _ROW_IDS or any(name in each for each in keys)
        return self._keeps_row(other) if is_key and isinstance(other, exp.Select) else None

    def _keeps_row(self, select: exp.Select, depth: int = 0) -> Truth:
        """Whether this row is among those that a query on its table gives."""
        outer, found = self._names, EITHER
        self._names = {*outer}
        for source in sources_of(select):
            if isinstance(source, exp.Table) and source.name.lower() == self._column.table:
                self._names |= names_of(source)
                found = TRUE
                break
            inner = self._query_named(source.name) if isinstance(source, exp.Table) else source.this
            if isinstance(inner, exp.Select) and depth < 8:
                found = self._keeps_row(inner, depth + 1)
        if self._names != outer or found == TRUE:
            found = conjunction(found, self._truth(condition_of(select) or exp.true()))
        self._names = outer
        is_narrowed = select.args.get("limit") or select.args.get("joins")
        return Truth(map(bool, found)) | (FALSE if is_narrowed else Truth())

    def _has_this_row(self, select: exp.Expr) -> Truth:
        """EXISTS, where the subquery is about this very row."""
        tests = [each for each in select.find_all(exp.EQ) if isinstance(each.this, exp.Column)]
        names = {each.alias_or_name.lower() for each in sources_of(select)}
        outer, self._names = self._names, self._names | names
        is_own = any(self._is_this_row(each.this, each.expression) == TRUE for each in tests)
        self._names = outer
        return self._keeps_row(select) if is_own and isinstance(select, exp.Select) else EITHER

    def _selected(self, select: exp.Expr) -> list[Value]:
        if not isinstance(select, exp.Select):
            return self.values(select)
        if not any(each.name for each in select.find_all(exp.Table)):  # unnest, json_each, VALUES
            return self._given(select) or [UNKNOWN]
        if self._has_this_row(select) == TRUE:
            shown = select.expressions[0].unalias()
            if isinstance(shown, exp.Column) and shown.name.lower() in self._cells:
                return self._cells[shown.name.lower()]
        return [UNKNOWN]

    def _join_aliases(self, condition: exp.Expr | None, names: set[str]) -> None:
        """A table that is joined to itself on one column stands for the same row."""
        tables = self._change.node.find_all(exp.Table)
        aliases = {t.alias.lower() for t in tables if t.name.lower() == self._column.table}
        for test in condition.find_all(exp.EQ) if condition else ():
            a, b = test.this, test.expression
            if isinstance(a, exp.Column) and isinstance(b, exp.Column) and a.name == b.name:
                ends = {a.table.lower(), b.table.lower()}
                if not test.parent_select and ends & names:
                    names |= ends & aliases

    def _query_named(self, name: str) -> exp.Expr | None:
        queries = self._change.node.root().find_all(exp.CTE, exp.Subquery)
        return next((each.this for each in queries if each.alias.lower() == name.lower()), None)

    def _branches(self, node: exp.Expr) -> list[Value]:
        subject = node.this if isinstance(node, exp.Case) else None
        values: list[Value] = []
        for branch in node.args.get("ifs") or [node]:
            truth = self._is_in(subject, [branch.this]) if subject else self._truth(branch.this)
            # Django's key lookup on SQLite has a branch for JSON's own null, true and false.
            if True in truth and not isinstance(branch.args["true"], exp.JSONType):
                values += self.values(branch.args["true"])
            if truth == TRUE:
                return values
        return values + self.values(
            node.args.get("default") or node.args.get("false") or exp.Null()
        )

    def _first_present(self, nodes: list[exp.Expr]) -> list[Value]:
        values: list[Value] = []
        for node in nodes:
            found = self.values(node)
            values += [each for each in found if each.atom is not None]
            if all(each.atom is not None and each != UNKNOWN for each in found):
                return values
        return [*values, Value("given", None)]

    def _cell(self, node: exp.Column) -> list[Value]:
        name, table = node.name.lower(), node.table.lower()
        if table in self._names:
            # SQLite and MySQL take "DONE" for a string.
            is_word = not table and node.this.args.get("quoted") and name not in self._cells
            if is_word and node.name.isupper() and self._column.state(node.name):
                return [Value("given", node.name)]
            return self._cells.get(name, [UNKNOWN])
        is_excluded = table == "excluded" or self._change.node.args.get("conflict")
        return self._inserted(name) if is_excluded else [UNKNOWN]

    def _inserted(self, name: str) -> list[Value]:
        inserted = self._change.inserted or {}
        node = inserted.get(name.lower(), inserted.get("*"))
        if node is None or isinstance(node, exp.Column):
            return [UNKNOWN]
        return self.stored(node) if name.lower() == self._column.name else self.values(node)

    def _tests_status(self, node: exp.Expr) -> bool:
        columns = node.find_all(exp.Column)
        return any(c.name.lower() == self._column.name and not c.parent_select for c in columns)

    def _pairs(self, node: exp.Expr) -> list[tuple[Value, Value]]:
        return [(a, b) for a in self.values(node.this) for b in self.values(node.expression)]

    def _all(self, nodes: Iterable[exp.Expr]) -> list[Value]:
        return [value for node in nodes for value in self.values(node)]

    def _given(self, node: exp.Expr) -> list[Value]:
        return [
            Value("given", atom, slot.digests, slot.is_inline or isinstance(atom, bool))
            for slot in map(self._slot, slots_in(node))
            for atom in slot.atoms
        ]

    def _slot(self, number: int) -> Slot:
        return self._slots[number] if number < len(self._slots) else Slot()
