"""States on their way to and from storage: tables and branches that swap each for a code."""

from itertools import islice

from ....machine.model import folded
from ..names.words import word_set, words
from ..reading.tree import DISPLAYS, Node
from .guards import branch_of, constants
from .subject import Subject
from .vocabulary import is_for_people, is_status, nouns

_FEWEST_DECODED = 3  # a choice between two states may as well be a verdict
_LOADING = word_set("decode deserialize from load parse")
_STORED = word_set("code db proto sql stored wire")
_READ_ONLY = ("MappingProxyType", "frozendict")


def encodes(subject: Subject, table: Node) -> bool:
    """Whether looking the done state up in a table gives its code."""
    if any(is_for_people(each.text) for each in (table, table.inside("def") or table)):
        return False
    table = _written_out(subject, table)
    if table.kind == "dict":
        rows = _rows(subject, table)
        return any(_is_done(subject, key) and _is_code(subject, code) for key, code in rows)
    # It is computed, as by numbering the states or by turning a table of codes round.
    if (table.kind, table.text) == ("comp", "dict"):
        return table.kids[0].kids[1].kind in ("name", "binop", "call")
    return table.is_call_of("dict")


def code_chosen_by(subject: Subject, test: Node, compared: Node) -> Node | None:
    """The `20` of `if state is DONE: return 20`, or of such a `case`."""
    function, value = test.inside("def"), _only_value(test)
    is_code = value and _is_done(subject, compared) and _is_code(subject, value)
    return value if is_code and function and not is_for_people(function.text) else None


def is_loaded(subject: Subject, table: Node, key: Node) -> bool:
    """Whether a lookup only turns a stored code into its state, so that it chooses none."""
    is_chosen = key.kind in ("num", "str", "binop", "unary") or key.label.isupper()
    rows = [] if is_chosen else _rows(subject, _written_out(subject, table))
    return _is_total(subject, rows) and _is_stored(subject, key, rows)


def is_decoded(subject: Subject, mention: Node) -> bool:
    """As `is_loaded`, for the branches of a function that give each state for one code."""
    branch, function = mention.inside("if", "case"), mention.inside("def")
    if not branch or not function or _only_value(branch.kids[0]) is not mention:
        return False
    tests = (each.kids[0] for each in function.of_kind(branch.kind))
    branches = (
        (test.kids[-1], state)
        for test in tests
        if test.text in ("Eq", "MatchValue") and (state := _only_value(test))
        if subject.state_of(state)
    )
    rows = list(islice(branches, len(subject.states.by_name) + 1))
    key = branch.parent.kids[0] if branch.kind == "case" else branch.kids[0]
    return _is_total(subject, rows) and _is_stored(subject, key, rows)


def _is_total(subject: Subject, rows: list[tuple[Node, Node]]) -> bool:
    """Whether codes lead to all the states, and each to its own."""
    rows = [(code, state) for code, state in rows if state.text != "None"]  # "unspecified"
    if len(rows) != len(subject.states.by_name):
        return False
    is_step = any(code.kind != "str" and subject.state_of(code) for code, _ in rows)
    is_verdict = any(code.text in ("True", "False") for code, _ in rows)
    states = {subject.state_of(state) for _, state in rows} - {None}
    return len(states) == len(rows) and not is_step and not is_verdict


def _is_stored(subject: Subject, key: Node, rows: list[tuple[Node, Node]]) -> bool:
    """By the names round it, or by codes that no judge would give: numbers, letters, the states."""
    names = tuple(map(folded, subject.states.by_name))
    codes = (_written_out(subject, code) for code, _ in rows if "UNSPECIFIED" not in code.text)
    are_plain = len(rows) >= _FEWEST_DECODED and all(
        e.kind == "num" or len(e.text) == 1 or folded(e.text).endswith(names) for e in codes
    )
    is_loader = not _LOADING.isdisjoint(words((key.inside("def") or key).text))
    return are_plain or is_loader or any(is_status(node.text) for node in key.walk())


def _is_code(subject: Subject, value: Node) -> bool:
    """A number, a word that is not another state, or a member of an enum such as `DbStatus`."""
    value = _written_out(subject, value)
    if value.kind == "attr" and value.text.isupper():
        return not _STORED.isdisjoint(nouns(value.kids[0].label))
    is_word = value.kind == "str" and value.text.replace("-", "").replace("_", "").isalnum()
    return value.kind == "num" or (is_word and subject.state_of(value) in (None, subject.done))


def _is_done(subject: Subject, node: Node) -> bool:
    return [subject.state_of(each) for each in constants(subject, node)] == [subject.done]


def _rows(subject: Subject, table: Node) -> list[tuple[Node, Node]]:
    """Keys and values. A sequence has no key written, and stands for each itself."""
    if table.kind in DISPLAYS:
        return [(table, each) for each in table.kids]
    source = table.kids[1].kids[1] if table.kind == "comp" else table
    if source.is_call_of("items") and source.kids[0].kids:
        turned = _written_out(subject, source.kids[0].kids[0])  # as in `{v: k for k, v in ...}`
        return [(each.kids[1], each.kids[0]) for each in turned.kids if each.kind == "pair"]
    return [(each.kids[0], each.kids[1]) for each in table.kids if each.kind == "pair"]


def _only_value(test: Node) -> Node | None:
    """What a test's branch amounts to, if it does nothing but return or assign it."""
    branch = branch_of(test)
    if branch is None or branch.kind != "block":
        return branch
    is_plain = len(branch.kids) == 1 and branch.kids[0].kind in ("return", "assign")
    return branch.kids[0].kids[-1] if is_plain else None


def _written_out(subject: Subject, node: Node) -> Node:
    """Through constants and read-only wrappers."""
    for _ in range(5):
        if node.is_call_of(*_READ_ONLY):
            node = node.kids[-1]
        node = subject.value_behind(node) or node
    return node
