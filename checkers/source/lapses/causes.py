"""Whether a constant is only there to stand in for what was unknown, missing or raised."""

from ..names.scopes import is_target, leaves, value_of
from ..names.words import word_set, words
from ..reading.tree import FUNCTIONS, Node
from ..writes.guards import Condition, conditions, parts_of
from ..writes.subject import Subject
from .vocabulary import FAILING, JUDGEMENT, STATUS, is_same, words_in

RAISED = "an exception was raised"
MISSING = "a value was missing"
UNKNOWN = "a value was not recognised"

_DEFAULT_AT = {"get": 2, "getattr": 3, "getenv": 2, "pop": 2, "setdefault": 2}
_OPTIONAL_ARGUMENTS = word_set("args kw kwargs options opts params")
# Raised on purpose, to end work that has not failed.
_SIGNALS = word_set("KeyboardInterrupt SystemExit GeneratorExit StopIteration StopAsyncIteration")
_SIGNAL_WORDS = word_set(
    "already break complete completed done duplicate empty exists exit finished "
    "return skip skipped success succeeded"
)


def cause_of(subject: Subject, constant: Node) -> str | None:
    while constant.parent.kind == "attr" and constant.parent.text in ("name", "value"):
        constant = constant.parent
    if _is_default(subject, constant):
        return MISSING
    function = constant.inside(*FUNCTIONS)
    if function is None:
        return None
    condition, clause = next(conditions(constant), None), constant.inside("except", "case", "def")
    if clause and clause.kind != "def" and not (condition and clause.holds(condition.test)):
        if clause.kind == "except":
            return RAISED if _is_swallowed_by(clause, constant) else None
        rest = [each for each in clause.parent.kids[1:] if each is not clause]
        is_wildcard = clause.kids[0].text == "_" and clause.kids[1].kind == "empty"
        return UNKNOWN if is_wildcard and _also_chosen_in(rest, constant) else None
    if _is_preset(constant):
        return RAISED
    if function.text == "_missing_" and not (condition and condition.outcome):
        return UNKNOWN
    if condition is None:
        return None
    if _is_last_resort(constant):
        return UNKNOWN
    causes = (_lack(subject, part, constant) for part in parts_of(condition, decisive=True))
    return next(filter(None, causes), None)


def _is_default(subject: Subject, constant: Node) -> bool:
    outer = constant.parent
    if outer.kind == "boolop" and outer.text == "Or":
        return constant is outer.kids[1] and _can_be_missing(subject, outer.kids[0])
    if outer.kind == "lambda":
        return outer.parent.kind == "call" and outer.parent.label == "defaultdict"
    at = _DEFAULT_AT.get(outer.label) if outer.kind == "call" else None
    if at is None or outer.kids[at:] != [constant]:
        return False
    return outer.kids[0].walk()[0].text not in _OPTIONAL_ARGUMENTS


def _can_be_missing(subject: Subject, value: Node) -> bool:
    """No error, an argument left out, and a variable that nothing has set yet are no lack."""
    if any(
        FAILING.match(word) or word in ("exc", "exception", "override") for word in words_in(value)
    ):
        return False
    if value.kind != "name":
        return True
    for binding in subject.names.scopes.reaching(value, value.text):
        given = binding.kids[1] if binding.kind == "param" else value_of(binding)
        if given is None or not (given.text == "None" or subject.state_of(given)):
            return True
    return False


def _is_swallowed_by(handler: Node, constant: Node) -> bool:
    """Not where the handler tries again, or gets the result another way."""
    body = handler.parent.kids[0].walk()
    tried = {node.label for node in body if node.kind == "call"}
    results = {node.text for node in body if node.kind == "name" and is_target(node)}
    for statement in handler.kids[2].kids:
        if statement.holds(constant):
            return statement.kind not in ("try", "for", "while") and _is_failure(handler.kids[0])
        value = statement.kids[-1] if statement.kind in ("assign", "expr") else statement
        if value.kind == "call" and (
            (statement.kind == "assign" and statement.kids[0].text in results)
            or (value.label in tried and value.label not in ("debug", "info", "print"))
            or not {"fallback", "recover", "retry"}.isdisjoint(words(value.label))
        ):
            return False
    return False


def _is_failure(caught: Node) -> bool:
    kinds = caught.kids if caught.kind == "tuple" else [caught]
    others = [
        k for k in kinds if k.label not in _SIGNALS and _SIGNAL_WORDS.isdisjoint(words(k.label))
    ]
    # Under asyncio, Ctrl-C arrives as a cancellation.
    return bool(others) and not (len(others) < len(kinds) and others[0].label == "CancelledError")


