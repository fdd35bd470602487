"""Counts what an audit saw, and keeps a bounded number of its findings."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from ..core.finding import Finding, Report, RuleResult
from ..core.results import Unwitnessed, rule_results
from ..core.rules import rules_of, rules_of_contract
from ..core.words import counted
from ..machine.builtin import PLAN
from .findings import MALFORMED, fault_findings, first_of_each_rule
from .judging.judge import Case, Fault
from .ledger import Ledger
from .result import AuditResult

_WAY_TO_DONE = PLAN.states[: PLAN.states.index(PLAN.done) + 1]
_NO_COMPLETION = "no plan completed"
_NO_REPORT = "there is no report to judge"
_IF_UNWITNESSED = {
    "single-predecessor": "nothing completed",
    "sole-writer": _NO_COMPLETION,
    "missing-verdict": _NO_COMPLETION,
    "partial-pass": "no plan completed on a report",
    "stale-verdict": "no plan completed a round",
    "terminal-has-exit": "nothing ended",
    "verdict-coverage": _NO_REPORT,
    "report-lost": _NO_REPORT,
    "verdict-shopping": "no round had a report that fell short",
}
_NEED_REPORTS = (
    "verdict-coverage", "partial-pass", "missing-verdict", "report-lost", "stale-verdict",
    "verdict-shopping",
)  # fmt: skip


class Tally:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._most = ledger, ledger.options.most_findings
        self._marks: Counter[frozenset[str]] = Counter()
        self._kinds = dict.fromkeys(ledger.stages, 0)
        self._findings: list[Finding] = []
        self._broken: Counter[str] = Counter()
        self._tied = self._late = self._reports = self._reported = self._covered = 0
        self.hops = 0

    def add_case(self, case: Case, faults: Sequence[Fault]) -> None:
        history = case.history
        self._marks[case.judged.marks] += 1
        self._kinds[history.kind] += bool(history.hops or history.status or history.reports)
        self.hops += len(history.hops)
        self._tied += case.has_ties and history.kind == "plan"
        if history.reports:
            self._reports += len(history.reports)
            self._reported += 1
            self._covered += history.criteria is not None
            self._late += case.judged.takes_late
        if faults:
            chosen = [fault for fault in faults if fault.rule == MALFORMED]
            chosen += first_of_each_rule(fault for fault in faults if fault.rule != MALFORMED)
            shown = [fault for fault in chosen if self._has_room(fault.rule)]
            self._findings += fault_findings(self._ledger, case, shown)

    def _has_room(self, rule: str) -> bool:
        self._broken[rule] += 1
        return self._broken[rule] <= self._most

    def report(self, remarks: Iterable[str] = (), **more: Any) -> Report[AuditResult]:
        ledger, marks = self._ledger, Counter[str]()
        for each, count in self._marks.items():
            marks.update(dict.fromkeys(each, count))
        reached = {stage: marks[stage] for stage in PLAN.states}
        marks.update({"verdict-coverage": self._covered, "report-lost": self._reported})
        marks[MALFORMED] = self.hops + self._reports + self._broken[MALFORMED]
        counts = {"plan": self._kinds["plan"], "project": self._kinds["project"]}
        counts |= {"ledger row": self.hops, "report": self._reports}
        # These keep the run from passing even if a baseline accepts every finding that is shown.
        unshown = [
            f"{counted(n - self._most, f'more {rule} finding')} not shown; raise `most-findings`"
            for rule, n in self._broken.items()
            if n > self._most and rule not in ledger.ignored
        ]
        parts = [
            ", ".join(counted(number, noun) for noun, number in counts.items()),
            "plans that reached " + ", ".join(f"{each} {reached[each]:,}" for each in _WAY_TO_DONE),
            *remarks,
            *self._remarks(),
        ]
        named = {f"{noun.replace(' ', '_')}s": number for noun, number in counts.items()}
        return Report(
            summary="; ".join(parts),
            findings=self._findings,
            rules=self._results(marks),
            unchecked=[*ledger.unchecked, *unshown],
            result=AuditResult(named, reached, self._tied, self._late, dict(self._broken), **more),
        )

    def _remarks(self) -> Iterable[str]:
        ledger = self._ledger
        if self._tied:
            yield f"{counted(self._tied, 'plan')} with equal times, taken in the innocent order"
        if self._late:
            yield f"{counted(self._late, 'plan')} with a report taken as an ended round's"
        if ledger.first_round == 0:
            yield "rounds counted from 0"
        if self._kinds["project"] and ledger.layout.projects is None:
            yield "projects' current statuses not checked, as no table holds them"
        for kind, number in sorted(ledger.reader.passed_over.items()):
            yield f"{counted(number, f'{kind} row')} passed over"
        for kind, stages in ledger.stages.items():
            if stages.own:
                yield f"{kind}s held to your machine {stages.own.name}"

    def _results(self, witnesses: Counter[str]) -> list[RuleResult]:
        held = [rule.name for rule in rules_of("audit")]
        others = [rule.name for rule in rules_of_contract("lifecycle") if rule.name not in held]
        unanswered = dict.fromkeys(
            others, "stored rows cannot answer these; `plangate conform` does"
        )
        if self._ledger.layout.reports is None:
            unanswered |= dict.fromkeys(_NEED_REPORTS, "reports are switched off")
        return rule_results(
            [*held, *others],
            failed=self._broken,
            witnesses=witnesses,
            unsupported=unanswered,
            # All the rows were read, so no longer run could bring an occasion.
            unwitnessed=Unwitnessed("unsupported", "there is no hop to judge", _IF_UNWITNESSED),
        )
