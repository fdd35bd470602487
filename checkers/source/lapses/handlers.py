"""Whether a constant is reached because an exception was swallowed."""

from ..names.scopes import is_target, leaves
from ..names.words import word_set, words
from ..reading.tree import Node
from ..writes.subject import Subject
from .vocabulary import does_nothing, names_a_failure

# Raised on purpose, to end work that has not failed.
_SIGNALS = word_set("KeyboardInterrupt SystemExit GeneratorExit StopIteration StopAsyncIteration")
_SIGNAL_WORDS = word_set(
    "already break complete completed done duplicate empty exists exit finished "
    "return skip skipped success succeeded"
)
_RECOVERY = word_set("fallback recover retry")


def is_swallowed_by(handler: Node, constant: Node) -> bool:
    """Not where the handler tries again, or gets the result another way."""
    body = handler.parent.kids[0]
    tried = {call.label for call in body.of_kind("call")}
    results = {name.text for name in body.of_kind("name") if is_target(name)}
    for statement in handler.kids[2].kids:
        if statement.holds(constant):
            return statement.kind not in ("try", "for", "while") and _is_failure(handler.kids[0])
        call = statement.kids[-1] if statement.kind in ("assign", "expr") else statement
        if call.kind == "call" and not does_nothing(statement):
            gets_result = statement.kind == "assign" and statement.kids[0].text in results
            if gets_result or call.label in tried or _RECOVERY.intersection(words(call.label)):
                return False
    return False


def is_preset(constant: Node) -> bool:
    """As in `ok = True`, before a `try` that sets `ok` and whose failure leaves it so."""
    if (attempt := next_to_set(constant)) is None:
        return False
    name = constant.parent.kids[0].text
    handlers = _swallowing(attempt)
    is_set_inside = attempt.kind == "with" or _sets(attempt.kids[0], name)
    return is_set_inside and any(not _sets(each, name) for each in handlers)


def follows_a_swallowed_verdict(subject: Subject, constant: Node) -> bool:
    """Whether it stands right after a `try` that would have failed the work, had it not raised."""
    statement = next(each for each in constant.ancestors() if each.parent.kind == "block")
    at = statement.parent.kids.index(statement)
    is_plain = statement.kind in ("assign", "expr", "return")
    if not (at and is_plain and subject.state_of(constant)) or statement.of_kind("ifexp"):
        return False
    attempt = statement.parent.kids[at - 1]
    handlers = _swallowing(attempt)
    if not any(e.kind != "except" or all(map(does_nothing, e.kids[2].kids)) for e in handlers):
        return False
    body = attempt.kids[0 if attempt.kind == "try" else -1]
    exits = (each.kids[1] for each in body.kids if each.kind == "if" and leaves(each.kids[1]))
    return any(names_a_failure(subject, each) for each in exits)


def next_to_set(constant: Node) -> Node | None:
    """After `name = constant`, the next statement of that block which may set the name."""
    statement = constant.parent
    if statement.kind not in ("assign", "declare") or statement.kids[0].kind != "name":
        return None
    later = statement.parent.kids[statement.parent.kids.index(statement) + 1 :]
    return next((each for each in later if _sets(each, statement.kids[0].text)), None)


def _sets(code: Node, name: str) -> bool:
    return any(map(is_target, code.named(name, "name")))


def _swallowing(attempt: Node) -> list[Node]:
    """The handlers of a `try`, or the `suppress` of a `with`, after which a failure goes on."""
    if attempt.kind == "with":
        calls = (item.kids[0] for item in attempt.kids[:-1] if item.kids[0].label == "suppress")
        return [call for call in calls if any(map(_is_failure, call.kids[1:]))]
    handlers = attempt.kids[1:-2] if attempt.kind == "try" else []
    return [each for each in handlers if _is_failure(each.kids[0]) and not leaves(each.kids[2])]


def _is_failure(caught: Node) -> bool:
    kinds = [each.label for each in (caught.kids if caught.kind == "tuple" else [caught])]
    others = [e for e in kinds if e not in _SIGNALS and _SIGNAL_WORDS.isdisjoint(words(e))]
    is_ctrl_c = others == ["CancelledError"] != kinds  # which is how asyncio delivers it
    return bool(others) and not is_ctrl_c
