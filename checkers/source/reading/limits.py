"""Keeps deep code from crashing the process: libcst's parser recurses without a check."""

import gc
import re
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from ....spec.errors import CannotCheck

MOST_BYTES = 5_000_000
MOST_BRACKETS = 200  # as in CPython
MOST_DEPTH = 3_000  # terms of an expression, or elifs; CPython's compiler stops near this too
MOST_INDENT = 1_000

_STACK_BYTES = 128 << 20  # reserved, not used
_MOST_FRAMES = 50_000

STRING_OR_COMMENT = re.compile(
    r"""#.*|'''(?:[^'\\]++|\\[\s\S]|'(?!''))*+'''|\"\"\"(?:[^"\\]++|\\[\s\S]|"(?!""))*+\"\"\""""
    r"""|'(?:[^'\\\n]++|\\[\s\S])*+'|"(?:[^"\\\n]++|\\[\s\S])*+\""""
)
_SIGNS = re.compile(r"[()\[\]{},;\n+\-*/%@&|^~.]|<<|>>| (?:and|or|not|if|for|await)\b|lambda\b")
_ELIF = re.compile(r"\n([ \t]*+)(el)?if\b")
_INDENT = re.compile(rf"\n[ \t]{{{MOST_INDENT}}}")

T = TypeVar("T")


class Unparsable(Exception):
    def __init__(self, problem: str, line: int = 1) -> None:
        super().__init__(problem)
        self.line = line


def refuse_if_too_deep(text: str) -> None:
    """For a text that is about to go to libcst."""
    code = STRING_OR_COMMENT.sub(_keep_if_code, text).replace("\\\n", " ")
    if _INDENT.search(code):
        raise Unparsable(f"indented by more than the limit of {MOST_INDENT:,} columns")
    chains: dict[str, int] = {}
    for indent, continues in _ELIF.findall(code):
        chains[indent] = chains.get(indent, 0) + 1 if continues else 0
        if chains[indent] > MOST_DEPTH:
            raise Unparsable(f"an if has more than the limit of {MOST_DEPTH:,} elifs")
    outer: list[int] = []  # the count of terms at each open bracket
    terms = lambdas = 0
    for sign in _SIGNS.findall(code):
        if sign in "([{":
            terms += 1
            outer.append(terms)
            if len(outer) > MOST_BRACKETS:
                raise Unparsable(f"brackets nest deeper than the limit of {MOST_BRACKETS}")
        elif sign in ")]}":
            terms = outer.pop() if outer else 0
        elif sign in ",;":
            terms = outer[-1] if outer else lambdas  # a lambda's commas do not end it
        elif sign != "\n":
            terms += 1
            lambdas += sign == "lambda"
        elif not outer:
            terms = lambdas = 0
        if terms > MOST_DEPTH or lambdas > MOST_DEPTH:
            raise Unparsable(f"an expression has more than the limit of {MOST_DEPTH:,} terms")


def _keep_if_code(found: re.Match[str]) -> str:
    """A long f-string may hold deep code of its own."""
    start, text = found.start(), found[0]
    prefix = found.string[max(start - 2, 0) : start]
    if len(text) <= MOST_DEPTH or text[0] == "#" or set(prefix).isdisjoint("fFtT"):
        return ""
    return ",".join(piece.partition("}")[0] for piece in text.split("{")[1:])


def with_deep_stack(work: Callable[[], T]) -> T:
    """Run where code within the limits cannot overflow either stack."""
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:  # noqa: BLE001 - raised again in the caller
            outcome.set_exception(error)

    frames, collecting = sys.getrecursionlimit(), gc.isenabled()
    sys.setrecursionlimit(_MOST_FRAMES)
    gc.disable()  # all trees live to the end, so collecting only costs time
    size = threading.stack_size(_STACK_BYTES)
    try:
        try:
            threading.Thread(target=run, daemon=True).start()
        except RuntimeError:
            raise CannotCheck(
                f"reading source needs a thread with {_STACK_BYTES >> 20} MB of address space, "
                "and none could be started; raise `ulimit -v` or `ulimit -u`"
            ) from None
        return outcome.result()
    except MemoryError:
        raise CannotCheck("there is not enough memory to read the source") from None
    finally:
        threading.stack_size(size)
        sys.setrecursionlimit(frames)
        if collecting:
            gc.enable()
