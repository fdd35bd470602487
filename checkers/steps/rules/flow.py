"""Rules about what steps need of each other."""

from collections.abc import Sequence

from ....sql.catalog import describe
from ....sql.footprint import STRUCTURAL, Access, Action
from ..analysis import Analysed
from ..graph import PlanFault
from ..ordering import QUIET
from .analysed_plan import AnalysedPlan, Rulings, on_step_plan

_KEY = ("depends_on",)


def _by_step(plan: AnalysedPlan, faults: Sequence[PlanFault]) -> Rulings:
    """The faults, and as witnesses the other steps that are known to touch something."""
    yield from dict.fromkeys(faults)
    faulty = {fault.at for fault in faults}
    yield from (bool(each.footprint.accesses) for each in plan.steps if each.at not in faulty)


@on_step_plan("missing-producer")
def missing_producer(plan: AnalysedPlan) -> Rulings:
    return _by_step(plan, plan.existence.absent)


@on_step_plan("unknown-world")
def unknown_world(plan: AnalysedPlan) -> Rulings:
    names = ", ".join(sorted(map(str, plan.existence.assumed)))
    message = f"no schema was given, so these are taken to exist, with any column: {names}"
    yield not names or PlanFault(None, (), message, "pass --schema or --db", about=names)


@on_step_plan("missing-dependency")
def missing_dependency(plan: AnalysedPlan) -> Rulings:
    graph, faults = plan.graph, list(plan.existence.too_late)
    for pair in plan.pairs:
        if pair.feeds:
            action, name, part = pair.feeds[0]
            outcome = "fail" if action == Action.MAKES else "see the old rows, with no error"
            message = (
                f"{graph.name(pair.later)} needs {describe(name, part)}, "
                f"which {graph.name(pair.earlier)} {action}, "
                f"but does not wait for it: it can start first and {outcome}"
            )
            repair = graph.add_edge_advice(pair.later, pair.earlier)
            faults.append(PlanFault(pair.later, _KEY, message, repair, pair.earlier, True))
    return _by_step(plan, faults)


@on_step_plan("unordered-conflict")
def unordered_conflict(plan: AnalysedPlan) -> Rulings:
    graph, faults = plan.graph, []
    for pair in plan.pairs:
        if pair.clashes:
            (one, other), places = pair.clashes, (pair.earlier, pair.later)
            first, second = map(graph.name, places)
            steps = plan.steps[pair.earlier], plan.steps[pair.later]
            outcome = _outcome(*steps, pair.clashes, plan.world.dialect)
            message = f"{first} {one} and {second} {other}, and neither waits for the other: "
            repair = graph.add_edge_advice(pair.later, pair.earlier)
            if one.action == Action.REMOVES and other.action != Action.MAKES and not pair.feeds:
                repair = f"move {second} before {first}, and make {first} depend on it"
            # The higher id is named, though a forward dependency may have put it first.
            lower, higher = sorted(places, key=graph.ranks.__getitem__)
            faults.append(PlanFault(higher, _KEY, message + outcome, repair, lower))
    return _by_step(plan, faults)


def _outcome(
    first: Analysed, second: Analysed, accesses: tuple[Access, Access], dialect: str
) -> str:
    name, actions = accesses[0].name, {access.action for access in accesses}
    result = "the result depends on which runs first"
    if Action.REMOVES in actions:
        result = "if the removal comes first, the other step fails"
    elif Action.INDEXES in actions:
        result = "one can time out behind the other"
    held, wanted = first.footprint.locks.get(name), second.footprint.locks.get(name)
    if name.kind != "relation" or not (first.step.sql and second.step.sql and held and wanted):
        return result
    if dialect == "postgres" and held.blocks(wanted):
        waiter, holder = f"step {second.step.n}", f"step {first.step.n}"
        return f"{result}; {waiter}'s {wanted} lock waits on {holder}'s {held} lock"
    if dialect == "sqlite" and not actions & QUIET:
        return f"{result}; one waits on the other's write lock on the whole database"
    if dialect == "mysql" and actions & (STRUCTURAL | {Action.INDEXES, Action.REPLACES}):
        return f"{result}; the change waits on the other's metadata lock"
    if dialect in ("postgres", "mysql") and actions <= {Action.UPDATES, Action.DELETES}:
        return f"{result}; each waits on the other's row locks, and they can deadlock"
    return result
