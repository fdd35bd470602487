"""`fallback-done`: the done state, or a value that decides for it, stands in for an answer."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from ..names.scopes import leaves
from ..reading.tree import Node
from ..writes.follow import Followed, Follower
from ..writes.guards import Condition, conditions, parts_of
from ..writes.subject import Subject
from ..writes.worklist import SourceWrite
from .causes import MISSING, cause_of
from .handlers import next_to_set
from .stand_ins import stand_ins
from .vocabulary import (
    APPROVAL,
    EXIT_CODE,
    JUDGEMENT,
    MOST_TESTS,
    names_a_failure,
    with_neighbours,
    words_in,
)


class Fallback(NamedTuple):
    constant: Node
    cause: str
    write: SourceWrite


def fallbacks(subject: Subject, followed: Followed) -> Iterator[Fallback]:
    seen: set[Node] = set()
    follower = Follower(subject)
    for start in sorted(followed.starts, key=lambda node: (node.module.path, node.index)):
        if start.parent.kind == "compare":
            continue
        cause = cause_of(subject, start)
        found = [(start, cause)] if cause else list(_deciding(subject, start))
        write = found and follower.write_from(start, followed.starts[start])
        for constant, cause in found:
            if write and constant not in seen:
                seen.add(constant)
                yield Fallback(constant, cause, write)


def _deciding(subject: Subject, start: Node) -> Iterator[tuple[Node, str]]:
    """The stand-ins that make a test come out for the done state, as far back as the verdict."""
    tests = list(islice(conditions(start), MOST_TESTS))
    if (later := next_to_set(start)) and later.kind == "if" and not later.kids[2].kids:
        tests.insert(0, Condition(later.kids[0], False))  # it stands unless that replaces it
    for condition in tests:
        choice = condition.test.parent
        for term, outcome in parts_of(condition):
            for value, constant, cause in stand_ins(subject, term):
                said = words_in(term, constant.parent)
                # No errors are listed where there are none, but a lost exit code is not 0.
                is_empty = constant.text in ("", "0", "False", "None") and not said & EXIT_CODE
                # Further out, a default is that of an option.
                is_usual = cause == MISSING and (is_empty or condition is not tests[0])
                if bool(value) == outcome and not is_usual and _goes_on_to(constant, start):
                    is_judged = said & (APPROVAL | JUDGEMENT | EXIT_CODE)
                    near = with_neighbours(choice)
                    if is_judged or any(names_a_failure(subject, each) for each in near):
                        yield constant, cause
        if choice.holds(start) and names_a_failure(subject, choice):
            return


def _goes_on_to(constant: Node, start: Node) -> bool:
    blocks = (each for each in constant.ancestors() if each.kind == "block")
    return not any(leaves(each) and not each.holds(start) for each in blocks)
