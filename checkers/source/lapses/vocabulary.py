"""What names and messages say of the intent of the code round a write."""

import re

from ..names.words import word_set, words
from ..reading.tree import Node
from ..writes.subject import Subject

MOST_TESTS = 12  # that are looked at on the way back from a constant

FAILING = re.compile(
    "(?i)fail|error|(?<![a-z])err|reject|crash|dead|cancel|abort|kill|revoke|expire|timed?_?out"
)
STATUS = word_set("status state phase")
# What is asked in order to learn how the work went.
JUDGEMENT = word_set(
    "assessment evaluate evaluation grade grader judge judgement judgment outcome review "
    "score verdict verification verify"
)
APPROVAL = word_set(
    "accepted approved good ok pass passed succeeded success successful valid verified"
)
EXIT_CODE = word_set("exit exitcode rc returncode")

_LOGS = word_set("critical debug error exception inc incr increment info log print warn warning")


def words_in(*nodes: Node) -> set[str]:
    return {word for node in nodes for part in node.walk() for word in words(part.text)}


def does_nothing(statement: Node) -> bool:
    """Whether it only logs, counts, or words a message."""
    if statement.kind == "assign":
        return statement.kids[0].text in ("message", "msg", "text")
    call = statement.kids[0] if statement.kind == "expr" else statement
    is_log = call.kind == "call" and not _LOGS.isdisjoint(words(call.label)[:1])
    return is_log or call.kind == "pass"


def names_a_failure(subject: Subject, code: Node) -> bool:
    failed = (each for each in subject.states.by_name.values() if FAILING.search(each.name))
    spellings = {word for each in failed for word in (each.name, str(each.value))}
    named = (node for word in spellings for node in code.named(word, "attr", "name", "str"))
    return any(map(subject.state_of, named))


def is_same(one: Node, other: Node) -> bool:
    """Whether two expressions are written alike."""
    return [n.text for n in one.walk()] == [n.text for n in other.walk()]


def with_neighbours(node: Node) -> list[Node]:
    """A statement, with the one before and the one after it. An expression stands alone."""
    at = node.parent.kids.index(node)
    return node.parent.kids[max(at - 1, 0) : at + 2] if node.parent.kind == "block" else [node]
