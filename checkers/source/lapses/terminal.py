"""Finds the `if`s that ask whether a record has reached a terminal state."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ....machine.model import Machine
from ..names.scopes import returned, value_of
from ..names.targets import nodes_among
from ..names.words import word_set, words
from ..reading.tree import Node
from ..writes.guards import DIFFERENT, SAME, Condition, constants, parts_of
from ..writes.subject import Subject
from .outlines import outlined_lines
from .vocabulary import FAILING, STATUS, words_in

_ENDED = re.compile(r"(?i)^(?:is|has)_(?:terminal|final|finished|ended|done)|_stat(?:us)?es$")
_PREDICATE = re.compile("terminal|final|finished|ended|done|complete|closed")
_NEW = word_set("desired new next requested target to update")
_CURRENT = word_set("cur current existing old prev previous")
_FETCHES = word_set("fetch get load read")


class TerminalTest(NamedTuple):
    guard: Node
    status: Node  # what it tests
    record: Node | None  # whose status that is, if the code shows it


class TerminalTests:
    def __init__(self, subject: Subject, machine: Machine) -> None:
        self.subject, self.names = subject, subject.names
        ends = machine.ends() or {machine.done, *filter(FAILING.search, machine.states)}
        self.terminal = {name for name in subject.states.by_name if machine.state(name) in ends}

    def asked_by(self, guard: Node, outcome: bool) -> TerminalTest | None:
        statuses = self._tested(Condition(guard.kids[0], outcome))
        status = next(filter(self._is_current, statuses), None)
        return TerminalTest(guard, status, self._record(status)) if status else None

    def candidates(self) -> Iterator[Node]:
        """In files that name the states, or a constant or predicate that stands beside them."""
        states, project = self.subject.states, self.names.project
        if states.enum:
            clues = set(filter(_ENDED.search, states.enum.module.by_text))
            clues.add(states.symbol.text if states.symbol else "")
        else:
            clues = {*self.terminal, *(str(each.value) for each in states.by_name.values())}
        files = {file for clue in clues if clue.isidentifier() for file in project.holders(clue)}
        for file in sorted(files, key=lambda each: each.path):
            lines = {line for each in outlined_lines(project.data(file)) for line in each}
            if lines and (module := project.load(file)):
                yield from (n for n in module.nodes if n.kind == "if" and n.line in lines)

    def _tested(self, condition: Condition) -> Iterator[Node]:
        """The statuses whose being terminal favours a condition."""
        for term, outcome in parts_of(condition):
            reference, *given = term.kids if term.kind == "call" else [term]
            if term.kind == "compare":
                is_status = not words_in(term.kids[0]).isdisjoint(STATUS | _CURRENT)
                if is_status and self._means_terminal(Condition(term, outcome)):
                    yield term.kids[0]
            elif term.label in ("any", "all") and given:
                for each in given[0].kids:
                    yield from self._tested(Condition(each, outcome))
            elif any(self._means_terminal(Condition(e, outcome)) for e in self._returns(reference)):
                yield from (given or reference.kids)[:1]
            elif (value := self._only_value(term)) and value.kind != "name":
                yield from self._tested(Condition(value, outcome))

    def _means_terminal(self, condition: Condition) -> bool:
        """Whether only terminal states give a comparison this outcome."""
        subject, (test, outcome) = self.subject, condition
        if test.kind != "compare" or test.text not in (*SAME, *DIFFERENT):
            return False
        items = constants(subject, test.kids[1])
        if subject.states.enum and not subject.column and any(e.kind == "str" for e in items):
            return False  # any other machine may have the same words
        named = {each.name if each else "" for each in map(subject.state_of, items)}
        meant = named if outcome == (test.text in SAME) else set(subject.states.by_name) - named
        return "" not in named and meant <= self.terminal

    def _returns(self, reference: Node) -> list[Node]:
        """Of a predicate such as `is_terminal`."""
        enum, label = self.subject.states.enum, reference.label
        found = self.names.resolve(reference) if _PREDICATE.search(label) else []
        if enum and not found and reference.kind == "attr":
            found = self.names.member(enum, label)
        return [value for function in nodes_among(found, "def") for value in returned(function)]

    def _record(self, status: Node) -> Node | None:
        """The `job` of `job.status`, `job["status"]`, `Status(job.status)` or `is_over(job)`."""
        if status.kind == "name" and words_in(status).isdisjoint(STATUS | _CURRENT):
            return status
        if value := self._only_value(status):
            return None if value.kind == "name" else self._record(value)
        if status.kind == "call" and self.subject.is_states(status.kids[0]):
            return self._record(status.kids[-1])
        if status.is_spelling:
            return self._record(status.kids[0])
        if status.is_call_of("get"):
            status = status.kids[0]
        return status.kids[0] if status.kind in ("attr", "sub") else None

    def _is_current(self, status: Node) -> bool:
        """Whether it is what is stored, and not what is about to be."""
        said, value = words_in(status), self._only_value(status) or status
        is_fetched = value.kind == "call" and not _FETCHES.isdisjoint(words(value.label))
        return not said & _NEW and bool(is_fetched or said & _CURRENT or self._record(status))

    def _only_value(self, node: Node) -> Node | None:
        """Of a variable that is given one value, earlier in the code."""
        bindings = self.names.scopes.reaching(node)
        value = value_of(bindings[0]) if len(bindings) == 1 else None
        return value if value and value.index < node.index else None
