"""Turns what a run came to into a report: findings, and a result for each rule."""

import json
import os
import shlex
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ...core.finding import Finding, Report, RuleResult
from ...core.rules import rule_named, rules_of_contract
from ..contracts import contract_of
from ..lifecycle.edges import diagrams
from .outcome import Breakdown, Outcome, Trace
from .target import Target
from .trace_file import save_trace

_FLAKY = (
    "it did not fail again on a new engine: is it settled when it replies, and does reset work?"
)


@dataclass(frozen=True, slots=True)
class Verdict:
    target: Target
    traces: Path | None  # the folder to save them in, if any
    waived: Mapping[str, str] = field(default_factory=dict)  # each rule with its reason
    known: Mapping[str, str] = field(default_factory=dict)
    steps: int | None = 0  # a run that sent fewer passes nothing; None for the contract's default

    def report(
        self, outcome: Outcome, *, seed: int | None, extra: Collection[Finding] = ()
    ) -> Report:
        """Without a seed it is a replay, which answers only for the rules that it met."""
        contract = contract_of(outcome.capabilities)
        findings = [*self._findings(outcome), *extra]
        failed = {finding.rule for finding in findings}
        rules = [
            self._result(rule.name, outcome, failed)
            for rule in rules_of_contract(contract.name, outcome.capabilities)
        ]
        if seed is None:
            rules = [rule for rule in rules if rule.witnesses or rule.result == "fail"]
        summary = f"{outcome.engine}, {outcome.commands:,} commands"
        if seed is not None:
            summary += f", seed {seed}"
        lacking = [each for each in contract.capabilities if each not in outcome.capabilities]
        if lacking and outcome.capabilities:
            summary += f"; not declared, so not checked: {', '.join(lacking)}"
        unchecked = [self._explain(outcome.breakdown, contract.name)] if outcome.breakdown else []
        if not findings and all(rule.result in ("waived", "unsupported") for rule in rules):
            unchecked = unchecked or ["no rule was checked"]
        facts = {
            "engine": outcome.engine,
            "contract": contract.name,
            "capabilities": sorted(outcome.capabilities),
            "commands": outcome.commands,
            "seed": seed,
        }
        return Report(
            summary=summary,
            findings=findings,
            rules=rules,
            unchecked=unchecked,
            facts=facts | ({"edges": sorted(outcome.hops)} if outcome.hops else {}),
            diagrams=diagrams(outcome.hops) if outcome.hops else {},
        )

    def _findings(self, outcome: Outcome) -> Iterator[Finding]:
        contract = contract_of(outcome.capabilities)
        told: set[str] = set()
        for failure in sorted(
            outcome.failures, key=lambda each: next(iter(each.breaches)) in contract.fallbacks
        ):
            untold = [rule for rule in failure.breaches if rule not in told]
            told.update(untold)
            replay = self._replay_notes(untold[0], failure.trace, contract.name) if untold else {}
            for rule in untold:
                breach = failure.breaches[rule]
                notes = {"due": breach.due, "happened": breach.happened}
                notes |= {"why": rule_named(rule).why} | replay
                if not failure.reproduced:
                    notes["flaky"] = _FLAKY
                yield Finding(
                    rule=rule,
                    message=f"{rule_named(rule).fires} ({len(failure.trace)} commands)",
                    trace=failure.trace,
                    story=failure.story,
                    notes=notes,
                )

    def _result(self, rule: str, outcome: Outcome, failed: set[str]) -> RuleResult:
        witnesses = outcome.witnesses.get(rule, 0)
        contract = contract_of(outcome.capabilities)
        needs = contract.needs_one_of.get(rule, (contract.name,))
        steps = contract.default_steps if self.steps is None else self.steps
        if rule in failed:
            return RuleResult(rule, "fail", witnesses)
        if rule in self.waived:
            return RuleResult(rule, "waived", witnesses, self.waived[rule])
        if outcome.capabilities and outcome.capabilities.isdisjoint(needs):
            return RuleResult(rule, "unsupported", witnesses, f"needs {' or '.join(needs)}")
        if outcome.breakdown or outcome.commands < steps:
            return RuleResult(rule, "inconclusive", witnesses)
        if rule in self.known:
            return RuleResult(rule, "known-failure", witnesses, self.known[rule])
        if witnesses:
            return RuleResult(rule, "pass", witnesses)
        advice = "failures ended every trace too soon" if failed else "try more --steps"
        return RuleResult(rule, "inconclusive", 0, f"no witness; {advice}")

    def _explain(self, breakdown: Breakdown, contract: str) -> str:
        lines = [breakdown.message]
        if breakdown.trace:
            last = json.dumps(breakdown.trace[-1], ensure_ascii=False, separators=(",", ":"))
            lines.append(f"last command: {last}")
            notes = self._replay_notes("breakdown", breakdown.trace, contract)
            lines += [f"{label}: {note}" for label, note in notes.items()]
        return "\n".join(lines)

    def _replay_notes(self, label: str, trace: Trace, contract: str) -> dict[str, str]:
        if self.traces is None:
            return {}
        try:
            path = save_trace(self.traces, label, trace, contract)
        except OSError as error:
            return {"unsaved": f"{self.traces}: {error.strerror}"}
        folder = self.target.folder
        replay = f"plangate replay {shlex.quote(os.path.relpath(path, folder))} {self.target.flag}"
        if folder.resolve() != Path.cwd():
            replay = f"cd {shlex.quote(os.path.relpath(folder))} && {replay}"
        return {"replay": replay}
