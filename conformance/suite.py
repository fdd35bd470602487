"""The suite as a whole: conform an engine, or replay a trace on it."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from ..core.finding import Finding, Report
from ..core.options.conform import ConformOptions
from ..core.rules import catalogue
from ..spec.errors import CannotCheck
from .driver.blame import failure_of
from .driver.link import EngineBroke
from .driver.outcome import Breakdown, ConformOutcome, merged
from .driver.runner import ConformRun
from .driver.session import Session
from .driver.symptoms import Excuses, Symptom
from .driver.target import Target
from .driver.trace_file import load_trace
from .reporter import ConformResult, Reporter

TRACES = Path(".plangate", "traces")
_STALE = "this known failure no longer fails; remove it from known-failures"


@dataclass(frozen=True, slots=True)
class Suite:
    target: Target
    options: ConformOptions
    root: Path  # that the options' paths are relative to

    def conform(
        self,
        *,
        fail_fast: bool = False,
        progress: Callable[[int], object] = int,
        expect: Callable[[int], object] = int,
        shards: Callable[[ConformRun], Iterable[ConformOutcome]] = ConformRun.shards,
    ) -> Report[ConformResult]:
        """`shards` may have other processes take a share of the run."""
        options = self.options
        known, stale = self._known_failures()
        excuses = Excuses(options.waive, known)
        run = ConformRun(
            self.target, options.seed, options.steps, excuses, fail_fast, progress, expect
        )
        reporter = Reporter(self.target, merged(shards(run)), options, self.root / TRACES)
        return reporter.report(excuses, stale)

    def replay(self, path: Path) -> Report[ConformResult]:
        """Every rule counts here, waived or known: the point is to see the trace fail."""
        saved = load_trace(path)
        with Session(self.target) as session:
            trace, oracle = saved.commands_for(session.contract), session.new_oracle()
            failure = breakdown = None
            try:
                failure = failure_of(session, trace, oracle)
            except EngineBroke as error:
                breakdown = Breakdown(str(error), session.episode)
            except CannotCheck as error:
                raise CannotCheck(f"{path}: {error}") from None
        outcome = session.outcome(oracle)
        outcome.failures, outcome.breakdown = [failure] if failure else [], breakdown
        ended_early = failure or breakdown
        outcome.commands = len(ended_early.trace if ended_early else trace)
        report = Reporter(self.target, outcome).report()
        return replace(report, unchecked=[*report.unchecked, *oracle.unplayed])

    def _known_failures(self) -> tuple[set[Symptom], list[Finding]]:
        """How they show today. A fixed one must leave the list, or it would hide a relapse."""
        known, stale = set(), []
        for entry in self.options.known_failures:
            for path in (self.root / name for name in entry.traces):
                symptoms = {each for each in self._symptoms(path) if each.rule == entry.rule}
                known |= symptoms
                if not symptoms:
                    stale.append(
                        Finding(rule=entry.rule, path=os.path.relpath(path), message=_STALE)
                    )
        return known, stale

    def _symptoms(self, path: Path) -> set[Symptom]:
        saved = load_trace(path)
        try:
            with Session(self.target, Excuses(waived=catalogue())) as session:
                trace = saved.commands_for(session.contract)
                failure_of(session, trace, session.new_oracle(), clamp=True)
        except EngineBroke as error:
            raise CannotCheck(f"replaying {os.path.relpath(path)}: {error}") from None
        return session.excused
