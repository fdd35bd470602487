"""The recorded writes that the source made on one machine's column."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from sqlglot import exp

from .changes import RowChange, changes_in
from .records import Frame, Later, Write
from .rows import SupposedRow
from .statements import SLOT, columns_in, conjuncts, locked_by, pins, slot_number, slots_in
from .values import Column, Others, Value

_AS_IT_WAS = frozenset({"as it was"})


@dataclass(eq=False)
class StatusWrite:
    column: Column
    record: Write
    change: RowChange
    frame: Frame  # where it stands
    later: set[Later]

    def on(self, state: str | None, others: Others = None) -> SupposedRow:
        return SupposedRow(self.column, self.change, self.record.slots, state, others)

    @property
    def is_update(self) -> bool:
        return self.change.value_of(self.column.name) is not None

    @property
    def writes_back(self) -> bool:
        """It is a save() of a status that the program did not change."""
        return self.column.name in self.record.unchanged

    @cached_property
    def values(self) -> list[Value]:
        """All that it may store, in a row that exists or in a new one."""
        inserted = self.change.inserted or {}
        node = inserted.get(self.column.name, inserted.get("*"))
        if isinstance(node, exp.Column):
            node = self.change.node.expression
        return [*self.on(None).assigned_values(), *(self.on(None).stored(node) if node else ())]

    @cached_property
    def states(self) -> set[str]:
        return set(filter(None, (self.column.state(each.atom) for each in self.values)))

    def stores(self, state: str) -> bool:
        """Whether some row that was not in this state may be in it afterwards."""
        if self.change.inserted is not None:
            return state in self.states
        before = (each for each in self.column.machine.states if each != state)
        written = (value for each in before for value in self.on(each).new_values())
        return any(self.column.state(value.atom) == state for value in written)

    @cached_property
    def leaves(self) -> dict[str, list[Value]]:
        """The other columns of a row that it has written, as far as it changes them."""
        machine, slots = self.column.machine, self.record.slots
        live = (state for state in machine.states if state not in machine.ends())
        state = next((each for each in live if self.on(each).new_values()), None)
        tested = pins(self.change.condition, self.change.table)
        left = dict(self._required())
        if self.record.dialect == "postgres":  # which versions each row itself
            left["xmin"] = [Value("replaced")]
        for name, node in self.change.assigned.items():
            was = Value("given", "", slots[tested[name]].digests if name in tested else _AS_IT_WAS)
            values = self.on(state, {name: [was]}).values(node)
            may_stay = any(each.digests and each.digests == was.digests for each in values)
            left.pop(name, None)
            if may_stay and isinstance(node, exp.Coalesce) and node.this.name.lower() == name:
                left[name] = [Value("given")]  # as it was, or else filled in: not NULL either way
            elif not may_stay and name not in self.record.unchanged:
                left[name] = [each._replace(kind="replaced") for each in values]
        return left

    @cached_property
    def raises(self) -> set[str]:
        """The counters that it steps, by `n = n + 1` or from a number that the program read."""
        tested = pins(self.change.condition, self.change.table)

        def is_step(name: str, node: exp.Expr) -> bool:
            if (slot := slot_number(node)) is None:
                return isinstance(node.unnest(), exp.Add) and name in columns_in(node)
            is_counter = name in tested or "version" in name
            return is_counter and not self.record.slots[slot].is_inline

        steps = {name for name, node in self.change.assigned.items() if is_step(name, node)}
        return steps - {self.column.name}

    def _required(self) -> Iterator[tuple[str, list[Value]]]:
        """A cancel of only those jobs that have no owner leaves a row that has none."""
        for test in conjuncts(self.change.condition):
            is_null = isinstance(test, exp.Is) and isinstance(test.expression, exp.Null)
            if is_null and isinstance(test.this, exp.Column) and not test.args.get("negate"):
                yield test.this.name.lower(), [Value("given", None)]

    @cached_property
    def transaction(self) -> tuple[list[RowChange], set[str]]:
        """What its transaction changes, and all the tables that it changes or locks."""
        dialect = self.record.dialect
        statements = [(each.text, each.locks) for each in self.record.before]
        statements += [(each.text, each.locks) for each in self.later]
        statements.append((self.record.text, ()))
        changes = [change for text, _ in statements for change in changes_in(text, dialect)]
        locked = {name for text, locks in statements for name in locked_by(text, dialect, locks)}
        return changes, locked | {change.name for change in changes}

    @cached_property
    def statement(self) -> str:
        """With its states, and a question mark for every other value."""
        shown = self.status_slots

        def spelt(number: int) -> str:
            atoms = self.record.slots[number].atoms if number in shown else ()
            if not (states := sorted({str(a) for a in atoms if self.column.state(a)})):
                return "?"
            return ", ".join(each if each.lstrip("-").isdigit() else f"'{each}'" for each in states)

        return SLOT.sub(lambda found: spelt(int(found[1])), self.record.text)

    @cached_property
    def status_slots(self) -> set[int]:
        return set(self._status_slots())

    def _status_slots(self) -> Iterator[int]:
        name, change = self.column.name, self.change
        for node in (change.assigned.get(name), (change.inserted or {}).get(name)):
            tests = node.find_all(exp.Predicate) if node else ()
            in_tests = {slot for test in tests for slot in slots_in(test)}
            yield from set(slots_in(node) if node else ()) - in_tests
        for column in change.node.root().find_all(exp.Column):
            test = column.find_ancestor(exp.Predicate)
            is_assignment = test and isinstance(test.parent, exp.Update | exp.OnConflict)
            if test and column.name.lower() == name and not is_assignment:
                yield from slots_in(test)
