"""Starts a harness, explores or replays it, and makes the report."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from ..conformance.explore.child import Child, HarnessTarget
from ..conformance.explore.explorer import Explorer
from ..conformance.explore.search import Bounds
from ..conformance.explore.trace_file import VERSION, SavedSchedule, save_schedule
from ..conformance.explore.verdict import ExploreReporter, outline
from ..core.finding import Report
from ..core.progress import progress_bar
from ..spec.errors import CannotCheck, did_you_mean
from .config import Config
from .machines import machine_named
from .render.explore import as_report

_GRAVEST_FIRST = ("fail", "inconclusive", "pass", "unsupported")


@contextmanager
def _explorer(config: Config, target: HarnessTarget) -> Iterator[Explorer]:
    with closing(Child(target)) as child:
        name = child.description.machine
        yield Explorer(child, None if name is None else machine_named(config, name))


def explored(config: Config, target: HarnessTarget, bounds: Bounds) -> Report:
    with _explorer(config, target) as explorer, progress_bar("executions") as bar:
        explorer.explore(bounds, bar.update)
    verdict, traces = ExploreReporter(explorer.terms, explorer.tally), {}
    for index, found in enumerate(verdict.standing()):
        saved = SavedSchedule(VERSION, target.name, found.schedule, found.patient)
        with suppress(OSError):  # the finding has the steps too
            traces[index] = save_schedule(
                target.folder / ".plangate" / "traces", found.violation.rule, saved
            )
    unchecked, tried = verdict.unchecked(bounds.seconds), verdict.bounds(quick=bounds.quick)
    return as_report(
        verdict, target.name, target.folder, unchecked=unchecked, bounds=tried, traces=traces
    )


def replayed(config: Config, target: HarnessTarget, saved: SavedSchedule, path: Path) -> Report:
    with _explorer(config, target) as explorer:
        actions = explorer.terms.description.actions
        for step in saved.schedule:
            if step.action not in actions:
                hint = did_you_mean(step.action, actions)
                raise CannotCheck(f"{path}: {target.name} has no action {step.action!r}{hint}")
        followed = explorer.replay(saved.schedule, patient=saved.patient).followed
    strayed = f"the code no longer reaches a point of {path}; run `plangate explore` again"
    return as_report(
        ExploreReporter(explorer.terms, explorer.tally),
        target.name,
        target.folder,
        unchecked=[] if followed else [strayed],
        bounds=outline(saved.schedule),
        traces={},
    )


def joined(reports: Mapping[str, Report]) -> Report:
    """Those of several harnesses as one."""
    first, *others = parts = list(reports.values())
    if not others:
        return first
    by_rule = zip(*(part.rules for part in parts), strict=True)
    findings = {(it.rule, it.path, it.line): it for part in reversed(parts) for it in part.findings}
    return Report(
        summary="; ".join(f"{name}: {part.summary}" for name, part in reports.items()),
        findings=list(findings.values()),
        rules=[min(each, key=lambda it: _GRAVEST_FIRST.index(it.result)) for each in by_rule],
        unchecked=[f"{name}: {why}" for name, part in reports.items() for why in part.unchecked],
        details=[line for part in parts for line in part.details],
        diagrams={title: it for part in parts for title, it in part.diagrams.items()},
        result={"harnesses": [part.result for part in parts]},
        root=first.root,
    )
