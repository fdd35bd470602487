"""A run's result: which steps failed, and what state the world was left in."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

from msgspec import UNSET, Struct, UnsetType, structs

from ....checkers.steps.analysis import Analysed
from ....checkers.steps.tally import CheckedPlan
from ....core.finding import Finding, Report
from ....core.results import Unwitnessed, rule_results
from ....core.words import counted
from ....sql.catalog import TEMPORARY
from ..history import Past, fold
from ..outcome import Outcome, State, StepOutcome
from ..ports import StepId, Trace
from ..step_run import NOT_AGAIN
from .journal_file import JournalFile
from .secrets import Secrets

RULE = "step-failed"


class StepResult(Struct, frozen=True):
    step: StepId
    tool: str
    effect: str
    depends_on: Sequence[StepId]
    changes: Sequence[str]
    state: State | Literal["would-run"]
    detail: str
    left: Trace | Literal["running"] | UnsetType = UNSET  # in the world; unset in a dry run
    returned: Any = UNSET


class RunResult(Struct, frozen=True):
    steps: Sequence[StepResult]
    cancelled: bool | UnsetType = UNSET
    journal: str | UnsetType = UNSET
    plans: Sequence[CheckedPlan] | UnsetType = UNSET  # if the check refused the plan


def refusal_report(checked: Report, summary: str) -> Report[RunResult]:
    plans = checked.result.plans if checked.result else ()
    return replace(checked, summary=summary, result=RunResult((), plans=plans))


def _row(each: Analysed, state: State | Literal["would-run"], detail: str) -> StepResult:
    step = each.step
    lasting = (c for c in each.footprint.changes(direct=True) if c.name.schema != TEMPORARY)
    changes = list(dict.fromkeys(map(str, lasting)))
    return StepResult(step.n, step.tool, step.effect, step.depends_on, changes, state, detail)


def rehearsal_report(
    checked: Report, steps: Sequence[Analysed], pasts: Mapping[StepId, Past], problems: list[str]
) -> Report[RunResult]:
    rows = [_rehearsed(each, pasts[each.step.n]) for each in steps]
    left = f"{sum(row.state != 'done' for row in rows)} of {counted(len(steps), 'step')}"
    summary = f"dry run, in which nothing was changed; {left} to run"
    return replace(checked, summary=summary, rules=(), unchecked=problems, result=RunResult(rows))


def _rehearsed(each: Analysed, past: Past) -> StepResult:
    if past.done:
        return _row(each, "done", "in an earlier run")
    parents = [str(n) for n in each.step.depends_on]
    when = f"after {'steps' if parents[1:] else 'step'} {', '.join(parents)}"
    when = when if parents else "at once"
    if past.attempts or each.step.recovery:
        when += ", if it has not happened yet"
    if each.step.effect == "destructive":
        when += ", with --allow-destructive"
    return _row(each, "would-run", when)


def outcome_report(
    checked: Report, outcome: Outcome, steps: Sequence[Analysed], journal: JournalFile
) -> Report[RunResult]:
    pasts = fold(journal.events())
    rows = [_ended(each, outcome.steps[each.step.n], pasts[each.step.n]) for each in steps]
    failures = [_failure(n, end) for n, end in outcome.steps.items() if end.state == "failed"]
    done = sum(row.state == "done" for row in rows)
    is_explained = outcome.succeeded or failures
    return Report(
        summary=f"{done} of {counted(len(steps), 'step')} done",
        findings=[*checked.findings, *failures],
        rules=rule_results(
            [RULE],
            failed={each.rule for each in failures},
            witnesses={RULE: done + len(failures)},
            unwitnessed=Unwitnessed("inconclusive"),
            inconclusive={} if is_explained else {RULE: ""},
        ),
        unchecked=[] if is_explained else ["the run was stopped; the same command resumes it"],
        result=RunResult(rows, outcome.cancelled and not outcome.succeeded, str(journal.path)),
    )


def _ended(each: Analysed, end: StepOutcome, past: Past) -> StepResult:
    left = "applied" if end.state == "done" else end.trace
    return structs.replace(
        _row(each, end.state, end.detail),
        left="running" if end.may_be_running else "nothing" if each.step.effect == "read" else left,
        returned=past.ended.returned if past.ended and past.ended.ok else UNSET,
    )


def _failure(n: StepId, end: StepOutcome) -> Finding:
    advice = "mend the cause, and the same command resumes"
    if end.may_be_running:
        advice = "make sure that its job has stopped; the same command looks for it and resumes"
    elif end.trace != "nothing" or NOT_AGAIN in end.detail:
        advice = (
            f"look at what it changed and mend the cause; then --rerun {n} runs it again even if "
            f"that could double its effect, and --mark-done {n} goes on if its success probes hold"
        )
    message = f"step {n} failed: {end.detail}"
    return Finding(rule=RULE, message=message, step=n, notes={"next": advice})


def scrubbed(report: Report[RunResult], secrets: Secrets) -> Report[RunResult]:
    hide = secrets.scrub_data
    findings = [
        replace(each, message=hide(each.message), source=hide(each.source), notes=hide(each.notes))
        for each in report.findings
    ]
    result = report.result or RunResult(())
    rows = [
        structs.replace(r, detail=hide(r.detail), changes=hide(r.changes)) for r in result.steps
    ]
    result = structs.replace(result, steps=rows)
    return replace(report, findings=findings, unchecked=hide(report.unchecked), result=result)
