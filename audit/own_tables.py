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
    from ..checkers.source.edge_rules import dead_ends, starts
    from ..checkers.source.machine import check_table
    from ..checkers.source.reading.limits import with_deep_stack
    from ..checkers.source.settings import Settings, open_project

    configured = options.machines.get(name)
    if configured is None or configured.transitions is None:
        problem = f"there is no machine {name!r} with `transitions`"
        hint = "" if configured else did_you_mean(name, options.machines)
        raise CannotCheck(f"tool.plangate.audit.machines.{kind}: {problem}{hint}")
    references = open_project(Settings(options, root, use_cache=False))
    machine = with_deep_stack(lambda: check_table(references, name, configured))
    for key, unreadable in machine.problems:
        raise CannotCheck(f"tool.plangate.machines.{name}.{key}: {unreadable}")
    assert machine.expected is not None
    tables, expected = machine.tables, machine.expected
    states = [state for table in tables for state in table.states.by_name.values()]
    spellings = {word: state.name for state in states for word in (state.name, *state.aliases)}
    spellings |= {str(state.value): state.name for state in states if state.value is not None}
    # Where run-time conditions give several tables, a hop that any of them allows is lawful.
    edges = {edge for table in tables for edge in table.edges} - set(expected.forbidden or ())
    initial = {state for table in tables for state in starts(table, expected)}
    if not (expected.initial or tables[-1].initial):  # the first member is only a guess
        initial |= {each for each in spellings.values() if folded(each) == folded(STAGES[kind][0])}
    ends = set.intersection(*(set(dead_ends(table)) for table in tables))
    return OwnTable(
        origin=str(configured.transitions),
        spellings=spellings,
        edges=edges_of(((origin, [to]) for origin, to in edges), initial),
        terminal=frozenset(ends if expected.terminal is None else expected.terminal),
        done=expected.done,
        done_from=expected.done_from,
    )
