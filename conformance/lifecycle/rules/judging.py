"""Rules on judgements, verdicts, reports and the hop to COMPLETED."""

from collections import Counter

from ....core.results import Breach, Ruling
from ....machine import records
from ....machine.verdicts import falls_short, malformation_of
from ....spec.lifecycle import COMPLETING_ACTOR, Stall
from ....spec.replies import StoredVerdict
from ..plan_scene import PlanScene
from ..terms import passes
from .ledger import latest_seq
from .routing import recorded_reasons


def sole_writer(scene: PlanScene) -> Ruling:
    forced = scene.sent == "force" and scene.command["status"] == "COMPLETED"
    if "COMPLETED" not in scene.entered:
        return forced
    if forced:
        return Breach("only the evaluate stage completes a plan", "an ordinary writer did")
    row = scene.completing_row()
    return records.sole_writer(row.actor, [COMPLETING_ACTOR]) if row else True


def verdict_coverage(scene: PlanScene) -> Ruling:
    if scene.sent != "verdict":
        return False
    problem = malformation_of(scene.command["verdicts"], scene.criteria)
    if problem is None:
        return False
    if scene.step.accepted or scene.new_reports or scene.moved:
        return Breach(f"the verdict is refused: {problem}", "it was taken")
    return scene.before.judgements[scene.command["judgement"]].open


def partial_pass(scene: PlanScene) -> Ruling:
    if scene.sent == "verdict":
        short = falls_short(entry["outcome"] for entry in scene.command["verdicts"])
    else:
        short = scene.round is not None and scene.round.outcome == "unmet"
    if short and "COMPLETED" in scene.entered:
        return records.PARTIAL_PASS
    return short and scene.op == "verdict"


def missing_verdict(scene: PlanScene) -> Ruling:
    if "COMPLETED" not in scene.entered:
        return scene.op == "judge_error"
    first, stored_later = _stored_first(scene), bool(scene.new_reports)
    return records.missing_verdict(bool(scene.criteria), first, stored_later)


def stale_verdict(scene: PlanScene) -> Ruling:
    if not scene.moved or not scene.before.judgements:
        return False
    due = "an earlier round's judgement or report moves nothing"
    if scene.sent in ("verdict", "judge_error") and not scene.is_this_rounds(
        scene.command["judgement"]
    ):
        return Breach(due, f"judgement {scene.command['judgement']} moved it")
    earlier = [passes(r) for r in scene.after.reports if not scene.is_this_rounds(r.judgement)]
    if "COMPLETED" in scene.entered and (
        breach := records.stale_completion(True in earlier, _stored_first(scene))
    ):
        return breach
    if (
        scene.stall != Stall.EVALUATION_UNMET
        and False in earlier
        and Stall.EVALUATION_UNMET in recorded_reasons(scene)
    ):
        return Breach(due, "it was taken as stalled on one")
    return scene.regressed


def _stored_first(scene: PlanScene) -> list[records.Stored]:
    row = scene.completing_row()
    return [
        records.Stored(scene.is_this_rounds(report.judgement), passes(report))
        for report in scene.after.reports
        if row is None or report.seq < row.seq
    ]


def report_lost(scene: PlanScene) -> Ruling:
    before, after = scene.before.reports, scene.after.reports
    if after[: len(before)] != before:
        return Breach("stored reports never change", "one changed or vanished")
    if scene.op != "verdict":
        return False
    if not scene.new_reports:
        if scene.step.due and scene.command.get("fault") != "report_write":
            return Breach("the verdict is stored as a report", "no report was added")
        return False
    report, judgement = scene.new_reports[0], scene.command["judgement"]
    given = [StoredVerdict(**entry) for entry in scene.command["verdicts"]]
    if Counter(report.verdicts) != Counter(given):
        return Breach("the verdict is stored as given", f"the report holds {report.verdicts}")
    if report.judgement != judgement:
        return Breach(f"the report names judgement {judgement}", f"it names {report.judgement}")
    if breach := records.miscounted([each.attempt for each in after], known=len(before)):
        return breach
    if report.seq <= latest_seq(scene.whole.before) or any(
        row.seq == report.seq or (row.seq < report.seq and row.to != "COMPLETED")
        for row in scene.rows
    ):
        due = "the report's seq is above every earlier one, and below the hops that it causes"
        return Breach(due, f"it is {report.seq}")
    return True


def verdict_shopping(scene: PlanScene) -> Ruling:
    if scene.round is None or scene.round.outcome != "unmet":
        return False
    return records.VERDICT_SHOPPING if scene.new_judgements else True


def extra_judgement(scene: PlanScene) -> Ruling:
    if not scene.new_judgements or (scene.round and scene.round.outcome == "unmet"):
        return False
    if len(scene.new_judgements) > 1:
        return Breach("one judgement at a time", f"{len(scene.new_judgements)} opened")
    if why_not := _why_no_judgement(scene, len(scene.before.judgements)):
        return Breach(f"no new judgement, as {why_not}", "one opened")
    return True


def judgement_wanted(scene: PlanScene, known: int) -> bool:
    """Whether a judgement must open, given the plan's first `known` judgements."""
    return _why_no_judgement(scene, known) is None


def _why_no_judgement(scene: PlanScene, known: int) -> str | None:
    if scene.round is None or scene.after.status != "EVALUATING":
        return "the plan is not EVALUATING"
    opened = scene.after.judgements[scene.round.first_judgement : known]
    if any(judgement.open for judgement in opened):
        return "one of this round is open"
    if "evaluate" not in scene.history.wired:
        return "evaluate is unwired"
    if not scene.criteria:
        return "there are no criteria"
    if scene.round.outcome:
        return "the round has a report"
    if len(opened) >= scene.history.settings["max_attempts"]:
        return "the round has used its max_attempts"
    return None
