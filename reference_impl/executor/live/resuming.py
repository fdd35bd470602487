"""Decides whether a journal speaks of this plan, this database and the world as it is."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from http.client import HTTPException

from ....checkers.steps.analysis import Analysed
from ....checkers.steps.graph import Graph
from ....checkers.steps.probes import Sight
from ....spec.steps import FileProbe, HttpProbe, SqlProbe, Step, StepPlan
from ....sql.catalog import Name
from ....sql.files import file_name, overlap
from ....sql.footprint import Action
from ..history import Past, action_of
from ..ports import StepId, WorldProbe
from ..step_run import explain
from .backend import Identity, SqlError
from .journal_file import StoredJournal
from .outside import Forbidden
from .probes import LiveProbes

RESTART = "pass --restart to set it aside and rely on the recovery probes"
TRUST = "if it is all there, pass --trust-journal"


def other_database(stored: StoredJournal, identity: Identity, *, is_trusted: bool) -> str | None:
    if stored.header.database != identity.place:
        return f"this is the journal of another database; name another with --journal, or {RESTART}"
    if stored.header.instance != identity.instance and not is_trusted:
        replaced = "the database was restored or replaced since this journal was begun"
        return f"{replaced}. If the work is gone, {RESTART}; {TRUST}"
    return None


def other_plan(
    stored: StoredJournal, plan: StepPlan, overruled: Collection[StepId], *, is_edited: bool
) -> str | None:
    """A plan may be corrected, as long as what the journal says of its steps stays true."""
    pasts, steps = stored.pasts, {step.n: step for step in plan.steps}
    marked = {n: past for n, past in pasts.items() if past.has_left_a_mark}
    conflicts = []
    for n, past in marked.items():
        if n not in steps:
            conflicts.append(f"step {n} is gone from it")
        elif is_edited and past.attempts and past.action is None:
            conflicts.append(f"the journal is too old to tell whether step {n} is as it was")
        elif n not in overruled and (why := _conflict(steps[n], past, pasts)):
            conflicts.append(f"step {n} {why} (--rerun {n} runs it again, from its start)")
    if not conflicts:
        return None
    done = ", ".join(str(n) for n, past in marked.items() if past.done) or "none"
    return (
        f"the plan has changed since this journal was begun (steps done: {done}): "
        f"{'; '.join(conflicts)}. Put the plan back to resume it, or {RESTART}"
    )


def _conflict(step: Step, past: Past, pasts: Mapping[StepId, Past]) -> str | None:
    unrun = [n for n in step.depends_on if not (pasts[n].done or pasts[n].attempts)]
    if past.done and unrun:
        return f"is done, and now waits on step {unrun[0]}"
    is_own_work = past.in_flight or (past.ended and past.ended.ok)
    if past.action in (None, action_of(step)) or (past.done and not is_own_work):
        return None
    # A tool that failed is judged by its probes, as ever. A handle speaks of the old call alone.
    has_failed = past.ended and not past.ended.ok and not past.handle
    return None if has_failed and not step.sql else "has acted with another tool or other args"


def lost_work(
    pasts: Mapping[StepId, Past],
    steps: Sequence[Analysed],
    graph: Graph,
    probes: LiveProbes,
    done: Collection[StepId],
) -> str | None:
    """A restored backup or a new workspace looks like the old, but for the work that is missing."""
    acted = [each for each in steps if pasts[each.step.n].has_left_a_mark]
    for each in acted:
        n = each.step.n
        if n not in done:
            continue
        for probe, sight in _lasting_probes(each):
            try:
                answer = probes.answer(each.step, probe)
                if answer.holds:
                    continue
                place = "the database" if sight else "the world"
                why = f"not in {place} (its success probe is false: {answer.seen})"
            except (SqlError, Forbidden, OSError, HTTPException) as error:
                why = f"its success probe has no answer ({explain(error)})"
            later = (o for o in acted if o is not each and not graph.waits(each.at, o.at))
            if not any(_may_undo(other, each, probe, sight) for other in later):
                gone = f"If the work is gone, pass --rerun {n} to do it again, or {RESTART}"
                return f"step {n} is done by this journal, but {why}. {gone}; {TRUST}"
    return None


def _lasting_probes(each: Analysed) -> Iterator[tuple[WorldProbe, Sight | None]]:
    """A read leaves nothing in a database or a service, which may have moved on since."""
    is_read = each.step.effect == "read"
    for probe, sight in each.success:
        if isinstance(probe, FileProbe) or (
            isinstance(probe, SqlProbe | HttpProbe) and not is_read
        ):
            yield probe, sight


def _may_undo(later: Analysed, done: Analysed, probe: WorldProbe, sight: Sight | None) -> bool:
    """Whether the plan gives a reason to think that `later` turns the probe false."""
    if later.step.effect == "read":
        return False
    if later.is_opaque and later.step.effect == "destructive":
        return True
    changes = later.footprint.changes()
    # What a step's own success probes look at is what it sets out to change.
    aims = {name for seen in later.success for name in _looked_at(*seen)}
    if not sight:
        is_destructive = later.step.effect == "destructive"  # it may move or delete its inputs
        aims |= {each.name for each in (later.footprint.accesses if is_destructive else changes)}
        return any(overlap(a, b) or overlap(b, a) for a in _looked_at(probe, None) for b in aims)
    if later.is_opaque:
        return not aims.isdisjoint(_looked_at(probe, sight))
    if later.footprint.unknown_calls or any(map(sight.sees, changes)):
        return True
    # Whatever goes takes its indexes, constraints and contents with it.
    touched = {change.name for change in done.footprint.changes()}
    touched |= {Name("schema", "", name.schema) for name in touched}
    return any(change.action == Action.REMOVES and change.name in touched for change in changes)


def _looked_at(probe: object, sight: Sight | None) -> list[Name]:
    if isinstance(probe, FileProbe | HttpProbe):
        return [file_name(probe.file if isinstance(probe, FileProbe) else probe.http)]
    return [access.name for access in sight.footprint.accesses] if sight else []
