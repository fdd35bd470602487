"""The machines that `audit` holds rows to."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from ..core.options.audit import AuditOptions
from ..core.options.lint import MachineOptions
from ..machine.builtin import LIFECYCLE
from ..machine.configured import configured_machine
from ..machine.model import Machine, folded
from ..spec.errors import CannotCheck, did_you_mean
from .config import Config
from .machines import machine_named

_SOUNDS_DONE = re.compile(r"(\w*_)?(SUCCE\w+|COMPLETED?|DONE|FINISHED)", re.IGNORECASE)


def likely_done(states: Iterable[str]) -> str | None:
    return next(filter(_SOUNDS_DONE.fullmatch, states), None)


def audited_machines(config: Config, options: AuditOptions) -> dict[str, Machine]:
    """Unless the options say otherwise, rows follow the machine of their own name."""
    configured, machines = config.options.machines, {}
    for name in [*LIFECYCLE, *options.histories]:
        is_history = name in options.histories
        is_usable = name in configured and (is_history or configured[name].transitions)
        choice = options.machines.get(name, name if is_usable else False)
        if isinstance(choice, dict):
            machines[name] = _written(name, choice, dict(options.statuses).get(name, {}))
        elif isinstance(choice, str):
            if choice not in configured or not (is_history or configured[choice].transitions):
                problem = (
                    f"there is no machine {choice!r}{'' if is_history else ' with `transitions`'}"
                )
                hint = "" if choice in configured else did_you_mean(choice, configured)
                raise CannotCheck(f"tool.plangate.audit.machines.{name}: {problem}{hint}")
            machines[name] = _with_beginnings(name, machine_named(config, choice))
    return machines


def _with_beginnings(name: str, machine: Machine) -> Machine:
    """A table in the source may not say where it begins: at its first state, or with no way in."""
    if machine.initial or not machine.edges:
        return machine
    hops = [edge for edge in machine.edges if edge[0] != edge[1]]
    first = {machine.states[0], *({edge[0] for edge in hops} - {edge[1] for edge in hops})}
    if name in LIFECYCLE and (usual := machine.state(LIFECYCLE[name].states[0])):
        first.add(usual)
    return replace(machine, initial=frozenset(first))


def _written(name: str, rows: Mapping[str, Sequence[str]], stages: Mapping[str, str]) -> Machine:
    """Such a table has no `done` beside it."""
    states: dict[str, str] = {}

    def state(word: str) -> str:
        return states.setdefault(folded(word), word.strip().upper())

    table = {state(source): list(map(state, targets)) for source, targets in rows.items()}
    completed = [word for word, stage in stages.items() if stage == "COMPLETED"] or ["COMPLETED"]
    done = next((states[folded(word)] for word in completed if folded(word) in states), None)
    if name not in LIFECYCLE:
        done, fix = likely_done(states.values()), f"move it to [tool.plangate.machines.{name}]"
    else:
        fix = f"map one to COMPLETED in [tool.plangate.audit.statuses.{name}]"
    if done is None:
        lacking = (
            f"it has no state {completed[0]!r}{did_you_mean(completed[0].upper(), states.values())}"
        )
        raise CannotCheck(f"tool.plangate.audit.machines.{name}: {lacking}, so none is done; {fix}")
    options = MachineOptions.model_validate({"transitions": table, "done": done})
    return configured_machine(name, options)
