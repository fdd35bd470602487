"""A proposed configuration: as commented TOML, and as an account of what was guessed."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING

from .text import one_line, printable

if TYPE_CHECKING:
    from ...checkers.source.survey.proposal import Proposal, ProposedMachine

_WIDTH = 100
_COMMENTS = {
    "done": "Guessed: the state that means delivered.",
    "initial": "unreachable-state: every state can be reached from here.",
    "done-from": "single-predecessor: the done state is entered from nowhere else.",
    "terminal": "Guessed: nothing leaves these.",
    "interrupts": "Guessed: the ends that are set from outside, while work is under way.",
    "unconditional": "no-exit: every live state can end by way of these alone.",
    "column": "Guessed: where SQL stores the status.",
    "writers": "sole-writer: these write the done state today. Remove each that should not.",
}
_MUST_CALL = [
    "# must-call: hold a class or function to calling its validator.",
    "# [[tool.plangate.must-call]]",
    '# caller = "app.models.PlanItem"',
    '# callee = "app.validation.require_artifacts"',
]


def as_toml(proposal: "Proposal") -> str:
    lines = ["[tool.plangate]", *_key("source", proposal.source)]
    lines += _key("exclude", proposal.exclude) if proposal.exclude else []
    likely = [
        each
        for each in proposal.machines
        if each.why_off is None or "transitions" in each.keys or each is proposal.machines[0]
    ]
    for machine in likely if proposal.switched_on else proposal.machines:
        lines += ["", *_machine(machine)]
    return "\n".join([*lines, "", *_MUST_CALL, ""])


def plans_as_toml(plans: list[str]) -> str:
    return "\n".join(["[tool.plangate.check]", *_key("plans", plans), ""])


def _machine(machine: "ProposedMachine") -> list[str]:
    lines = [f"[tool.plangate.machines.{machine.name}]"]
    for key, value in machine.keys.items():
        lines += [f"# {_COMMENTS[key]}"] if key in _COMMENTS else []
        lines += _key(key, value)
    if "done" not in machine.keys:
        lines += [f"# Choose from: {', '.join(machine.states)}", 'done = ""', "writers = []"]
    if machine.why_off:
        return [f"# {one_line(line)}" for line in [f"Off, as {machine.why_off}.", *lines]]
    if "transitions" in machine.keys:
        example = f"{machine.keys.get('initial', machine.states[0])} -> {machine.keys['done']}"
        lines += ["# forbidden-edge: shortcuts that must never be added."]
        lines += [f"# forbidden = [{_quoted(example)}]"]
    return lines


def _key(key: str, value: str | list[str]) -> list[str]:
    if isinstance(value, str):
        return [f"{key} = {_quoted(value)}"]
    line = f"{key} = [{', '.join(map(_quoted, value))}]"
    is_short = len(line) <= _WIDTH and (key != "writers" or len(value) < 2)
    return [line] if is_short else [f"{key} = [", *(f"  {_quoted(v)}," for v in value), "]"]


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def account(proposal: "Proposal") -> str:
    return printable("\n".join(_account(proposal)))


def _account(proposal: "Proposal") -> Iterator[str]:
    left_out = f", without {', '.join(proposal.exclude)}" if proposal.exclude else ""
    yield f"Source: {', '.join(proposal.source)}{left_out}"
    for machine in proposal.switched_on:
        keys = machine.keys
        yield f"\n{machine.name}: {machine.place}"
        yield f"  table: {keys.get('transitions', 'none found')}"
        guesses = [key for key in _COMMENTS if key in keys and key != "writers"]
        yield "  guessed: " + "; ".join(" ".join(map(str.strip, _key(k, keys[k]))) for k in guesses)
        lack = "" if machine.writers else " none found"
        yield f"  writers of {keys['done']}, to review:{lack}"
        for writer in machine.writers:
            doubt = "" if writer.is_certain else " (passes it out of the project)"
            yield f"    {writer.path}:{writer.line} {writer.name}{doubt}"
        yield from (f"  note: {note}" for note in machine.notes)
    if off := [machine for machine in proposal.machines if machine.why_off]:
        yield "\nNot switched on:"
        yield from (f"  {machine.place}: {machine.why_off}" for machine in off)
    if proposal.unread:
        yield "\nCould not be read:"
        yield from (f"  {place}: {why}" for place, why in proposal.unread.items())
    if findings := [each for machine in proposal.switched_on for each in machine.findings]:
        yield "\nLikely bugs, which lint reports until they are mended or suppressed:"
        yield from (f"  {f.path}:{f.line} [{f.rule}] {f.message}" for f in findings)
