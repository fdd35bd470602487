"""Takes a plan through its steps in order, and notes what each does and what its probes see."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property, partial
from hashlib import sha256

from ...db.urls import redact
from ...spec.steps import SQL_TOOL, FileProbe, HttpProbe, Probe, SqlProbe, Step, StepPlan
from ...sql.catalog import TEMPORARY, Name
from ...sql.cursor import UnreadableSql
from ...sql.files import file_name, folders, overlap
from ...sql.footprint import Access, Action, Footprint, Missing
from ...sql.session import SqlSession
from ...sql.statements import analyse, run_statement
from .declared import apply_declared
from .formats import references
from .graph import Graph
from .probes import Sight, look
from .world import World

Seen = tuple[Probe, Sight | None]  # only a SQL probe has a sight


@dataclass(frozen=True, eq=False)
class Analysed:
    step: Step
    at: int  # its place in the graph's order
    footprint: Footprint
    success: Sequence[Seen]
    recovery: Sequence[Seen]

    @cached_property
    def changes(self) -> list[Access]:
        return self.footprint.changes()

    @cached_property
    def aims(self) -> list[Access]:
        """The changes that it names itself, and that outlast it."""
        return [
            change
            for change in self.footprint.changes(direct=True)
            if change.name not in self.footprint.scaffolding and change.name.schema != TEMPORARY
        ]

    @cached_property
    def digest(self) -> str:
        return digest(self.step)

    @property
    def is_declared(self) -> bool:
        return bool(self.step.reads or self.step.writes)

    @property
    def is_opaque(self) -> bool:
        """Nothing says what it touches."""
        is_derived = self.step.tool == SQL_TOOL and not self.footprint.unreadable
        return not is_derived and not self.is_declared

    def sees(self, seen: Seen, change: Access) -> bool:
        """Whether one of its probes could notice that change."""
        probe, sight = seen
        if sight:
            return sight.sees(change)
        if not isinstance(probe, FileProbe):
            return isinstance(probe, HttpProbe)
        path, changed = file_name(probe.file), change.name
        if str(changed).lower().endswith(f".{path.name}".lower()) or str(changed) == path.name:
            return True  # a file with a name such as model.weights, which we took for a table
        if overlap(path, changed):
            return True
        # A tool may leave a marker that it did not declare.
        is_input = Access(Action.READS, path) in self.footprint.accesses
        return not is_input and not self.step.sql and probe.file in self.step.args.values()


def digest(step: Step, *also: object) -> str:
    """Stands for what a step does, however its text is laid out."""
    content = [step.tool, step.effect, step.args, step.reads, step.writes, *also]
    text = " ".join(re.sub(r"\\[nrt]", " ", json.dumps(content, default=str)).split())
    return f"({sha256(redact(text).encode()).hexdigest()[:12]})"


def analyse_plan(plan: StepPlan, graph: Graph, world: World) -> list[Analysed]:
    catalog, found = world.catalog.copy(), []
    for at, task in enumerate(graph.tasks):
        step = plan.steps[int(task.pointer[-1])]
        waits_on = partial(graph.waits, at)
        session = SqlSession(world.grammar, catalog, run_statement, step=at, waits_on=waits_on)
        _run(session, step)
        found.append(Analysed(step, at, session.footprint, *_probed(session, step)))
    _join_folders(found)
    _join_results(found, graph)
    return found


def _probed(session: SqlSession, step: Step) -> tuple[list[Seen], list[Seen]]:
    sights: dict[tuple[str, bool], Sight] = {}  # one query often serves success and recovery

    def seen(probe: Probe) -> Seen:
        if not isinstance(probe, SqlProbe):
            return probe, None
        if (key := (probe.sql, probe.compares)) not in sights:
            sights[key] = look(session.sibling(), probe)
        return probe, sights[key]

    return [*map(seen, step.success)], [*map(seen, step.recovery)]


def _run(session: SqlSession, step: Step) -> None:
    footprint = session.footprint
    if step.sql is not None:
        analyse(session, step.sql)
        acts = footprint.changes() or footprint.side_effects
        unknown = footprint.opaque_calls()
        if unknown and not acts and step.effect != "read" and not footprint.unreadable:
            footprint.unreadable = f"it calls {unknown[0]}, whose body is not known"
    elif step.tool == SQL_TOOL:
        footprint.unreadable = "args.q must hold the SQL, as a string"
    try:
        apply_declared(session, step)
    except UnreadableSql as error:  # it reads a view that we could not
        footprint.unreadable = footprint.unreadable or str(error)


def _join_folders(steps: Sequence[Analysed]) -> None:
    """Reading a folder reads the files that steps write in it, and the other way round."""
    written = {c.name for each in steps for c in each.changes if c.name.kind == "file"}
    inside: dict[Name, list[Name]] = {}
    for name in sorted(written):
        for folder in folders(name):
            inside.setdefault(folder, []).append(name)
    patterns = sorted(name for name in written if "*" in name.name)
    for each in steps if written else ():
        accesses = each.footprint.accesses
        for action, name, _ in list(accesses):
            if name.kind != "file" or action != Action.READS:
                continue
            others = [folder for folder in folders(name) if folder in written]
            others += inside.get(name, [])
            others += [pattern for pattern in patterns if fnmatchcase(name.name, pattern.name)]
            if "*" in name.name:
                others += [other for other in sorted(written) if fnmatchcase(other.name, name.name)]
            for other in others:
                accesses.setdefault(Access(Action.READS, other), False)


def _join_results(steps: Sequence[Analysed], graph: Graph) -> None:
    """An argument such as `<node-2>` reads the result of that step."""
    for each in steps:
        for wanted in references(each.step.args, graph.places):
            name = Name("the result of step", "", str(wanted))
            each.footprint.accesses[Access(Action.READS, name)] = True
            if (source := graph.places.get(wanted)) is not None:
                steps[source].footprint.results.append(name)
            if source is None or source >= each.at:
                each.footprint.missing[Missing((name,), None, True)] = None
