"""Holds the rules of `watch` against what a run recorded."""

import linecache
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from ..core.finding import MOST_SOURCE, Finding, FlowStep, Report
from ..core.registry import Registry, require_whole
from ..core.results import Unwitnessed, rule_results
from ..core.rules import rules_of
from ..core.words import counted
from .evidence import MachineWrites
from .guards import GuardVerdict
from .project import WatchedProject
from .records import Ran, Recorded
from .repairs import repair_of
from .writes import StatusWrite

_WORST_FIRST = ("unguarded", "unreadable", "doubtful", "guarded")
_NO_INTERRUPTS = {"unguarded-write": "no machine has `interrupts`"}


@dataclass(frozen=True, slots=True)
class WriteLine:
    """A line of the source that updated a status column."""

    machine: str
    path: str
    line: int
    function: str
    states: Sequence[str]
    result: str  # the worst of its writes', as in `GuardVerdict`; "unjudged" with no interrupts
    guards: Sequence[str]
    statement: str


@dataclass(frozen=True, slots=True)
class WatchResult:
    writes: Sequence[WriteLine]


@dataclass
class RunRuling:
    witnesses: int
    findings: list[Finding] = field(default_factory=list)


on_run = Registry[
    Callable[[MachineWrites], RunRuling | None]
]()  # None: the machine does not ask for it


def check_run(
    project: WatchedProject,
    recorded: Recorded,
    *,
    failure: str | None,
    standing: Callable[[list[Finding], list[tuple[str, str, int]]], list[Finding]],
) -> Report[WatchResult]:
    """`failure` says how the command failed, if it did. `standing` applies `# lint-allow`."""
    machines = [MachineWrites(project, each, recorded) for each in project.machines]
    candidates: list[Finding] = []
    witnesses: Counter[str] = Counter()
    for evidence in machines:
        for rule, check in on_run.items():
            if (checked := check(evidence)) is not None:
                witnesses[rule] += checked.witnesses
                candidates += checked.findings
    found: dict[object, Finding] = {}
    for each in sorted(candidates, key=lambda finding: (finding.doubtful, not finding.edge)):
        if not (failure and each.rule == "unexecuted-write"):  # it may have stopped short of it
            found.setdefault((each.path, each.line, each.rule), each)
    sites = [site for evidence in machines for site in _sites(evidence)]
    guarded = [("unguarded-write", e.path, e.line) for e in sites if e.result == "guarded"]
    findings = standing(list(found.values()), guarded)
    unchecked = [
        *filter(None, [failure]),
        *(f"the recorder failed, and may have missed writes: {e}" for e in sorted(recorded.faults)),
        *(gap for evidence in machines for gap in evidence.gaps()),
    ]
    return Report(
        summary=f"{counted(len(sites), 'write site')}, {counted(len(machines), 'machine')}",
        findings=sorted(findings, key=lambda each: (each.path, each.line, each.rule)),
        rules=rule_results(
            (rule for rule in on_run if rule in witnesses or rule == "unguarded-write"),
            failed={finding.rule for finding in findings},
            witnesses=witnesses,
            unwitnessed=Unwitnessed("pass"),
            unsupported={} if "unguarded-write" in witnesses else _NO_INTERRUPTS,
            inconclusive=dict.fromkeys(witnesses, "") if unchecked else {},
        ),
        unchecked=unchecked,
        result=WatchResult(sites),
        root=project.root,
    )


@on_run("unguarded-write")
def unguarded_write(evidence: MachineWrites) -> RunRuling | None:
    if not evidence.machine.interrupts:
        return None
    findings = []
    for write, verdict in evidence.verdicts.items():
        if verdict.overwritten is None:
            continue
        name, state = write.column.name, verdict.written or "another value"
        action = f"writes the {name} that it loaded back" if write.writes_back else f"sets {state}"
        message = f"{action}, and would overwrite {verdict.overwritten}"
        if verdict.result == "doubtful":
            message = f"{action}, and may overwrite {verdict.overwritten}: {verdict.reason}"
        notes = {"repair": repair_of(write, verdict.overwritten)}
        if rival := verdict.rival:
            where = f"{rival.frame.path}:{rival.frame.line}"
            notes = {"rival": f"{where} sets {verdict.overwritten}", **notes}
        findings.append(_finding(evidence, "unguarded-write", write, message, notes, verdict))
    return RunRuling(len(evidence.verdicts), findings)


