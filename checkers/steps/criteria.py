"""Rules about a step's success and recovery probes."""

from collections.abc import Iterator, Sequence

from ...spec.errors import did_you_mean
from ...spec.steps import PROBE_KINDS, HttpProbe, JobProbe, Prose, ReturnedProbe
from ...sql.catalog import Name, describe
from ...sql.footprint import Access, Action
from .analysis import Analysed, Seen
from .graph import Fault
from .repairs import probe_advice


def criterion_faults(each: Analysed, dialect: str) -> Iterator[Fault]:
    step, footprint, who = each.step, each.footprint, f"step {each.step.n}"

    def fault(rule: str, key: tuple[int | str, ...], message: str, also: str = "") -> Fault:
        return Fault(rule, each.at, key, message, probe_advice(footprint, dialect) + also)

    if step.effect != "read":
        if not step.success:
            message = f"{who} has no success criterion, so it counts as done when its call returns"
            yield fault("missing-success", ("success",), message)
        elif all(isinstance(probe, JobProbe | ReturnedProbe) for probe in step.success):
            message = (
                f"{who} is judged only by what its tool reports, which passes when nothing changed"
            )
            yield fault("receipt-as-success", ("success",), message, " as well")
    has_recovery = any(not isinstance(probe, ReturnedProbe) for probe in step.recovery)
    if footprint.rerun.verdict != "same" and not has_recovery:
        outcome = "fails" if footprint.rerun.verdict == "error" else "changes things again"
        message = (
            f"{who} has no recovery probe, and on a restart it {outcome}: {footprint.rerun.reason}"
        )
        yield fault(
            "missing-recovery", ("recovery",), message, ", or make the statement safe to repeat"
        )
    said: set[tuple[str, str]] = set()
    for key, seen in (("success", each.success), ("recovery", each.recovery)):
        for rule, index, problem in _probe_problems(each, seen, dialect):
            if (rule, problem) not in said:  # one probe often serves as both
                said.add((rule, problem))
                yield fault(rule, (key, index), f"the {key} probe of {who} {problem}")


def _probe_problems(
    each: Analysed, seen: Sequence[Seen], dialect: str
) -> Iterator[tuple[str, int, str]]:
    sound = []
    for index, (probe, sight) in enumerate(seen):
        if isinstance(probe, Prose):
            keys = probe.root if isinstance(probe.root, dict) else ()
            hint = "".join(did_you_mean(key, PROBE_KINDS) for key in keys)
            what = f"is of no known kind ({', '.join(PROBE_KINDS)})" if keys else "is prose"
            yield "unevaluable-probe", index, f"{what}, which no executor can evaluate{hint}"
        elif isinstance(probe, HttpProbe) and probe.method.upper() not in ("GET", "HEAD"):
            yield "probe-writes", index, f"sends {probe.method}, so asking can change the world"
        elif sight and sight.writes:
            yield "probe-writes", index, f"{sight.writes}, so asking changes the world"
        elif sight and sight.unreadable:
            yield "unevaluable-probe", index, f"cannot be evaluated: {sight.unreadable}"
        elif sight and sight.fixed:
            yield "vacuous-probe", index, f"tells nothing: {sight.fixed}"
        elif not isinstance(probe, JobProbe | ReturnedProbe):
            sound.append(index)
    changes = [] if each.is_opaque else each.footprint.changes()
    if dialect == "postgres" and (found := _index_by_name(each, seen, sound)):
        problem = (
            f"finds the index {found[1]} by name, which an interrupted, invalid build also passes"
        )
        yield "name-only-probe", found[0], problem
    elif (
        sound
        and changes
        and not any(each.sees(seen[i], change) for i in sound for change in changes)
    ):
        changed = ", ".join(dict.fromkeys(describe(c.name, c.part) for c in changes[:3]))
        problem = (
            f"looks at nothing that the step changes ({changed}), so it passes or fails regardless"
        )
        yield "vacuous-probe", sound[0], problem


def _index_by_name(
    each: Analysed, seen: Sequence[Seen], sound: list[int]
) -> tuple[int, Name] | None:
    """An index that some probe looks up, and that none asks `indisvalid` of."""
    footprint = each.footprint
    sights = [(i, sight.inspection) for i in sound if (sight := seen[i][1]) and sight.inspection]
    tables = {
        access.name for access in footprint.changes(direct=True) if access.action == Action.INDEXES
    }
    built: list[tuple[Name, Name | None]] = [
        (e.name, e.parent)
        for e in footprint.made.values()
        if e.kind == "index" and e.parent in tables
    ]
    if "runs REINDEX" in footprint.side_effects:
        built += [(a.name, None) for a in footprint.accesses if a.action == Action.ALTERS]
    for index, table in built:
        looking = [
            (i, sight)
            for i, sight in sights
            if sight.mentions(index.name)
            or (table and "pg_index" in sight.text and sight.sees(Access(Action.INDEXES, table)))
        ]
        if looking and not any("indisvalid" in sight.text for _, sight in looking):
            return looking[0][0], index
    return None
