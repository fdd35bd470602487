"""Runs a statement, in thought, on a row of which only the status and a few columns are known."""

from collections.abc import Iterable, Sequence
from functools import reduce

from sqlglot import exp

from .changes import RowChange, listed_as
from .records import Slot, slot_at
from .statements import TRANSPARENT, slot_number, slots_in
from .subqueries import ThisRow
from .values import (
    EITHER,
    FALSE,
    NULL,
    ORDERS,
    TRUE,
    UNKNOWN,
    Column,
    Others,
    Truth,
    Value,
    conjunction,
    disjunction,
    equality,
    likeness,
    negation,
    order,
)

_EXTRACTIONS = (
    exp.JSONExtract,
    exp.JSONExtractScalar,
    exp.JSONBExtract,
    exp.JSONBExtractScalar,
    exp.Bracket,
    exp.Upper,
    exp.Lower,
)
_ARITHMETIC = (exp.Add, exp.Sub, exp.Mul, exp.Div)
# The functions that may give a value though an argument is NULL.
_LENIENT = (
    exp.Coalesce,
    exp.Case,
    exp.If,
    exp.Greatest,
    exp.Least,
    exp.Concat,
    exp.Array,
    exp.Connector,
)


class SupposedRow:
    def __init__(
        self,
        column: Column,
        change: RowChange,
        slots: Sequence[Slot],
        state: str | None,
        others: Others = None,
    ) -> None:
        self.is_unsure = False  # the status was tested in a way that is not understood
        self._column, self._change, self._slots = column, change, slots
        states = [state] if state else column.machine.states  # None: it may be in any
        self._cells = {**(others or {}), column.name: [Value("status", each) for each in states]}
        self._this = ThisRow(column, change, slots, self._cells, self._truth)
        self._is_negated = False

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
            case exp.Paren(this=exp.Predicate() | exp.Connector() | exp.Not()):
                return [Value("given", each) for each in self._truth(node.this)]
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
        if isinstance(node, _ARITHMETIC):
            operands = {each.kind for each in self._all([node.this, node.expression])}
            if operands <= {"given", "replaced"}:
                return [Value("replaced" if "replaced" in operands else "given")]
        if isinstance(node, TRANSPARENT):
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
        if isinstance(node, (exp.EQ, exp.NEQ, *ORDERS)) and self._has_null(node):
            return NULL
        match node:
            case exp.Paren() | exp.Escape():
                return self._truth(node.this)
            case exp.And():
                return reduce(conjunction, map(self._truth, node.flatten()))
            case exp.Or():
                return reduce(disjunction, map(self._truth, node.flatten()))
            case exp.Exists():
                return self._this.is_found_by(node.this)
            case exp.In():
                query = node.args.get("query") or node.args.get("unnest") or node.args.get("field")
                return self._is_in(node.this, [query] if query else node.expressions)
            case exp.NEQ(expression=exp.Any()):  # it differs from one unless it equals them all
                return self._is_in(node.this, [node.expression], of_all=True)
            case exp.EQ() | exp.NEQ():
                return self._is_in(node.this, [node.expression])
            case exp.Is() | exp.NullSafeEQ() | exp.NullSafeNEQ():
                return Truth().union(*(self._is(a, b) for a, b in self._pairs(node)))
            case exp.Like() | exp.ILike():
                pairs = self._pairs(node)
                self.is_unsure |= any(a.kind == "status" and b.atom == "" for a, b in pairs)
                return Truth().union(*(likeness(self._column, a, b) for a, b in pairs))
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

    def _is_in(self, left: exp.Expr, items: list[exp.Expr], *, of_all: bool = False) -> Truth:
        if len(items) == 1:
            for a, b in ((left, items[0]), (items[0], left)):
                if (joined := self._this.compares_key(a.unnest(), b)) is not None:
                    return joined
        elements = self._all(items)
        # A list holds all of its values at once; a CASE comes to one of them.
        is_list = not any(item.find(exp.Case, exp.Coalesce, exp.Column) for item in items)
        combined, start = (conjunction, TRUE) if of_all else (disjunction, FALSE)
        found = Truth()
        for value in self.values(left):
            each = [equality(self._column, value, e, is_negated=self._is_negated) for e in elements]
            found |= reduce(combined, each, start) if is_list else Truth().union(*each)
            self.is_unsure |= value.kind == "status" and is_list and UNKNOWN in elements
        return found

    def _has_null(self, node: exp.Expr) -> bool:
        """Whether an operand is a column that is NULL, or is computed from one."""
        for each in node.iter_expressions():
            if isinstance(each, exp.Column) and {v.atom for v in self._cell(each)} == {None}:
                return True
            is_strict = isinstance(each, (exp.Func, exp.Paren, *_ARITHMETIC))
            if is_strict and not isinstance(each, _LENIENT) and self._has_null(each):
                return True
        return False

    def _is(self, a: Value, b: Value) -> Truth:
        if "unknown" in (a.kind, b.kind) or (a.kind == "part" and b.atom is None):
            return EITHER
        if a.atom is None or b.atom is None:
            return Truth({a.atom is b.atom})
        return equality(self._column, a, b, is_negated=self._is_negated)

    def _selected(self, select: exp.Expr) -> list[Value]:
        if not isinstance(select, exp.Select):
            return self.values(select)
        if not any(each.name for each in select.find_all(exp.Table)):  # unnest, json_each, VALUES
            return self._given(select) or [UNKNOWN]
        if self._this.is_found_by(select) == TRUE:
            shown = select.expressions[0].unalias()
            if isinstance(shown, exp.Column) and shown.name.lower() in self._cells:
                return self._cells[shown.name.lower()]
        return [UNKNOWN]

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
        if table in self._this.names:
            # SQLite and MySQL take "DONE" for a string.
            is_word = not table and node.this.args.get("quoted") and name not in self._cells
            if is_word and node.name.isupper() and self._column.state(node.name):
                return [Value("given", node.name)]
            return self._cells.get(name, [UNKNOWN])
        if own := self._this.column_behind(node):
            return self._cells.get(own, [UNKNOWN])
        if listed := listed_as(node, self._change.node.root()):
            return self._all(listed)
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
            for slot in (slot_at(self._slots, number) for number in slots_in(node))
            for atom in slot.atoms
        ]
