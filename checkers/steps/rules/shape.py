"""Warnings about how a plan is cut into steps."""

import json
from itertools import pairwise

from ....spec.steps import FileProbe, HttpProbe, SqlProbe
from ....sql.catalog import Name
from ....sql.footprint import Action
from ..analysis import Analysed
from ..graph import PlanFault
from .analysed_plan import AnalysedPlan, Rulings, on_step_plan

_STORED = ("relation", "file", "index")  # the kinds of thing whose every use we can see


@on_step_plan("shared-probe")
def shared_probe(plan: AnalysedPlan) -> Rulings:
    steps, graph = plan.steps, plan.graph
    probes = [_identities(each) for each in steps]
    for each in steps:
        at = each.at
        if each.step.effect == "read" or not probes[at]:
            continue
        adjacent = [parent for parent in graph.parents[at] if parent < at]
        if at and _changed(each) & _changed(steps[at - 1]):
            adjacent.append(at - 1)
        if (twin := next((p for p in adjacent if probes[at] <= probes[p]), None)) is None:
            yield bool(adjacent)
            continue
        message = (
            f"{graph.name(at)} has the success probe of {graph.name(twin)}, "
            "so it looks done before it has run"
        )
        repair = "merge the two steps, or probe what this one adds"
        yield PlanFault(at, ("success",), message, repair)


def _identities(each: Analysed) -> set[str]:
    """The success probes that look at the world, in a form that ignores layout and case."""
    return {
        f"{sight.text} = {json.dumps(probe.equals)}"
        if sight and isinstance(probe, SqlProbe)
        else repr(probe)
        for probe, sight in each.success
        if isinstance(probe, FileProbe | HttpProbe) or (sight and sight.text and not sight.fixed)
    }


@on_step_plan("coarse-step")
def coarse_step(plan: AnalysedPlan) -> Rulings:
    for each in plan.steps:
        if not (missed := _unprobed(each)):
            yield bool(each.success)
            continue
        message = (
            f"step {each.step.n} changes unrelated things, and its success probes miss "
            f"{', '.join(map(str, missed))}: it passes when half done"
        )
        yield PlanFault(each.at, ("success",), message, "split the step, or probe each change")


def _unprobed(each: Analysed) -> list[Name]:
    """Where a step changes several unrelated things, those that no success probe sees."""
    footprint = each.footprint
    changes = [
        change
        for change in each.aims
        if change.name.kind in _STORED and not (change.action == Action.ANNOTATES and each.step.sql)
    ]
    if len({change.name for change in changes}) < 2:
        return []
    leaders: dict[Name, Name] = {}

    def leader(name: Name) -> Name:
        while (up := leaders.get(name, name)) != name:
            leaders[name] = name = leaders.get(up, up)
        return name

    changed = _changed(each)
    indexes = (entry for entry in footprint.made.values() if entry.kind == "index")
    for one, other in (*footprint.related, *((e.parent, e.name) for e in indexes if e.parent)):
        if one in changed and other in changed:
            leaders[leader(other)] = leader(one)
    probed = {leader(c.name) for c in each.changes if any(each.sees(s, c) for s in each.success)}
    missed = [name for name in dict.fromkeys(leader(c.name) for c in changes) if name not in probed]
    return missed if probed else []


@on_step_plan("flat-chain")
def flat_chain(plan: AnalysedPlan) -> Rulings:
    steps, graph = plan.steps, plan.graph
    if len(steps) < 3 or any(at - 1 not in graph.parents[at] for at in range(1, len(steps))):
        return
    is_tangled = any(graph.waits(at, at) for at in range(len(steps)))
    is_reordered = graph.order_matters and graph.ranks != sorted(graph.ranks)
    if is_tangled or is_reordered or plan.existence.absent or plan.existence.too_late:
        return  # its shape says nothing yet
    # In a chain, two steps can overlap only if some neighbours can.
    free = [(a.step.n, b.step.n) for a, b in pairwise(steps) if _are_independent(a, b)]
    pairs = ", ".join(f"{a} and {b}" for a, b in free[:5]) + (" and more" if free[5:] else "")
    message = (
        f"every step waits on the one before, though steps {pairs} "
        "share no data and could run side by side"
    )
    repair = "list in depends_on only the steps whose results each one needs"
    yield not free or PlanFault(None, (), message, repair)


def _changed(each: Analysed) -> set[Name]:
    return {change.name for change in each.changes} | {*each.footprint.results}


def _are_independent(first: Analysed, second: Analysed) -> bool:
    if first.is_opaque or second.is_opaque:
        return False
    if first.step.effect != "destructive" and second.step.effect == "destructive":
        return False  # it is prudent to clean up last
    return not (_may_affect(first, second) or _may_affect(second, first))


def _may_affect(one: Analysed, other: Analysed) -> bool:
    changed = _changed(one)
    return (
        any(name.kind not in _STORED for name in changed)  # such as a type or an extension
        or (one.step.effect != "read" and not changed)  # such as a setting
        or bool(changed and other.footprint.catalogs)
        or any(access.name in changed for access in other.footprint.accesses)
    )
