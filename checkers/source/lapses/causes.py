"""Whether a constant is only there to stand in for what was unknown, missing or raised."""

from itertools import islice

from ..names.scopes import value_of
from ..names.words import word_set, words
from ..reading.tree import FUNCTIONS, Node
from ..writes.guards import SAME, Condition, conditions, parts_of
from ..writes.subject import Subject
from .handlers import follows_a_swallowed_verdict, is_preset, is_swallowed_by
from .vocabulary import FAILING, JUDGEMENT, MOST_TESTS, STATUS, is_same, with_neighbours, words_in

RAISED = "an exception was raised"
MISSING = "a value was missing"
UNKNOWN = "a value was not recognised"

_DEFAULT_AT = {"get": 2, "getattr": 3, "getenv": 2, "pop": 2, "setdefault": 2}
_OPTIONAL_ARGUMENTS = word_set("args kw kwargs options opts params")
_ANSWERS = JUDGEMENT | STATUS | word_set("answer info reply report response")


def cause_of(subject: Subject, constant: Node) -> str | None:
    while constant.parent.is_spelling:
        constant = constant.parent
    if _is_default(subject, constant):
        return MISSING
    if constant.inside(*FUNCTIONS) is None:
        return None
    condition, clause = next(conditions(constant), None), constant.inside("except", "case", "def")
    if clause and clause.kind != "def" and not (condition and clause.holds(condition.test)):
        if clause.kind == "case":
            return _cause_in_case(subject, clause, constant)
        return RAISED if is_swallowed_by(clause, constant) else None
    if is_preset(constant) or follows_a_swallowed_verdict(subject, constant):
        return RAISED
    if _is_last_resort(constant):
        return UNKNOWN
    for part in parts_of(condition, decisive=True) if condition else ():
        lack = _lack(subject, part, constant)
        if lack and _is_the_answer(subject, lack[0], constant):
            return lack[1]
    return None


def _is_default(subject: Subject, constant: Node) -> bool:
    outer = constant.parent
    if outer.kind == "boolop" and outer.text == "Or":
        return constant is outer.kids[1] and _can_be_missing(subject, outer.kids[0])
    if outer.kind == "lambda":
        return outer.parent.is_call_of("defaultdict")
    at = _DEFAULT_AT.get(outer.label) if outer.kind == "call" else None
    is_default = at is not None and outer.kids[at:] == [constant]
    return is_default and outer.walk()[0].text not in _OPTIONAL_ARGUMENTS


def _can_be_missing(subject: Subject, value: Node) -> bool:
    """No error, an argument left out, and a variable that nothing has set yet are no lack."""
    said = words_in(value)
    if any(map(FAILING.match, said)) or said & {"exc", "exception", "override"}:
        return False
    if value.kind != "name":
        return True
    bindings = subject.names.scopes.reaching(value)
    given = (each.kids[1] if each.kind == "param" else value_of(each) for each in bindings)
    return not all(each and (each.text == "None" or subject.state_of(each)) for each in given)


def _cause_in_case(subject: Subject, case: Node, constant: Node) -> str | None:
    (pattern, guard, _), (matched, *cases) = case.kids, case.parent.kids
    if guard.kind != "empty":
        return None
    if pattern.text == "None":
        return MISSING if _is_the_answer(subject, matched, constant) else None
    others = [each for each in cases if each is not case]
    return UNKNOWN if pattern.text == "_" and _is_also_chosen(others, constant) else None


def _is_last_resort(constant: Node) -> bool:
    """The `else` of tests for known words, where one of those gives the same answer."""
    tests = []
    for test, outcome in islice(conditions(constant), MOST_TESTS):
        if outcome or test.text not in ("Eq", "In") or test.parent.kind != "if":
            break
        tests.append(test)
    branches = [each.parent.kids[1] for each in tests if is_same(each.kids[0], tests[0].kids[0])]
    return len(branches) > 1 and _is_also_chosen(branches, constant)


def _is_also_chosen(branches: list[Node], constant: Node) -> bool:
    alike = (node for each in branches for node in each.walk() if node.text == constant.text)
    return any(is_same(node.parent, constant.parent) for node in alike)


def _lack(subject: Subject, condition: Condition, constant: Node) -> tuple[Node, str] | None:
    """What a test has found to be absent or strange."""
    test, outcome = condition
    if test.kind == "compare":
        (sought, *_, other), is_so = test.kids, outcome == (test.text in SAME)
        if other.text == "None":
            return (sought, MISSING) if is_so else None
        is_key = test.text in ("In", "NotIn") and _is_a_key(subject, test)
        return (sought, UNKNOWN) if is_key and not is_so else None
    if outcome:
        return None
    if test.is_call_of("isinstance"):
        return (test.kids[1], UNKNOWN) if subject.is_states(test.kids[-1]) else None
    if test.is_call_of("hasattr"):
        return test.kids[-1], MISSING
    # Its name is not enough here, as a false `status` may be an exit code.
    return (test, MISSING) if _is_replaced(subject, test, constant) else None


def _is_a_key(subject: Subject, test: Node) -> bool:
    """Whether `key in table` asks for an entry, and not whether it is one of some failures."""
    key, table = test.kids
    lookups = (node.kids for node in (test.inside("def") or test).of_kind("sub"))
    is_looked_up = any(is_same(owner, table) and is_same(at, key) for owner, at in lookups)
    return subject.is_states(table) or is_looked_up


def _is_the_answer(subject: Subject, sought: Node, constant: Node) -> bool:
    bindings = subject.names.scopes.reaching(sought)
    labels = [sought.text, *(value.label for value in map(value_of, bindings) if value)]
    answers = _ANSWERS if sought.kind == "name" else JUDGEMENT | STATUS
    is_named_so = any(word in answers for label in labels for word in words(label)[-1:])
    return _can_be_missing(subject, sought) and (
        is_named_so or _is_replaced(subject, sought, constant)
    )


def _is_replaced(subject: Subject, sought: Node, constant: Node) -> bool:
    """Whether the constant takes the place of what was sought, or of what that would give."""
    outer = constant.parent
    if outer.kind == "assign" and is_same(outer.kids[0], sought):
        return True
    rivals = [outer.kids[0], outer.kids[2]] if outer.kind == "ifexp" else []
    near = with_neighbours(constant.inside("if", "match") or outer)
    for each in (node for statement in near for node in statement.of_kind(outer.kind)):
        if each.kind == "return" or (
            each.kind == "assign" and is_same(each.kids[0], outer.kids[0])
        ):
            rivals.append(each.kids[-1])
    return any(is_same(each, sought) or _comes_of(subject, each, sought) for each in rivals)


def _comes_of(subject: Subject, value: Node, source: Node) -> bool:
    """As `TABLE[source]`, `Status(source)` and `source.status` do."""
    if value.kind == "sub" or (value.kind == "call" and subject.is_states(value.kids[0])):
        return is_same(value.kids[-1], source)
    is_field = value.kind == "attr" and value.text in _ANSWERS
    return is_field and source.kind == "name" and is_same(value.kids[0], source)
