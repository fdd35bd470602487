"""The suite as a whole: conform an engine, or replay a trace on it."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..core.finding import Finding, Report
from ..core.options.conform import ConformOptions, KnownFailure
from ..spec.errors import CannotCheck
from .driver.blame import failure_of
from .driver.link import EngineBroke
from .driver.outcome import Breakdown, Outcome, merged
from .driver.runner import Run
from .driver.session import Session
from .driver.target import Target
from .driver.trace_file import load_trace
from .driver.verdict import Verdict

TRACES = Path(".plangate", "traces")


@dataclass(frozen=True, slots=True)
class Suite:
    target: Target
    options: ConformOptions
    root: Path  # that the options' paths are relative to

    def conform(self, **how: Any) -> Report:
        """Takes the keywords of `run`."""
        stale = self.stale_known_failures()
        return self.report(self.run(**how).legs(), stale)

    def run(
        self,
        *,
        fail_fast: bool = False,
        progress: Callable[[int], object] = int,
        expect: Callable[[int], object] = int,
    ) -> Run:
        options = self.options
        tolerated = {*options.waive, *(known.rule for known in options.known_failures)}
        return Run(self.target, options.seed, options.steps, tolerated, fail_fast, progress, expect)

    def report(self, legs: Iterable[Outcome], stale: Sequence[Finding]) -> Report:
        known = {each.rule: each.reason for each in self.options.known_failures}
        verdict = Verdict(
            self.target, self.root / TRACES, self.options.waive, known, self.options.steps
        )
        return verdict.report(merged(legs), seed=self.options.seed, extra=stale)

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

    def replay(self, path: Path) -> Report:
        """Every rule counts here, waived or known: the point is to see the trace fail."""
        return Verdict(self.target, None).report(self._replayed(path), seed=None)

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
            outcome, oracle = Outcome(session.name, session.capabilities), session.new_oracle()
            try:
                failure = failure_of(session, trace, oracle)
                outcome.failures = [failure] if failure else []
                outcome.commands = len(failure.trace if failure else trace)
            except EngineBroke as error:
                outcome.breakdown = Breakdown(str(error), session.episode)
            except CannotCheck as error:
                raise CannotCheck(f"{path}: {error}") from None
        outcome.witnesses = dict(oracle.witnesses)
        outcome.hops = session.contract.hops(oracle)
        return outcome
