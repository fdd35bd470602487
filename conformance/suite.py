"""The suite as a whole: conform an engine, or replay a trace on it."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from ..core.finding import Finding, Report
from ..core.options.conform import ConformOptions, KnownFailure
from ..spec.errors import CannotCheck
from .driver.blame import failure_of
from .driver.link import EngineBroke
from .driver.outcome import Breakdown, Outcome, merged
from .driver.runner import ConformRun
from .driver.session import Session
from .driver.target import Target
from .driver.trace_file import load_trace
from .reporter import ConformResult, Reporter

TRACES = Path(".plangate", "traces")


@dataclass(frozen=True, slots=True)
class Suite:
    target: Target
    options: ConformOptions
    root: Path  # that the options' paths are relative to

    def conform(self, **how: Any) -> Report[ConformResult]:
        """Takes the keywords of `run`."""
        stale = self.stale_known_failures()
        return self.report(self.run(**how).shards(), stale)

    def run(
        self,
        *,
        fail_fast: bool = False,
        progress: Callable[[int], object] = int,
        expect: Callable[[int], object] = int,
    ) -> ConformRun:
        options = self.options
        tolerated = {*options.waive, *(known.rule for known in options.known_failures)}
        return ConformRun(
            self.target, options.seed, options.steps, tolerated, fail_fast, progress, expect
        )

    def report(self, shards: Iterable[Outcome], stale: Sequence[Finding]) -> Report[ConformResult]:
        known = {each.rule: each.reason for each in self.options.known_failures}
        reporter = Reporter(
            self.target, self.root / TRACES, self.options.waive, known, self.options.steps
        )
        return reporter.report(merged(shards), seed=self.options.seed, extra=stale)

    def stale_known_failures(self) -> list[Finding]:
        """A known failure that is fixed must leave the list, or it would hide a relapse."""
        return [
            Finding(
                rule=known.rule,
                path=os.path.relpath(self.root / known.trace),
                message="this known failure no longer fails; remove it from known-failures",
            )
            for known in self.options.known_failures
            if not self._still_fails(known)
        ]

    def replay(self, path: Path) -> Report[ConformResult]:
        """Every rule counts here, waived or known: the point is to see the trace fail."""
        return Reporter(self.target, None).report(self._replayed(path), seed=None)

    def _still_fails(self, known: KnownFailure) -> bool:
        others = set(self.run().tolerated) - {known.rule}
        outcome = self._replayed(self.root / known.trace, others)
        if outcome.breakdown:
            raise CannotCheck(f"replaying {known.trace}: {outcome.breakdown.message}")
        return any(known.rule in failure.breaches for failure in outcome.failures)

    def _replayed(self, path: Path, tolerated: Iterable[str] = ()) -> Outcome:
        saved = load_trace(path)
        with Session(self.target, set(tolerated)) as session:
            trace = saved.commands_for(session.contract)
            oracle = session.new_oracle()
            try:
                failure = failure_of(session, trace, oracle)
            except EngineBroke as error:
                breakdown = Breakdown(str(error), session.episode)
                return replace(session.outcome(oracle), breakdown=breakdown)
            except CannotCheck as error:
                raise CannotCheck(f"{path}: {error}") from None
        commands, failures = (failure.trace, [failure]) if failure else (trace, [])
        return replace(session.outcome(oracle), commands=len(commands), failures=failures)
