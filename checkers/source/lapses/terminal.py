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

_ABOUT = re.compile(rb"(?i)stat(?:us|e)|phase|terminal|final|finished|ended|done|complete")
_IF = re.compile(
    rb"\n([ \t]++)(?:el)?if (?=([^:]{0,400}+):((?:.*+\n(?=\1[ \t]|\1else|\s*?\n)){0,20}+.*))"
)
_LOGS = re.compile(rb"(?i)\n\s*(?:pass\b|[\w.]*(?:log|warn|print))")
_EXITS = re.compile(rb"\b(?:raise|return|continue)\b")
_FLAG = re.compile(rb"(?:^|\bif |\band )(?:not )?(?:\w+\.)?(\w++)(?=:|$| and )")
_PREDICATE = re.compile("terminal|final|finished|ended|done|complete|closed")
_NEW = word_set("desired new next requested target to update")
_CURRENT = word_set("cur current existing old prev previous")
_FETCHES = word_set("fetch get load read")


class TerminalTest(NamedTuple):
    guard: Node
    branch: Node  # which runs if the state is terminal
    status: Node  # what it tests
    record: Node | None  # whose status that is, if the code shows it
    terminal: set[str]


class TerminalTests:
    def __init__(self, subject: Subject, machine: Machine) -> None:
        self.subject, self.names = subject, subject.names
        ends = machine.ends() or {machine.done, *filter(FAILING.search, machine.states)}
        self.terminal = {name for name in subject.states.by_name if machine.state(name) in ends}

    def __iter__(self) -> Iterator[TerminalTest]:
        guards = (node for each in self._modules() for node in each.nodes if node.kind == "if")
        for guard in guards:
            test, then, otherwise = guard.kids
            for branch, outcome in ((then, True), (otherwise, False)):
                statuses = self._tested(Condition(test, outcome)) if branch.kids else ()
                if status := next(filter(self._is_current, statuses), None):
                    yield TerminalTest(guard, branch, status, self._record(status), self.terminal)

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
            # Only a file with the outline of an idle guard is worth parsing.
            if _has_outline(project.data(file)) and (module := project.load(file)):
                yield module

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
        functions = (each for each in found if isinstance(each, Node) and each.kind == "def")
        return [value for function in functions for value in returned(function)]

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
        """Whether it is what is stored, and not what is about to be."""
        said, value = words_in(status), self._only_value(status) or status
        is_fetched = value.kind == "call" and not _FETCHES.isdisjoint(words(value.label))
        return not said & _NEW and bool(is_fetched or said & _CURRENT or self._record(status))

    def _only_value(self, node: Node) -> Node | None:
        """Of a variable that is given one value, earlier in the code."""
        bindings = self.names.scopes.reaching(node, node.text) if node.kind == "name" else []
        value = value_of(bindings[0]) if len(bindings) == 1 else None
        return value if value and value.index < node.index else None


def _has_outline(data: bytes) -> bool:
    """Whether an `if` on a status only logs, or has an exit and a flag with a constant value."""
    for _, test, body in _IF.findall(data):
        if not _EXITS.search(body):
            if _ABOUT.search(test) and _LOGS.search(body):
                return True
        elif _ABOUT.search(test + body):
            for flag in (*_FLAG.findall(test), *_FLAG.findall(body)):
                default = rb"%s(?::[^=\n]*)? ?= ?(?:False|True|None)" % flag
                if flag.isupper() or re.search(default, data):
                    return True
    return False
