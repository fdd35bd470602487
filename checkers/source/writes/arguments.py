"""From an argument to the parameters that can receive it."""

from collections.abc import Iterator
from typing import NamedTuple

from ..names.scopes import parameters
from ..names.words import word_set
from ..reading.tree import Node
from .taint import Taint, Wrap

# How an outside function calls the function that it is given.
_WITH_EACH_ITEM = word_set("accumulate filter imap imap_unordered map reduce starmap")
_WITH_A_SPREAD = word_set("Timer apply_async start_new_thread starmap")


class Argument(NamedTuple):
    """Where in a call the state is. With neither a position nor a keyword, it can be anywhere."""

    call: Node
    position: int | None
    keyword: str | None


def receivers(
    function: Node, argument: Argument, taint: Taint, is_bound: bool
) -> Iterator[tuple[Node, Taint]]:
    _, position, keyword = argument
    every = parameters(function)[is_bound:]
    marked = {each.kids[2].text: each for each in every}
    plain = [each for each in every if not each.kids[2].text]
    named = [each for each in every if each.kids[2].text in ("", "kw")]
    if position is not None:
        if plain[position:]:
            yield plain[position], taint
        elif "*" in marked:
            yield marked["*"], taint.within(Wrap("item", position - len(plain)))
    elif found := [each for each in named if each.text == keyword]:
        yield found[0], taint
    else:
        yield from ((each, taint) for each in ([] if keyword else named))
        if "**" in marked:
            yield marked["**"], taint.within(Wrap("value", keyword))
        if "*" in marked and not keyword:
            yield marked["*"], taint.within(Wrap("item"))


def as_handed_on(argument: Argument, taint: Taint, *, after: int) -> tuple[Argument, Taint | None]:
    """How the state comes to a function that the same call takes at position `after`."""
    call, position, keyword = argument
    held: Taint | None = taint
    if position is not None:
        position -= after + 1
        if call.label in ("reduce", "accumulate") and position == 0:
            position = 1
        held = taint.iterated() if call.label in _WITH_EACH_ITEM else taint
    is_spread = keyword in ("args", "kwargs") or (not keyword and call.label in _WITH_A_SPREAD)
    if is_spread and held and held.wraps:
        key, held = held.wraps[0].key, held.inner()
        position, keyword = (None, key) if isinstance(key, str) else (key, None)
    return Argument(call, position, keyword), held


def option_name(call: Node) -> str:
    """The name by which argparse or click hands over the option that a call declares."""
    flags = [kid.text for kid in call.kids[1:] if kid.kind == "str"]
    flags.sort(key=lambda flag: (flag.startswith("-"), not flag.startswith("--")))
    name = dest.text if (dest := call.keyword("dest")) else next(iter(flags), "")
    return name.lstrip("-").replace("-", "_")
