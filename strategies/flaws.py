"""Each way to spoil a valid list of items or a well-formed verdict."""

from collections.abc import Callable
from typing import Literal, get_args

from ..spec.commands import Json

Roll = Callable[[int], int]  # gives a number below its argument

Flaw = Literal["empty", "duplicate-id", "no-artifacts", "blank-artifacts", "no-options"]
FLAWS: tuple[Flaw, ...] = get_args(Flaw)

Malformation = Literal[
    "empty", "missing", "doubled", "replaced", "invented", "misspelt", "outcome", "evidence"
]
MALFORMATIONS: tuple[Malformation, ...] = get_args(Malformation)

# Languages disagree on which other characters are white space.
BLANKS = ("", " ", "\t\n")
_UNKNOWN_OUTCOMES = ("unknown", "MET", "", "passed", "met ")


def flawed(items: list[Json], flaw: Flaw, roll: Roll) -> list[Json]:
    match flaw:
        case "empty":
            return []
        case "duplicate-id":
            bad = {"id": items[roll(len(items))]["id"], "kind": "work", "artifacts": ["copy.md"]}
        case "no-artifacts":
            bad = {"id": "chat", "kind": "work", "artifacts": []}
        case "blank-artifacts":
            bad = {"id": "chat", "kind": "work", "artifacts": [BLANKS[roll(3)]] * (1 + roll(2))}
        case "no-options":
            bad = {"id": "pick", "kind": "decision", "options": []}
    place = roll(len(items) + 1)
    return [*items[:place], bad, *items[place:]]


def malformed(verdicts: list[Json], how: Malformation, roll: Roll) -> list[Json]:
    place = roll(len(verdicts))
    entry = verdicts[place]
    name = entry["criterion"]
    names = [each["criterion"] for each in verdicts]
    instead: list[Json]
    match how:
        case "empty":
            return []
        case "missing":
            instead = []
        case "doubled":
            instead = [entry, entry]
        case "replaced":  # the count stays right
            others = [each for each in names if each != name] or [f"not {name}"]
            instead = [entry | {"criterion": others[0]}]
        case "invented":
            instead = [entry, entry | {"criterion": "also " + " and ".join(names)}]
        case "misspelt":
            spellings = (name.upper(), f"{name} ", name[:-1], " " + " ".join(names))
            wrong = [each for each in spellings if each not in names]
            instead = [entry | {"criterion": wrong[roll(len(wrong))]}]
        case "outcome":
            instead = [entry | {"outcome": _UNKNOWN_OUTCOMES[roll(len(_UNKNOWN_OUTCOMES))]}]
        case "evidence":
            instead = [entry | {"evidence": BLANKS[roll(3)]}]
    return [*verdicts[:place], *instead, *verdicts[place + 1 :]]
