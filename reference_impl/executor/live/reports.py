"""Words a run's outcome: which steps failed, and what state the world was left in."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ....checkers.steps.analysis import Analysed
from ....core.finding import Finding, Report
from ....core.words import counted
from ....sql.catalog import TEMPORARY
from ..history import Past
from ..outcome import Outcome, StepOutcome
from ..ports import StepId
from .secrets import Secrets


def _row(each: Analysed, state: str, detail: str = "") -> dict[str, Any]:
    step = each.step
    changes = [c for c in each.footprint.changes(direct=True) if c.name.schema != TEMPORARY]
    return {
        "step": step.n,
        "tool": step.tool,
        "effect": step.effect,
        "depends_on": list(step.depends_on),
        "changes": list(dict.fromkeys(map(str, changes))),
        "state": state,
        "detail": detail,
    }


def rehearsal_report(
    checked: Report,
    steps: Sequence[Analysed],
    pasts: Mapping[StepId, Past],
    problems: Sequence[str],
) -> Report:
    rows = []
    for each in steps:
        past, parents = pasts[each.step.n], ", ".join(map(str, each.step.depends_on))
        notes = [
            f"after step{'s' * (len(each.step.depends_on) > 1)} {parents}"
            if parents
            else "at once",
            "if it has not happened yet" * bool(past.attempts or each.step.recovery),
            "with --allow-destructive" * (each.step.effect == "destructive"),
        ]
        detail = "in an earlier run" if past.done else ", ".join(filter(None, notes))
        rows.append(_row(each, "done" if past.done else "would-run", detail))
    count = sum(row["state"] != "done" for row in rows)
    return Report(
        summary="dry run, in which nothing was changed;"
        f" {count} of {counted(len(steps), 'step')} to run",
        findings=checked.findings,
        unchecked=problems,
        facts={"steps": rows},
    )


def outcome_report(
    checked: Report, outcome: Outcome, steps: Sequence[Analysed], pasts: Mapping[StepId, Past]
) -> Report:
    rows, findings = [], list(checked.findings)
    for each in steps:
        n = each.step.n
        end = outcome.steps[n]
        row = _row(each, end.state, end.detail) | {"left": _left(each, end)}
        ended = pasts[n].ended
        rows.append(row | ({"returned": ended.returned} if ended and ended.ok else {}))
        if end.state == "failed":
            message = f"step {n} failed: {end.detail}"
            findings.append(
                Finding(
                    rule="step-failed", message=message, step=n, notes={"next": _advice(n, end)}
                )
            )
    done = sum(end.state == "done" for end in outcome.steps.values())
    is_explained = outcome.succeeded or len(findings) > len(checked.findings)
    return Report(
        summary=f"{done} of {counted(len(steps), 'step')} done",
        findings=findings,
        unchecked=[] if is_explained else ["the run was stopped; the same command resumes it"],
        facts={"steps": rows, "cancelled": outcome.cancelled and not outcome.succeeded},
    )


def _left(each: Analysed, end: StepOutcome) -> str:
    """What the step has left in the world."""
    if end.may_be_running:
        return "running"
    if each.step.effect == "read":
        return "nothing"
    return "applied" if end.state == "done" else end.trace


def _advice(n: StepId, end: StepOutcome) -> str:
    if end.may_be_running:
        return "make sure that its job has stopped; the same command looks for it and resumes"
    again = "mend the cause, and the same command resumes"
    return (
        again
        if end.trace == "nothing" and "not run again" not in end.detail
        else (
            f"look at what it changed and {again}; "
            f"--rerun {n} lets it run again even if that could double its effect"
        )
    )


def scrubbed(report: Report, secrets: Secrets) -> Report:
    findings = [
        replace(
            finding,
            message=secrets.scrub(finding.message),
            source=finding.source and secrets.scrub(finding.source),
            notes=secrets.scrub_data(dict(finding.notes)),
        )
        for finding in report.findings
    ]
    steps: Any = report.facts.get("steps", [])
    rows = [
        row | {key: secrets.scrub_data(row[key]) for key in ("detail", "changes")} for row in steps
    ]
    unchecked = [secrets.scrub(reason) for reason in report.unchecked]
    facts = {**report.facts, "steps": rows}
    return replace(report, findings=findings, unchecked=unchecked, facts=facts)
