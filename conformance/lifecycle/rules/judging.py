"""Rules on judgements, verdicts, reports and the hop to COMPLETED."""

from collections import Counter

from ....core.results import Breach, Result
from ....machine import records
from ....machine.verdicts import falls_short, malformation_of
from ....spec.lifecycle import COMPLETING_ACTOR, Stall
from ....spec.replies import StoredVerdict
from ..plan_context import PlanContext, on_plan
from ..terms import passes
from .ledger import latest_seq
from .routing import recorded_reasons


@on_plan("sole-writer")
def sole_writer(context: PlanContext) -> Result:
    forced = context.sent == "force" and context.command["status"] == "COMPLETED"
    if "COMPLETED" not in context.entered:
        return forced
    if forced:
        return Breach("only the evaluate stage completes a plan", "an ordinary writer did")
    row = context.completing_row()
    return records.sole_writer(row.actor, [COMPLETING_ACTOR]) if row else True


@on_plan("verdict-coverage")
def verdict_coverage(context: PlanContext) -> Result:
    if context.sent != "verdict":
        return False
    problem = malformation_of(context.command["verdicts"], context.criteria)
    if problem is None:
        return False
    if context.step.accepted or context.new_reports or context.moved:
        return Breach(f"the verdict is refused: {problem}", "it was taken")
    return context.before.judgements[context.command["judgement"]].open


@on_plan("partial-pass")
def partial_pass(context: PlanContext) -> Result:
    if context.sent == "verdict":
        short = falls_short(entry["outcome"] for entry in context.command["verdicts"])
    else:
        short = context.round is not None and context.round.outcome == "unmet"
    if short and "COMPLETED" in context.entered:
        return records.PARTIAL_PASS
    return short and context.op == "verdict"


@on_plan("missing-verdict")
def missing_verdict(context: PlanContext) -> Result:
    if "COMPLETED" not in context.entered:
        return context.op == "judge_error"
    first, stored_later = _stored_first(context), bool(context.new_reports)
    return records.missing_verdict(bool(context.criteria), first, stored_later)


@on_plan("stale-verdict")
def stale_verdict(context: PlanContext) -> Result:
    if not context.moved or not context.before.judgements:
        return False
    due = "an earlier round's judgement or report moves nothing"
    if context.sent in ("verdict", "judge_error") and not context.is_this_rounds(
        context.command["judgement"]
    ):
        return Breach(due, f"judgement {context.command['judgement']} moved it")
    earlier = [passes(r) for r in context.after.reports if not context.is_this_rounds(r.judgement)]
    if "COMPLETED" in context.entered and (
        breach := records.stale_completion(True in earlier, _stored_first(context))
    ):
        return breach
    if (
        context.stall != Stall.EVALUATION_UNMET
        and False in earlier
        and Stall.EVALUATION_UNMET in recorded_reasons(context)
    ):
        return Breach(due, "it was taken as stalled on one")
    return context.regressed


def _stored_first(context: PlanContext) -> list[records.Stored]:
    row = context.completing_row()
    return [
        records.Stored(context.is_this_rounds(report.judgement), passes(report))
        for report in context.after.reports
        if row is None or report.seq < row.seq
    ]


@on_plan("report-lost")
def report_lost(context: PlanContext) -> Result:
    before, after = context.before.reports, context.after.reports
    if after[: len(before)] != before:
        return Breach("stored reports never change", "one changed or vanished")
    if context.op != "verdict":
        return False
    if not context.new_reports:
        if context.step.due and context.command.get("fault") != "report_write":
            return Breach("the verdict is stored as a report", "no report was added")
        return False
    report, judgement = context.new_reports[0], context.command["judgement"]
    given = [StoredVerdict(**entry) for entry in context.command["verdicts"]]
    if Counter(report.verdicts) != Counter(given):
        return Breach("the verdict is stored as given", f"the report holds {report.verdicts}")
    if report.judgement != judgement:
        return Breach(f"the report names judgement {judgement}", f"it names {report.judgement}")
    if breach := records.miscounted([each.attempt for each in after], known=len(before)):
        return breach
    if report.seq <= latest_seq(context.whole.before) or any(
        row.seq == report.seq or (row.seq < report.seq and row.to != "COMPLETED")
        for row in context.rows
    ):
        due = "the report's seq is above every earlier one, and below the hops that it causes"
        return Breach(due, f"it is {report.seq}")
    return True


@on_plan("verdict-shopping")
def verdict_shopping(context: PlanContext) -> Result:
    if context.round is None or context.round.outcome != "unmet":
        return False
    return records.VERDICT_SHOPPING if context.new_judgements else True


@on_plan("extra-judgement")
def extra_judgement(context: PlanContext) -> Result:
    if not context.new_judgements or (context.round and context.round.outcome == "unmet"):
        return False
    if len(context.new_judgements) > 1:
        return Breach("one judgement at a time", f"{len(context.new_judgements)} opened")
    if why_not := why_no_judgement(context, len(context.before.judgements)):
        return Breach(f"no new judgement, as {why_not}", "one opened")
    return True


def why_no_judgement(context: PlanContext, known: int) -> str | None:
    """None if a judgement must open, given the plan's first `known` judgements."""
    if context.round is None or context.after.status != "EVALUATING":
        return "the plan is not EVALUATING"
    opened = context.after.judgements[context.round.first_judgement : known]
    if any(judgement.open for judgement in opened):
        return "one of this round is open"
    if "evaluate" not in context.history.wired:
        return "evaluate is unwired"
    if not context.criteria:
        return "there are no criteria"
    if context.round.outcome:
        return "the round has a report"
    if len(opened) >= context.history.settings["max_attempts"]:
        return "the round has used its max_attempts"
    return None