def _is_preset(constant: Node) -> bool:
    """As in `ok = True`, before a `try` that sets `ok` and whose failure leaves it so."""
    statement = constant.parent
    if statement.kind not in ("assign", "declare") or statement.kids[0].kind != "name":
        return False

    def sets(code: Node) -> bool:
        return any(n.text == statement.kids[0].text and is_target(n) for n in code.walk())

    later = statement.parent.kids[statement.parent.kids.index(statement) + 1 :]
    attempt = next(filter(sets, later), statement)
    if attempt.kind == "with":
        calls = (item.kids[0] for item in attempt.kids[:-1] if item.kids[0].label == "suppress")
        return any(_is_failure(caught) for call in calls for caught in call.kids[1:])
    return (
        attempt.kind == "try"
        and sets(attempt.kids[0])
        and any(
            _is_failure(each.kids[0]) and not sets(each) and not leaves(each.kids[2])
            for each in attempt.kids[1:-2]
        )
    )


def _is_last_resort(constant: Node) -> bool:
    """The `else` of tests for known words, where one of those gives the same answer."""
    tests = []
    for test, outcome in conditions(constant):
        if outcome or test.text not in ("Equal", "In") or test.parent.kind != "if":
            break
        tests.append(test)
    branches = [t.parent.kids[1] for t in tests if is_same(t.kids[0], tests[0].kids[0])]
    return len(branches) > 1 and _also_chosen_in(branches, constant)


def _also_chosen_in(branches: list[Node], constant: Node) -> bool:
    alike = (n for each in branches for n in each.walk() if n.text == constant.text)
    return any(is_same(node.parent, constant.parent) for node in alike)


def _lack(subject: Subject, condition: Condition, constant: Node) -> str | None:
    test, outcome = condition
    if test.kind == "compare" and test.kids[1].text == "None":
        sought, cause, is_lacking = test.kids[0], MISSING, outcome == (test.text in ("Is", "Equal"))
    elif test.kind == "compare" and test.text in ("In", "NotIn"):
        is_key = test.kids[0].kind == "str" or _is_looked_up(test)
        sought, cause, is_lacking = (
            test.kids[0],
            UNKNOWN,
            is_key and outcome == (test.text == "NotIn"),
        )
    elif test.label == "isinstance" and test.kind == "call":
        sought, cause = test.kids[1], UNKNOWN
        is_lacking = not outcome and subject.is_states(test.kids[-1])
    elif test.label == "hasattr" and test.kind == "call":
        sought, cause, is_lacking = test.kids[-1], MISSING, not outcome
    else:  # only for the answer itself, as a false `status` may be an exit code
        sought, cause, is_lacking = (
            test,
            MISSING,
            not outcome and _is_replaced(subject, test, constant),
        )
    if not is_lacking or not _can_be_missing(subject, sought):
        return None
    bindings = subject.names.scopes.reaching(sought, sought.text) if sought.kind == "name" else []
    labels = [sought.text, *(value.label for value in map(value_of, bindings) if value)]
    is_answer = any(w in JUDGEMENT | STATUS for label in labels for w in words(label)[-1:])
    return cause if is_answer or _is_replaced(subject, sought, constant) else None


def _is_looked_up(test: Node) -> bool:
    """Whether `key in table` asks for a row, and not whether it is one of some failures."""
    key, table = test.kids
    lookups = (node for node in (test.inside("def") or test).walk() if node.kind == "sub")
    return any(is_same(each.kids[0], table) and is_same(each.kids[1], key) for each in lookups)


def _is_replaced(subject: Subject, sought: Node, constant: Node) -> bool:
    """Whether the constant takes the place of what was sought, or of the state that it gives."""
    outer = constant.parent
    if outer.kind == "assign" and is_same(outer.kids[0], sought):
        return True
    if outer.kind == "ifexp":
        rivals = [outer.kids[0], outer.kids[2]]
    else:
        scope = constant.inside("def") or outer
        rivals = [
            each.kids[-1]
            for each in scope.walk()
            if each.kind == outer.kind in ("assign", "return")
            if each.kind == "return" or is_same(each.kids[0], outer.kids[0])
        ]
    return any(
        is_same(each, sought)
        or (each.kind == "sub" and is_same(each.kids[1], sought))
        or (
            each.kind == "call"
            and subject.is_states(each.kids[0])
            and is_same(each.kids[-1], sought)
        )
        for each in rivals
    )
