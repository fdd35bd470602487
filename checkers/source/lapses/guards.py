"""`idle-guard`: a test for a terminal state that does not stop the write after it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..names.scopes import is_target, leaves
from ..reading.tree import FUNCTIONS, Node
from ..writes.guards import Condition, conditions, parts_of
from ..writes.subject import Subject
from ..writes.vocabulary import is_criterion, keeps_a_code, sounds_like_read, sounds_like_write
from .flags import is_always
from .terminal import TerminalTest, TerminalTests
from .vocabulary import STATUS, does_nothing, is_same, words_in

_ALARM = re.compile("(?i)warn|error|critical|already|cannot|can't|ignor|illegal|invalid|refus")
_INTENT = re.compile(r"(?i)\bre-?(?:tr[yi]|start|open|sum|queu|run|set|activat)|\bforc|overrid")
_SETS = re.compile(r"(?is)\bset\b.*\bstat(?:us|e) *=")
_EXPECTS = re.compile(r"(?is)\bwhere\b.*\bstat(?:us|e)\b")
_EXITS = ("raise", "return", "continue")
_FILTERS = ("exclude", "filter", "filter_by", "where")


class IdleGuard(NamedTuple):
    flag: Node | None  # None: it only logs
    write: Node


def idle_guard_at(tests: TerminalTests, guard: Node) -> IdleGuard | None:
    """What needs other files to be read is asked last."""
    references, (_, then, otherwise) = tests.subject.references, guard.kids
    for branch, other in ((then, otherwise), (otherwise, then)):
        statements = list(_in_all_branches(branch))
        effective = [each for each in statements if not does_nothing(each)]
        if effective and not any(each.kind in _EXITS for each in effective):
            continue
        if all(each.kind == "pass" for each in statements) and (other.kids or not statements):
            continue  # it only makes way for the other branch
        switches = [list(_switches(each)) for each in effective]
        test = tests.asked_by(guard, branch is then) if all(switches) else None
        if not (write := test and _write_after(tests.subject, test)):
            continue
        flags = [
            next((f for f, off in each if is_always(references, f, off)), None) for each in switches
        ]
        if all(flags) if effective else not _is_meant(tests, statements, write):
            return IdleGuard(next(iter(flags), None), write)
    return None


def _is_meant(tests: TerminalTests, logs: list[Node], write: Node) -> bool:
    """By what it logs. A plain note before a named live state is how work is started again."""
    said = " ".join(node.text for each in logs for node in each.walk())
    written = filter(None, map(tests.subject.state_of, (write.inside("assign") or write).walk()))
    is_restart = any(state.name not in tests.terminal for state in written)
    return bool(_INTENT.search(said)) or (is_restart and not _ALARM.search(said))


def _in_all_branches(block: Node) -> Iterator[Node]:
    for statement in block.kids:
        if statement.kind == "if":
            yield from (*_in_all_branches(statement.kids[1]), *_in_all_branches(statement.kids[2]))
        else:
            yield statement


def _switches(statement: Node) -> Iterator[Condition]:
    """The flags that are each enough to skip a statement, with the value that does."""
    for test, outcome in (e for e in conditions(statement) if e.test.parent.holds(statement)):
        for term, skips in parts_of(Condition(test, not outcome), decisive=True):
            is_own = term.kind == "attr" and (term.text.isupper() or term.kids[0].text == "self")
            if term.kind == "name" or is_own:
                yield Condition(term, skips)


def _write_after(subject: Subject, test: TerminalTest) -> Node | None:
    """The next write of the record's status, unless something else guards it."""
    for statement in _following(test.guard):
        for node in statement.walk():
            if _sets_status(subject, node, test):
                later = (e.test for e in conditions(node) if e.test.index > test.guard.index)
                is_guarded = any(is_same(n, test.status) for each in later for n in each.walk())
                return None if is_guarded or _compares_and_sets(statement) else node
    return None


def _following(statement: Node) -> Iterator[Node]:
    """The statements that run after one, to the end of its function or of a turn of its loop."""
    inner = statement
    for outer in statement.ancestors():
        if outer.kind in ("for", "while", *FUNCTIONS):
            return
        if outer.kind == "block":
            yield from outer.kids[outer.kids.index(inner) + 1 :]
            if leaves(outer):
                return
        inner = outer


def _sets_status(subject: Subject, node: Node, test: TerminalTest) -> bool:
    _, status, record = test
    if node.kind in ("attr", "sub") and is_target(node):
        is_own = record is None or is_same(node.kids[0], record)
        return is_own and subject.is_status_field(node.text or node.kids[1].text)
    if node.kind != "call" or sounds_like_read(node.label):
        return False
    given = [each.kids[0] if each.kind == "kw" else each for each in node.kids[1:]]
    is_passed_on = status is not record and any(is_same(each, status) for each in given)
    if is_passed_on or (record and not any(is_same(each, record) for each in node.walk())):
        return False
    if node.label == "setattr" and given[1:]:
        return given[1].kind != "str" or subject.is_status_field(given[1].text)
    keywords = (each.text for each in node.kids if each.kind == "kw")
    return (
        any(_SETS.search(each.text) for each in node.walk())
        or (keeps_a_code(node.label) and bool(given))
        or (sounds_like_write(node.label) and any(map(subject.is_status_field, keywords)))
    )


def _compares_and_sets(statement: Node) -> bool:
    """Whether the write names the status that it expects."""
    return any(
        (node.kind == "kw" and is_criterion(node.text) and STATUS & words_in(node))
        or (node.is_call_of(*_FILTERS) and STATUS & words_in(*node.kids[1:]))
        or _EXPECTS.search(node.text)
        for node in statement.walk()
    )
