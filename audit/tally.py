"""Counts what an audit saw, and keeps a bounded number of its findings."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from ..core.finding import Finding, Report
from ..core.words import counted
from ..machine.builtin import PLAN
from .findings import MALFORMED, fault_findings, flaw_finding, in_telling_order
from .judging.course import Suspicion
from .judging.judge import Case, JudgedShape, RowFault
from .judging.rounds import TooTangled
from .judging.shape import LONGEST_REMEMBERED
from .ledger import Ledger
from .model.history import History, Instant
from .reading.times import shown
from .result import AuditResult, Explanation, LogCounts, SeenEdge
from .since import forgiven, is_older
from .verdict import results, unjudged_logs

_MOST_PENDING = 4_096  # shapes
_MOST_NAMED = 3  # ids, as examples


class AuditTally:
    def __init__(
        self, ledger: Ledger, ignored: Collection[str] = (), since: Instant | None = None
    ) -> None:
        self._ledger, self._ignored, self.since = ledger, ignored, since
        # What a shape comes to is counted once, for all its histories.
        self._pending: Counter[JudgedShape] = Counter()
        self._logs = {name: LogCounts() for name in ledger.standards}
        self._edges: Counter[tuple[str, str, str]] = Counter()
        self._reached: Counter[str] = Counter()
        self._findings: list[Finding] = []
        self._broken: Counter[str] = Counter()
        self._errors: Counter[str] = Counter()
        self._doubts: dict[str, list[str]] = defaultdict(list)  # ids, by rule
        self._reports = self._late = 0
        # These three are by machine.
        self.witnesses: dict[str, Counter[str]] = {name: Counter() for name in ledger.standards}
        self.rows: Counter[str] = Counter()
        self.left_out: Counter[str] = Counter()
        for flaw in ledger.unread():
            if self._admits(MALFORMED, flaw):
                self._findings.append(flaw_finding(ledger, "", flaw))

    def take(self, history: History) -> Case | None:
        """A history that runs across `since` is judged whole, and answers for its later part."""
        ledger, since = self._ledger, self.since
        is_past = since is not None and is_older(history, since)
        try:
            case = ledger.case(history)
        except TooTangled:
            if not is_past:
                columns = "`seq` and `round`" if history.reports else "`seq`"
                ledger.give_up(history.id, f"its rows allow too many orders; add {columns}")
            return None
        if is_past:
            self.left_out[history.kind] += 1
        else:
            self._add_case(case)
        if case.faults or case.judged.doubts:
            self._add_faults(case)
        return case

    def _add_case(self, case: Case) -> None:
        history, judged, pending = case.history, case.judged, self._pending
        pending[judged] = pending.get(judged, 0) + 1
        if len(pending) > _MOST_PENDING or len(history.hops) > LONGEST_REMEMBERED:
            self._settle()
        if case.has_ties:
            log = self._logs[history.kind]
            log.equal_times += 1
            if judged.course.is_reordered():
                log.reordered += 1
                log.reordered_ids += [history.id][: _MOST_NAMED - len(log.reordered_ids)]
        if history.reports and history.criteria is not None:
            self.witnesses[history.kind]["verdict-coverage"] += 1

    def _settle(self) -> None:
        for judged, count in self._pending.items():
            course, shape = judged.course, judged.course.shape
            states, log = course.states, self._logs[course.states.kind]
            witnesses = self.witnesses[states.kind]
            for rule in judged.witnessed:
                witnesses[rule] += count
            witnesses[MALFORMED] += count * (len(shape.moves) + len(shape.reports))
            self.rows[states.kind] += count * len(shape.moves)
            if shape.moves or shape.status or shape.reports:
                log.entities += count
            if shape.reports:
                witnesses["report-lost"] += count
                self._reports += count * len(shape.reports)
                self._late += count if course.takes_late() else 0
            for _, (source, target, _) in course.hops:
                self._edges[states.kind, source, target] += count
            seen = {shape.status or "", *(state for _, state in judged.entries)}
            seen.update(move.source for move in shape.moves)
            known = [state for state in seen if state and states.knows(state)]
            log.done += count if any(map(states.is_done, known)) else 0
            if course.standard.is_ledger and states.kind == "plan":
                self._reached.update(dict.fromkeys(map(states.stage, known), count))
        self._pending.clear()

    def _add_faults(self, case: Case) -> None:
        old = set() if self.since is None else forgiven(case, self.since)
        for rule in {rule for rule, event in case.judged.doubts if event not in old}:
            self._doubts[rule].append(case.history.id)
        ordered = in_telling_order(fault for fault in case.faults if fault.event not in old)
        self.show(case, [each for each in ordered if self._admits(each.rule, each.breach)])

    def _admits(self, rule: str, cause: object) -> bool:
        is_error = not isinstance(cause, Suspicion)
        self.count(rule, is_error=is_error)
        errors, most = self._errors[rule], self._ledger.options.most_findings
        return (errors if is_error else self._broken[rule] - errors) <= most

    def count(self, rule: str, *, is_error: bool) -> None:
        self._broken[rule] += 1
        self._errors[rule] += is_error

    def show(self, case: Case, faults: Sequence[RowFault]) -> None:
        if faults:
            self._findings += fault_findings(self._ledger, case, faults)

    def report(self, explanation: Explanation | None = None) -> Report[AuditResult]:
        """The renderer adds the summary."""
        self._settle()
        ledger, ignored = self._ledger, self._ignored
        errors = Counter(each.rule for each in self._findings if each.severity == "error")
        # These keep the run from passing even if a baseline accepts every finding that is shown.
        unshown = [
            f"{counted(number, f'more {rule} finding')} not shown; raise `most-findings`"
            for rule, number in (self._errors - errors).items()
            if rule not in ignored
        ]
        doubts = [
            f"the rows cannot tell whether {counted(len(ids), 'plan')} broke {rule}"
            f" ({', '.join(ids[:_MOST_NAMED])}): that depends on which round a report judged;"
            " select it as `round`"
            for rule, ids in self._doubts.items()
            if rule not in ignored
        ]
        unjudged = unjudged_logs(ledger, self.witnesses, self.rows)
        witnesses = sum(self.witnesses.values(), Counter[str]())
        return Report(
            summary="",
            findings=self._findings,
            rules=results(ledger, witnesses, self._broken, self._doubts),
            unchecked=[*ledger.unchecked, *unshown, *doubts, *unjudged],
            result=self._result(explanation),
        )

    def _result(self, explanation: Explanation | None) -> AuditResult:
        ledger, logs, since = self._ledger, self._logs, self.since
        for name, log in logs.items():
            states = ledger.standards[name].states
            log.rows, log.machine = self.rows[name], states.own.name if states.own else None
            log.done_state, log.is_ledger = states.machine.done, ledger.standards[name].is_ledger
        lifecycle = {name: log for name, log in logs.items() if log.is_ledger}
        plans, projects = (lifecycle.get(kind, LogCounts()) for kind in ("plan", "project"))
        reader = ledger.lifecycle_reader
        return AuditResult(
            counts={
                "plans": plans.entities,
                "projects": projects.entities,
                "ledger_rows": plans.rows + projects.rows,
                "reports": self._reports,
            },
            reached={stage: self._reached[stage] for stage in PLAN.states},
            plans_with_equal_times=plans.equal_times,
            plans_with_late_reports=self._late,
            findings_by_rule=dict(self._broken),
            histories=logs,
            edges=[
                SeenEdge(name, source or None, target, count)
                for (name, source, target), count in self._edges.items()
            ],
            passed_over=dict(sorted(reader.passed_over.items())) if reader else {},
            first_round=ledger.first_round,
            projects_table=ledger.layout.projects is not None,
            since=None if since is None else shown(since),
            left_out=None if since is None else self.left_out.total(),
            explanation=explanation,
        )
