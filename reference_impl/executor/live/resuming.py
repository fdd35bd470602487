"""Decides whether a journal speaks of this plan and this database."""

from collections.abc import Sequence

from ....checkers.steps.analysis import Analysed
from ....checkers.steps.graph import Graph
from ....checkers.steps.probes import Sight
from ....spec.errors import CannotCheck
from ....spec.steps import SqlProbe
from ....sql.catalog import Name
from ....sql.footprint import Action
from ..history import Past, fold
from ..ports import Answer
from .backend import Identity, SqlError
from .journal_file import StoredJournal
from .outside import Forbidden
from .probes import LiveProbes

RESTART = "pass --restart to set it aside and rely on the recovery probes"
TRUST = f"If the work is gone, {RESTART}; if it is all there, pass --trust-journal"


def has_left_a_mark(past: Past) -> bool:
    return past.done or past.in_flight or bool(past.ended and past.ended.trace != "nothing")


def is_blank(stored: StoredJournal) -> bool:
    """Nothing that it tells of has changed the world, so nothing is lost with it."""
    return not any(map(has_left_a_mark, fold(stored.events).values()))


def mismatch(
    stored: StoredJournal, key: str, identity: Identity, *, is_trusted: bool
) -> str | None:
    if stored.header.database != identity.place:
        return f"this is the journal of another database; name another with --journal, or {RESTART}"
    if stored.header.plan != key:
        done = ", ".join(str(n) for n, past in fold(stored.events).items() if past.done) or "none"
        return (
            f"the plan has changed since this journal was begun (steps done: {done}); "
            f"put the plan back to resume it, or {RESTART}"
        )
    if stored.header.instance != identity.instance and not is_trusted:
        return f"the database was restored or replaced since this journal was begun. {TRUST}"
    return None


def lost_work(
    stored: StoredJournal, steps: Sequence[Analysed], graph: Graph, probes: LiveProbes
) -> str | None:
    """A backup put in a database's place looks like it, but for the work that is missing."""
    pasts = fold(stored.events)
    acted = [each for each in steps if has_left_a_mark(pasts[each.step.n])]
    for each in acted:
        if not pasts[each.step.n].done or each.step.effect == "read":
            continue
        for probe, sight in each.success:
            if not isinstance(probe, SqlProbe) or sight is None:
                continue
            try:
                answer, error = probes.answer(each.step, probe), None
            except (SqlError, Forbidden) as raised:
                answer, error = Answer(False), raised
            later = (
                other for other in acted if other is not each and not graph.waits(each.at, other.at)
            )
            if answer.holds or any(_may_undo(other, each, sight) for other in later):
                continue
            if error:
                raise CannotCheck(f"cannot confirm that step {each.step.n} is done: {error}")
            return (
                f"step {each.step.n} is done by this journal, but not in the database "
                f"(its success probe is false: {answer.seen}). {TRUST}"
            )
    return None


def _may_undo(later: Analysed, done: Analysed, sight: Sight) -> bool:
    if later.step.effect == "read":
        return False
    changes = later.footprint.changes()
    if later.is_opaque or later.footprint.unknown_calls or any(map(sight.sees, changes)):
        return True
    # Whatever goes takes its indexes, constraints and contents with it.
    touched = {change.name for change in done.footprint.changes()}
    touched |= {Name("schema", "", name.schema) for name in touched}
    return any(change.action == Action.REMOVES and change.name in touched for change in changes)
