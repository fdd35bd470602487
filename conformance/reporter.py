"""Turns what a run came to into a report: findings, and a result for each rule."""

import json
import os
import shlex
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from msgspec import Struct

from ..core.finding import Finding, Report, RuleResult
from ..core.results import Unwitnessed, rule_results
from ..core.rules import rule_named, rules_of_contract
from ..machine.model import Edge
from .contracts import contract_of
from .driver.outcome import Breakdown, Outcome, Trace
from .driver.target import Target
from .driver.trace_file import save_trace

_FLAKY = (
    "it did not fail again on a new engine: is it settled when it replies, and does reset work?"
)


class ConformResult(Struct, frozen=True, omit_defaults=True):
    engine: str
    contract: str
    capabilities: list[str]
    commands: int
    seed: int | None  # None for a replay
    edges: tuple[tuple[str, str, str], ...] = ()  # those taken: machine, source, target

    @property
    def taken(self) -> dict[str, set[Edge]]:
        by_machine: dict[str, set[Edge]] = {}
        for machine, source, target in self.edges:
            by_machine.setdefault(machine, set()).add((source, target))
        return by_machine


@dataclass(frozen=True, slots=True)
class Reporter:
    target: Target
    traces: Path | None  # the folder to save them in, if any
    waived: Mapping[str, str] = field(default_factory=dict)  # each rule with its reason
    known: Mapping[str, str] = field(default_factory=dict)
    steps: int | None = 0  # a run that sent fewer passes nothing; None for the contract's default

    def report(
        self, outcome: Outcome, *, seed: int | None, extra: Collection[Finding] = ()
    ) -> Report[ConformResult]:
        """Without a seed it is a replay, which answers only for the rules that it met."""
        contract = contract_of(outcome.capabilities)
        findings = [*self._findings(outcome), *extra]
        rules = self._results(outcome, {finding.rule for finding in findings})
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
        edges = sorted((name, *edge) for name, taken in outcome.taken.items() for edge in taken)
        declared = sorted(outcome.capabilities)
        result = ConformResult(
            outcome.engine, contract.name, declared, outcome.commands, seed, tuple(edges)
        )
        return Report(
            summary=summary, findings=findings, rules=rules, unchecked=unchecked, result=result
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

    def _results(self, outcome: Outcome, failed: set[str]) -> list[RuleResult]:
        contract = contract_of(outcome.capabilities)
        rules = rules_of_contract(contract.name, outcome.capabilities)
        names = [rule.name for rule in rules]
        steps = contract.default_steps if self.steps is None else self.steps
        ended_early = outcome.breakdown or outcome.commands < steps
        advice = "failures ended every trace too soon" if failed else "try more --steps"
        return rule_results(
            names,
            failed=failed,
            witnesses=outcome.witnesses,
            unwitnessed=Unwitnessed("inconclusive", f"no witness; {advice}"),
            waived=self.waived,
            unsupported={
                rule.name: f"needs {' or '.join(rule.needs)}"
                for rule in rules
                if rule.needs and contract.declared and contract.declared.isdisjoint(rule.needs)
            },
            inconclusive=dict.fromkeys(names if ended_early else (), ""),
            known=self.known,
        )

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
