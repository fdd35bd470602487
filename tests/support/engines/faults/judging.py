"""Faults in when a round is judged, and by which judgement."""

from ..base import Engine
from ..model import still_open


class LateVerdictCountsForNewRound(Engine):
    """While the plan is EVALUATING, any open judgement is taken as this round's."""

    rules = ("stale-verdict",)
    needs_history = True

    def on_verdict(self, plan, index, verdicts, fault):
        judgement = plan.judgements[index]
        if plan.status == "EVALUATING" and judgement["open"] and self.well_formed(plan, verdicts):
            judgement["round"] = plan.round
        return super().on_verdict(plan, index, verdicts, fault)


class OldUnmetReportStalls(Engine):
    """The plan's newest report is read, whichever round it is from."""

    rules = ("stale-verdict", "false-stall", "stuck-plan")
    needs_history = True

    def round_report(self, plan):
        return plan.reports[-1] if plan.reports else None


class StoredLatePassCompletes(Engine):
    """A passing report that came after its round completes a later one."""

    rules = ("stale-verdict", "missing-verdict")
    needs_history = True
    stale_verdict = "store"

    def round_report(self, plan):
        passing = (report for report in plan.reports if self.passes(report["verdicts"]))
        return next(passing, None) or super().round_report(plan)


class RestartCompletesFromOldPass(Engine):
    """Recovery finishes a lost completion, though its round has ended."""

    rules = ("stale-verdict", "missing-verdict")
    needs_history = True
    lost_completion = "rejudge"

    def recover(self, plan):
        super().recover(plan)
        for report in plan.reports:
            ended = plan.judgements[report["judgement"]]["round"] != plan.round
            if plan.status == "EVALUATING" and ended and self.passes(report["verdicts"]):
                self.complete(plan)


class PartialIsJudgedAgain(Engine):
    """A report with nothing `unmet` earns another try."""

    rules = ("verdict-shopping", "silent-stall")
    needs_history = False

    def round_report(self, plan):
        report = super().round_report(plan)
        outcomes = {entry["outcome"] for entry in report["verdicts"]} if report else set()
        retry = "partial" in outcomes and "unmet" not in outcomes
        return (
            None if retry and self.attempts_used(plan) < self.settings["max_attempts"] else report
        )


class RestartJudgesAgain(Engine):
    """Recovery judges each EVALUATING plan that has an attempt left, report or not."""

    rules = ("verdict-shopping",)
    needs_history = True

    def recover(self, plan):
        super().recover(plan)
        if self.round_report(plan) and self.attempts_used(plan) < self.settings["max_attempts"]:
            self.open_judgement(plan)


class PlannerErrorJudgesAgain(Engine):
    """After a planner error, the stage that stalled is run again."""

    rules = ("verdict-shopping",)
    needs_history = True

    def planner_failed(self, plan, request):
        super().planner_failed(plan, request)
        if self.round_report(plan):
            self.open_judgement(plan)


class OneJudgementTooMany(Engine):
    """The cap counts retries, not judgements."""

    rules = ("extra-judgement",)
    needs_history = True

    def attempts_used(self, plan):
        return super().attempts_used(plan) - 1


class JudgesWithoutCriteria(Engine):
    """A judgement opens with no criteria to judge."""

    rules = ("extra-judgement",)
    needs_history = False

    def can_judge(self, plan):
        return self.is_wired("evaluate")

    def well_formed(self, plan, verdicts):
        return bool(verdicts) and super().well_formed(plan, verdicts)


class JudgeBudgetInMemory(Engine):
    """A restart refills the round's attempts."""

    rules = ("extra-judgement",)
    needs_history = True

    def attempts_used(self, plan):
        return self.memory.get((plan, plan.round), 0)

    def open_judgement(self, plan):
        super().open_judgement(plan)
        self.memory[plan, plan.round] = self.attempts_used(plan) + 1


class FailedWriteIsFreeAttempt(Engine):
    """A judgement whose report could not be stored does not count."""

    rules = ("extra-judgement",)
    needs_history = True

    def report_write_failed(self, plan, index, verdicts):
        plan.judgements[index]["round"] = None


class OldJudgeErrorRetries(Engine):
    """An error from an ended round's judgement starts a retry in this one."""

    rules = ("extra-judgement", "stale-verdict")
    needs_history = True

    def on_judge_error(self, plan, judgement):
        accepted = super().on_judge_error(plan, judgement)
        spare = self.attempts_used(plan) < self.settings["max_attempts"]
        if accepted and spare and self.is_being_judged(plan):
            self.open_judgement(plan)
        return accepted


class JudgeBudgetSpansRounds(Engine):
    """Judgements of ended rounds use up this round's attempts."""

    rules = ("stuck-plan",)
    needs_history = True

    def attempts_used(self, plan):
        return len(plan.judgements)


class OldJudgementBlocksNew(Engine):
    """An ended round's open judgement keeps this round's from opening."""

    rules = ("stuck-plan", "stale-verdict")
    needs_history = True

    def is_being_judged(self, plan):
        return bool(still_open(plan.judgements))


class LostCompletionParks(Engine):
    """After a lost race the plan is neither completed nor judged again."""

    rules = ("stuck-plan",)
    needs_history = True

    def completion_write_failed(self, plan, report):
        report["written"] = False

    def complete(self, plan):
        if self.round_report(plan).get("written", True):
            super().complete(plan)


class OneJudgementAtATime(Engine):
    """One lock guards the judge, so a second initiative waits."""

    rules = ("stuck-plan",)
    needs_history = True

    def is_being_judged(self, plan):
        return any(still_open(each.this_round(each.judgements)) for each in self.all_plans())


class RestartDropsJudgementForGood(Engine):
    """A judgement that a restart closed is still marked as running."""

    rules = ("stuck-plan",)
    needs_history = True
    restart_closes_judgements = True

    def recover(self, plan):
        for judgement in still_open(plan.judgements):
            judgement["running"] = True
        super().recover(plan)

    def is_being_judged(self, plan):
        return any(each["open"] or "running" in each for each in plan.this_round(plan.judgements))


class ClosedJudgementTakesError(Engine):
    """A judge's error is acknowledged for a judgement that has closed."""

    rules = ("wrong-reply",)
    needs_history = False

    def on_judge_error(self, plan, judgement):
        super().on_judge_error(plan, judgement)
        return True


class CompletionRetriedOncePerProcess(Engine):
    """The flag that allows one retry of a lost completion is shared by all plans."""

    rules = ("stuck-plan",)
    needs_history = True

    def completion_write_failed(self, plan, report):
        report["written"] = self.memory.setdefault("retried", plan) is plan

    def complete(self, plan):
        if self.round_report(plan).get("written", True):
            super().complete(plan)


class LateReportHidesUnmet(Engine):
    """Only the newest report is read, so a late one hides this round's."""

    rules = ("verdict-shopping", "stale-verdict")
    needs_history = True
    stale_verdict = "store"

    def round_report(self, plan):
        return next(iter(plan.this_round(plan.reports[-1:])), None)
