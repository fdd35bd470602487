"""Turns what a run came to into a report: findings, and a result for each rule."""

import json
import os
import shlex
from collections.abc import Collection, Iterator
from pathlib import Path

from msgspec import Struct

from ..core.finding import Finding, Report, RuleResult
from ..core.options.conform import ConformOptions
from ..core.results import Unwitnessed, rule_results
from ..core.rules import rule_named
from ..core.words import counted
from ..machine.model import Edge
from .contracts import contract_of
from .driver.outcome import Breakdown, ConformOutcome, TakenEdge, Trace
from .driver.symptoms import NO_EXCUSES, Blamed, Excuses
from .driver.target import Target
from .driver.trace_file import save_trace

_FLAKY = (
    "it did not fail again on a new engine: is it settled when it replies, and does reset work?"
)
_NOT_KNOWN = (
    "no known failure of this rule shows in this way."
    " If it is the same bug, add this trace to that entry's `trace` list"
)
_TOUR_CUT = "the tour was cut short; try more --steps"
_NEEDLESS = "; it never fired, so this waiver can go"


class ConformResult(Struct, frozen=True, omit_defaults=True):
    engine: str
    contract: str
    capabilities: list[str]
    commands: int
    seed: int | None  # None for a replay
    edges: tuple[TakenEdge, ...] = ()

    @property
    def taken(self) -> dict[str, set[Edge]]:
        by_machine: dict[str, set[Edge]] = {}
        for machine, source, target in self.edges:
            by_machine.setdefault(machine, set()).add((source, target))
        return by_machine


class Reporter:
    """Without `options` it reports a replay, which answers only for the rules that it met."""

    def __init__(
        self,
        target: Target,
        outcome: ConformOutcome,
        options: ConformOptions | None = None,
        traces: Path | None = None,
    ) -> None:
        self._target, self._outcome, self._options = target, outcome, options
        self._traces = traces  # the folder to save them in
        self._contract = contract_of(outcome.capabilities)
        self._steps = (options.steps or self._contract.default_steps) if options else 0

    def report(
        self, excuses: Excuses = NO_EXCUSES, stale: Collection[Finding] = ()
    ) -> Report[ConformResult]:
        outcome = self._outcome
        findings = [*self._findings(excuses), *stale]
        rules = self._results({finding.rule for finding in findings})
        if self._options is None:
            rules = [rule for rule in rules if rule.witnesses or rule.result == "fail"]
        unchecked = [self._explain(outcome.breakdown)] if outcome.breakdown else []
        if not findings and all(rule.result in ("waived", "unsupported") for rule in rules):
            unchecked = unchecked or ["no rule was checked"]
        result = ConformResult(
            engine=outcome.engine,
            contract=self._contract.name,
            capabilities=sorted(outcome.capabilities),
            commands=outcome.commands,
            seed=self._options.seed if self._options else None,
            edges=tuple(sorted(outcome.taken)),
        )
        return Report(
            summary=self._summary(),
            findings=findings,
            rules=rules,
            unchecked=unchecked,
            result=result,
        )

    def _summary(self) -> str:
        outcome = self._outcome
        summary = f"{outcome.engine}, {counted(outcome.commands, 'command')}"
        if self._options:
            if outcome.has_toured and outcome.commands > self._steps:
                summary += f" (the whole tour, which does not fit in {self._steps:,})"
            summary += f", seed {self._options.seed}"
        if outcome.capabilities and (lacking := self._contract.lacking()):
            summary += f"; not declared, so not checked: {', '.join(lacking)}"
        return summary

    def _findings(self, excuses: Excuses) -> Iterator[Finding]:
        blamed, fallbacks = Blamed(excuses), self._contract.fallbacks
        known = {symptom.rule for symptom in excuses.known}
        failures = self._outcome.failures
        for failure in sorted(failures, key=lambda each: next(iter(each.breaches)) in fallbacks):
            news = blamed.news(failure.trace, failure.breaches)
            blamed.add(failure.trace, failure.breaches)
            replay = self._replay_notes(news[0], failure.trace) if news else {}
            for rule in news:
                breach = failure.breaches[rule]
                notes = {"due": breach.due, "happened": breach.happened}
                notes |= {"why": rule_named(rule).why} | replay
                if not failure.reproduced:
                    notes["flaky"] = _FLAKY
                if rule in known:
                    notes["new"] = _NOT_KNOWN
                yield Finding(
                    rule=rule,
                    message=f"{rule_named(rule).fires} ({counted(len(failure.trace), 'command')})",
                    trace=failure.trace,
                    story=failure.story,
                    notes=notes,
                )

    def _results(self, failed: set[str]) -> list[RuleResult]:
        outcome, options = self._outcome, self._options or ConformOptions.model_validate({})
        names = [rule.name for rule in self._contract.rules]
        is_cut = self._options and not (outcome.has_toured and outcome.commands >= self._steps)
        is_whole = not (is_cut or outcome.breakdown)
        why_cut = "" if failed or outcome.breakdown or outcome.has_toured else _TOUR_CUT
        advice = "failures ended every trace too soon" if failed else "try more --steps"
        return rule_results(
            names,
            failed=failed,
            witnesses=outcome.witnesses,
            unwitnessed=Unwitnessed("inconclusive", f"no witness; {advice}"),
            waived={
                rule: reason + (_NEEDLESS if is_whole and rule not in outcome.excused else "")
                for rule, reason in options.waive.items()
            },
            unsupported=self._contract.unsupported,
            inconclusive={} if is_whole else dict.fromkeys(names, why_cut),
            known={each.rule: each.reason for each in options.known_failures},
        )

    def _explain(self, breakdown: Breakdown) -> str:
        lines = [breakdown.message]
        if breakdown.trace:
            last = json.dumps(breakdown.trace[-1], ensure_ascii=False, separators=(",", ":"))
            lines.append(f"last command: {last}")
            notes = self._replay_notes("breakdown", breakdown.trace)
            lines += [f"{label}: {note}" for label, note in notes.items()]
        return "\n".join(lines)

    def _replay_notes(self, label: str, trace: Trace) -> dict[str, str]:
        if self._traces is None:
            return {}
        try:
            path = save_trace(self._traces, label, trace, self._contract.name)
        except OSError as error:
            return {"unsaved": f"{self._traces}: {error.strerror}"}
        folder = self._target.folder
        replay = f"plangate replay {shlex.quote(os.path.relpath(path, folder))} {self._target.flag}"
        if folder.resolve() != Path.cwd():
            replay = f"cd {shlex.quote(os.path.relpath(folder))} && {replay}"
        return {"replay": replay}
