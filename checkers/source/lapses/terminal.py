"""Finds the `if`s that ask whether a record has reached a terminal state."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ....machine.model import Machine
from ..names.scopes import returned, value_of
from ..names.words import word_set, words
from ..reading.tree import Module, Node
from ..writes.guards import DIFFERENT, SAME, Condition, constants, parts_of
from ..writes.subject import Subject
from .vocabulary import FAILING, STATUS, words_in

# Only a file with the outline of an idle guard is parsed.
_ABOUT = rb"(?i:stat(?:us|e)|phase|terminal|final|finished|ended|done|complete)"
_LOGGING = re.compile(
    rb"if (?=[^:]{0,400}:(?:\s*+#.*+)*+\s*+(?:pass\b|[\w.]*(?i:log|warn|print)))[^:]*" + _ABOUT
)
_FLAG = re.compile(rb"(?:if|and) (?:not )?(?:\w+\.)?(\w++)(?=:| and )")
_NEAR_FLAG = re.compile(_ABOUT + rb"(?s:.){0,600}?\n\s*(?:raise|return|continue)\b")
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
        self.subject, self.names, self.machine = subject, subject.names, machine
        self.terminal = machine.ends() or {machine.done, *filter(FAILING.search, machine.states)}

    def __iter__(self) -> Iterator[TerminalTest]:
        for module in self._modules():
            for guard in (node for node in module.nodes if node.kind == "if"):
                for status in self._tested(Condition(guard.kids[0], True)):
                    record = self._record(status)
                    if words_in(status).isdisjoint(_NEW) and (record or self._is_current(status)):
                        yield TerminalTest(guard, status, record)
                        break

    def _modules(self) -> Iterator[Module]:
        """Those that name the states, or a constant or predicate that stands beside them."""
        states, project = self.subject.states, self.names.project
        if states.enum:
            near = states.enum.module.by_text
            clues = {states.symbol.text if states.symbol else "", "is_terminal"}
            clues |= {w for w in near if _PREDICATE.search(w.lower()) and "_" in w}
        else:
            clues = {*self.terminal, *(str(each.value) for each in states.by_name.values())}
        files = {file for clue in clues if clue.isidentifier() for file in project.holders(clue)}
        for file in sorted(files, key=lambda each: each.path):
            if _has_outline(project.data(file)) and (module := project.load(file)):
                yield module

    def _tested(self, condition: Condition) -> Iterator[Node]:
        """The statuses whose being terminal favours a condition."""
        for term, outcome in parts_of(condition):
            reference = term.kids[0] if term.kind == "call" else term
            if term.kind == "compare" and term.text in (*SAME, *DIFFERENT):
                is_favoured = outcome == (term.text in SAME)
                is_status = not words_in(term.kids[0]).isdisjoint(STATUS | _CURRENT)
                if is_favoured and is_status and self._are_terminal(term.kids[1]):
                    yield term.kids[0]
            elif term.kind == "call" and term.label in ("any", "all"):
                for each in term.kids[-1].kids:
                    yield from self._tested(Condition(each, outcome))
            elif _PREDICATE.search(term.label) and self._is_predicate(reference):
                given = term.kids[1:] if term.kind == "call" else []
                yield from (given or reference.kids)[:1] if outcome else ()
            elif (value := self._only_value(term)) and value.kind != "name":
                yield from self._tested(Condition(value, outcome))

    def _are_terminal(self, node: Node) -> bool:
        subject, items = self.subject, constants(self.subject, node)
        if subject.states.enum and not subject.column and any(e.kind == "str" for e in items):
            return False  # any other machine may have the same words
        states = map(subject.state_of, items)
        return all(each and self.machine.state(each.name) in self.terminal for each in states)

    def _is_predicate(self, reference: Node) -> bool:
        """As `is_terminal` is, if it returns such a test."""
        found, enum = self.names.resolve(reference), self.subject.states.enum
        if enum and not found:
            found = self.names.member(enum, reference.text)
        functions = (each for each in found if isinstance(each, Node) and each.kind == "def")
        return any(
            test.kind == "compare" and test.text in SAME and self._are_terminal(test.kids[1])
            for function in functions
            for test in returned(function)
        )

    def _record(self, status: Node) -> Node | None:
        """The `job` of `job.status`, `job["status"]`, `Status(job.status)` or `is_over(job)`."""
        if status.kind == "name" and words_in(status).isdisjoint(STATUS | _CURRENT):
            return status
        if value := self._only_value(status):
            return None if value.kind == "name" else self._record(value)
        if status.kind == "call" and self.subject.is_states(status.kids[0]):
            return self._record(status.kids[-1])
        if status.kind == "attr" and status.text in ("name", "value"):
            return self._record(status.kids[0])
        if status.kind == "call" and status.label == "get":
            status = status.kids[0]
        return status.kids[0] if status.kind in ("attr", "sub") else None

    def _is_current(self, status: Node) -> bool:
        value = self._only_value(status) or status
        is_fetched = value.kind == "call" and not _FETCHES.isdisjoint(words(value.label))
        return is_fetched or not words_in(status).isdisjoint(_CURRENT)

    def _only_value(self, node: Node) -> Node | None:
        """Of a variable that is given one value, earlier in the code."""
        bindings = self.names.scopes.reaching(node, node.text) if node.kind == "name" else []
        value = value_of(bindings[0]) if len(bindings) == 1 else None
        return value if value and value.index < node.index else None


def _has_outline(data: bytes) -> bool:
    """Whether an `if` on a status logs, or a flag that may be a constant stands near one."""
    if _LOGGING.search(data):
        return True
    return any(
        (flag[1].isupper() or re.search(rb"%s(?::[^=\n]*)? ?= ?(?:False|True)" % flag[1], data))
        for flag in _FLAG.finditer(data)
        if _NEAR_FLAG.search(data, data.rfind(b"\n", 0, flag.start()), flag.end() + 900)
    )
