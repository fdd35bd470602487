"""A team's own transition tables: those that `lint` reads, or those written in the options."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from ..core.options.root import Options
from ..machine.records import edges_of
from ..spec.errors import CannotCheck, did_you_mean
from .machine import STAGES, OwnTable, folded


def own_tables(options: Options, root: Path) -> dict[str, OwnTable]:
    """Unless the options say otherwise, plans follow lint's machine `plan`, and so on."""
    chosen: dict[str, str | bool | Mapping[str, Sequence[str]]] = {
        kind: kind
        for kind in STAGES
        if kind in options.machines and options.machines[kind].transitions
    }
    chosen.update(options.audit.machines.items())
    return {
        kind: _linted(kind, choice, options, root)
        if isinstance(choice, str)
        else _written(kind, choice)
        for kind, choice in chosen.items()
        if not isinstance(choice, bool)
    }


def _written(kind: str, rows: Mapping[str, Sequence[str]]) -> OwnTable:
    """The first key is where a history begins, and a state with no way out is terminal."""
    names: dict[str, str] = {}

    def name(word: str) -> str:
        return names.setdefault(folded(word), word.strip().upper())

    table = [(name(origin), [name(to) for to in targets]) for origin, targets in rows.items()]
    leaving = {origin for origin, targets in table if set(targets) - {origin}}
    return OwnTable(
        origin=f"[tool.plangate.audit.machines.{kind}]",
        spellings=names,
        edges=edges_of(table, [origin for origin, _ in table[:1]]),
        terminal=frozenset(names.values()) - leaving,
    )


def _linted(kind: str, name: str, options: Options, root: Path) -> OwnTable:
    # Imported here, since most audits read no source code and libcst is slow to load.
    from ..checkers.source.job import LintJob
    from ..checkers.source.machine import read_machine

    configured = options.machines.get(name)
    if configured is None or configured.transitions is None:
        problem = f"there is no machine {name!r} with `transitions`"
        hint = "" if configured else did_you_mean(name, options.machines)
        raise CannotCheck(f"tool.plangate.audit.machines.{kind}: {problem}{hint}")
    machine = read_machine(LintJob(options, root, use_cache=False), name)
    # Where run-time conditions give several tables, a hop that any of them allows is lawful.
    edges = set(machine.edges or ()) - set(machine.forbidden or ())
    usual = (each for each in machine.states if folded(each) == folded(STAGES[kind][0]))
    initial = machine.initial or {machine.states[0], *usual}  # the first member is only a guess
    return OwnTable(
        origin=str(configured.transitions),
        spellings={**machine.spellings, **{state: state for state in machine.states}},
        edges=edges_of(((origin, [to]) for origin, to in edges), initial),
        terminal=machine.ends(),
        done=machine.done,
        done_from=None if machine.done_from is None else tuple(machine.in_order(machine.done_from)),
    )