@on_run("sole-writer")
def sole_writer(evidence: MachineWrites) -> RunRuling | None:
    if (writers := evidence.watched.writers) is None:
        return None
    done = evidence.machine.done
    stores = [each for each in evidence.writes if each.stores(done) and not each.writes_back]
    only = f"only {', '.join(writers)} may" if 0 < len(writers) <= 2 else "it is not in `writers`"
    notes = {"repair": "go through a listed writer, or add `# lint-allow: sole-writer -- <reason>`"}
    findings = [
        _finding(evidence, "sole-writer", write, f"stores {done}, but {only}", notes)
        for write in stores
        if not evidence.is_under(write, writers)
    ]
    return RunRuling(len(stores), findings)


@on_run("unexecuted-write")
def unexecuted_write(evidence: MachineWrites) -> RunRuling | None:
    ran, done = evidence.recorded.ran, evidence.machine.done
    sites = [site for site in evidence.watched.done_writes if site.certain]
    if not sites or not evidence.has_states:
        return None
    # A file that is run as a script is not imported, and gets no probes.
    frames = [frame for write in evidence.writes for frame in write.record.frames]
    unprobed = [frame for frame in frames if Ran(frame.path, 0) not in ran]
    in_scripts = {evidence.project.function_at(frame) for frame in unprobed}
    findings = [
        Finding(
            rule="unexecuted-write",
            message=f"{evidence.machine.name}: {site.writer} writes {done}, and no test ran that",
            path=site.path,
            line=site.line,
            source=(source := _source_line(evidence, site.path, site.line)),
            notes={"repair": "add a test that reaches it, or remove it"},
            identity=f"{evidence.machine.name}: {site.writer}: {' '.join(source.split())}",
        )
        for site in sites
        if Ran(site.path, site.line) not in ran and site.writer not in in_scripts
    ]
    return RunRuling(len(sites), findings)


require_whole(rules_of("watch"), on_run)


def _finding(
    evidence: MachineWrites,
    rule: str,
    write: StatusWrite,
    message: str,
    notes: dict[str, str],
    verdict: GuardVerdict | None = None,
) -> Finding:
    machine, frame = evidence.machine, write.frame
    function = evidence.project.function_at(frame)
    source = _source_line(evidence, frame.path, frame.line)
    others = [each for each in reversed(write.record.frames) if each is not frame]
    written = verdict.written if verdict else machine.done
    test = {"test": write.record.test} if write.record.test else {}
    return Finding(
        rule=rule,
        message=f"{machine.name}: {function} {message}",
        path=frame.path,
        line=frame.line,
        source=source,
        flow=[FlowStep(e.path, e.line, f"in {evidence.project.function_at(e)}") for e in others],
        notes={"statement": write.statement, **test, **notes},
        edge=(verdict.overwritten, written) if verdict and written else None,
        # A warning that turns into an error is a new fault.
        identity=f"{machine.name}: {function}: {' '.join(source.split())}"
        + (" (doubtful)" if verdict and verdict.result == "doubtful" else ""),
        doubtful=bool(verdict and verdict.result == "doubtful"),
    )


def _source_line(evidence: MachineWrites, path: str, line: int) -> str:
    linecache.checkcache(file := str(evidence.project.root / path))
    return linecache.getline(file, line).rstrip()[:MOST_SOURCE]


def _sites(evidence: MachineWrites) -> Iterator[WriteLine]:
    def place(write: StatusWrite) -> tuple[str, int]:
        return write.frame.path, write.frame.line

    for (path, line), group in groupby(sorted(evidence.updates, key=place), key=place):
        writes = list(group)
        judged = [(evidence.verdicts[e], e) for e in writes if e in evidence.verdicts]
        judged.sort(key=lambda pair: _WORST_FIRST.index(pair[0].result))
        yield WriteLine(
            evidence.machine.name,
            path,
            line,
            evidence.project.function_at(writes[0].frame),
            evidence.machine.in_order({state for each in writes for state in each.states}),
            judged[0][0].result if judged else "unjudged",
            sorted({verdict.reason for verdict, _ in judged if verdict.result == "guarded"}),
            (judged[0][1] if judged else writes[0]).statement,
        )
