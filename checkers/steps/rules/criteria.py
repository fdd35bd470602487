"""Rules about a step's success and recovery probes."""

from collections.abc import Callable, Iterable, Sequence

from ....spec.errors import did_you_mean
from ....spec.steps import PROBE_MODELS, FileProbe, HttpProbe, JobProbe, Prose, ReturnedProbe
from ....sql.catalog import Name, describe
from ....sql.footprint import Access, Action
from ..analysis import Analysed, Seen
from ..documents import Pointer
from ..graph import PlanFault
from .analysed_plan import AnalysedPlan, Rulings, on_step_plan

_RECEIPTS = (JobProbe, ReturnedProbe)


def _fault(
    plan: AnalysedPlan, each: Analysed, key: Pointer, problem: str, also: str = ""
) -> PlanFault:
    who = f"the {key[0]} probe of step" if len(key) > 1 else "step"
    message = f"{who} {each.step.n} {problem}"
    return PlanFault(each.at, key, message, plan.advice(each) + also)


@on_step_plan("missing-success")
def missing_success(plan: AnalysedPlan) -> Rulings:
    for each in plan.steps:
        if each.step.effect != "read":
            problem = "has no success criterion, so it counts as done when its call returns"
            yield bool(each.success) or _fault(plan, each, ("success",), problem)


@on_step_plan("receipt-as-success")
def receipt_as_success(plan: AnalysedPlan) -> Rulings:
    for each in plan.steps:
        if each.step.effect != "read" and each.success:
            looks = not all(isinstance(probe, _RECEIPTS) for probe in each.step.success)
            problem = "is judged only by what its tool reports, which passes when nothing changed"
            yield looks or _fault(plan, each, ("success",), problem, " as well")


@on_step_plan("missing-recovery")
def missing_recovery(plan: AnalysedPlan) -> Rulings:
    for each in plan.steps:
        verdict, reason = each.footprint.rerun
        if verdict == "same" or not all(isinstance(p, ReturnedProbe) for p in each.step.recovery):
            yield each.step.sql is not None
            continue
        outcome = "fails" if verdict == "error" else "changes things again"
        problem = f"has no recovery probe, and on a restart it {outcome}: {reason}"
        yield _fault(plan, each, ("recovery",), problem, ", or make the statement safe to repeat")


Problems = Iterable[tuple[int, str]]  # which probe of a list, and what is wrong with it


def _by_probe_list(
    plan: AnalysedPlan, judge: Callable[[Analysed, Sequence[Seen]], Problems]
) -> Rulings:
    for each in plan.steps:
        said = set()  # one probe often serves as both
        for key, seen in (("success", each.success), ("recovery", each.recovery)):
            problems = list(judge(each, seen)) if seen else []
            yield bool(seen) and not problems
            for index, problem in problems:
                if problem not in said:
                    said.add(problem)
                    yield _fault(plan, each, (key, index), problem)


@on_step_plan("unevaluable-probe")
def unevaluable_probe(plan: AnalysedPlan) -> Rulings:
    def judge(_: Analysed, seen: Sequence[Seen]) -> Problems:
        for index, (probe, sight) in enumerate(seen):
            if isinstance(probe, Prose):
                keys = probe.root if isinstance(probe.root, dict) else ()
                hint = "".join(did_you_mean(key, PROBE_MODELS) for key in keys)
                what = f"is of no known kind ({', '.join(PROBE_MODELS)})" if keys else "is prose"
                yield index, f"{what}, which no executor can evaluate{hint}"
            elif sight and sight.unreadable and not sight.writes:
                yield index, f"cannot be evaluated: {sight.unreadable}"

    return _by_probe_list(plan, judge)


@on_step_plan("probe-writes")
def probe_writes(plan: AnalysedPlan) -> Rulings:
    def judge(_: Analysed, seen: Sequence[Seen]) -> Problems:
        for index, (probe, sight) in enumerate(seen):
            if isinstance(probe, HttpProbe) and not _only_reads(probe):
                yield index, f"sends {probe.method}, so asking can change the world"
            elif sight and sight.writes:
                yield index, f"{sight.writes}, so asking changes the world"

    return _by_probe_list(plan, judge)


@on_step_plan("name-only-probe")
def name_only_probe(plan: AnalysedPlan) -> Rulings:
    def judge(each: Analysed, seen: Sequence[Seen]) -> Problems:
        if found := _index_by_name(each, seen):
            problem = f"finds the index {found[1]} by name"
            yield found[0], f"{problem}, which an interrupted, invalid build also passes"

    return _by_probe_list(plan, judge) if plan.world.dialect == "postgres" else iter(())


@on_step_plan("vacuous-probe")
def vacuous_probe(plan: AnalysedPlan) -> Rulings:
    def judge(each: Analysed, seen: Sequence[Seen]) -> Problems:
        for index, (_, sight) in enumerate(seen):
            if sight and sight.fixed and not (sight.writes or sight.unreadable):
                yield index, f"tells nothing: {sight.fixed}"
        if plan.world.dialect == "postgres" and _index_by_name(each, seen):
            return  # name-only-probe says it better
        sound, changes = _sound(seen), [] if each.is_opaque else each.changes
        if sound and changes and not any(each.sees(seen[i], c) for i in sound for c in changes):
            changed = ", ".join(dict.fromkeys(describe(c.name, c.part) for c in changes[:3]))
            problem = f"looks at nothing that the step changes ({changed})"
            yield sound[0], f"{problem}, so it passes or fails regardless"

    return _by_probe_list(plan, judge)


def _only_reads(probe: HttpProbe) -> bool:
    return probe.method.upper() in ("GET", "HEAD")


def _sound(seen: Sequence[Seen]) -> list[int]:
    """The probes that can be asked, and that look at the world."""
    return [
        index
        for index, (probe, sight) in enumerate(seen)
        if isinstance(probe, FileProbe)
        or (isinstance(probe, HttpProbe) and _only_reads(probe))
        or (sight and not (sight.writes or sight.unreadable or sight.fixed))
    ]


def _index_by_name(each: Analysed, seen: Sequence[Seen]) -> tuple[int, Name] | None:
    """An index that some probe looks up, and that none asks `indisvalid` of."""
    footprint, sound = each.footprint, _sound(seen)
    sights = [(i, sight.inspection) for i in sound if (sight := seen[i][1]) and sight.inspection]
    tables = {c.name for c in footprint.changes(direct=True) if c.action == Action.INDEXES}
    indexes = [(e.name, e.parent) for e in footprint.made.values() if e.kind == "index"]
    built: list[tuple[Name, Name | None]] = [pair for pair in indexes if pair[1] in tables]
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
