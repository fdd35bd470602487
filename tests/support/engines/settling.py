"""All that an engine does without further input: rounds, judgements and the routing of stalls."""

from .model import FAILED, ITEM_REASONS, TAIL, still_open
from .storage import Storage


class Settling(Storage):
    def settle_all(self):
        for initiative in self.initiatives.values():
            self.settle(initiative.plans[-1])

    def settle(self, plan):
        while plan.live and self.advance(plan):
            pass
        if plan.live:
            self.close_lapsed(plan)
            reason = self.stall_reason(plan)
            if reason and not self.is_waiting(plan):
                self.route(plan, reason)

    def advance(self, plan):
        """Take one step, and say whether the status changed."""
        before = plan.status
        if before == "EXECUTING" and self.ready_to_integrate(plan):
            self.move(plan, "INTEGRATING")
        elif before in TAIL and self.has_regressed(plan):
            self.move(plan, "EXECUTING")
        elif before == "INTEGRATING":
            self.integrate(plan)
        elif before == "EVALUATING":
            self.evaluate(plan)
        return plan.status != before

    def is_wired(self, collaborator):
        return collaborator in self.wired

    def classes(self, plan):
        """Return the classes of the items that are not done."""
        return {self.classify(item) for item in plan.items.values()} - {"done"}

    def all_done(self, plan):
        return not self.classes(plan)

    def ready_to_integrate(self, plan):
        return self.all_done(plan)

    def has_regressed(self, plan):
        return not self.all_done(plan)

    # Integrate.

    def integrate(self, plan):
        if self.assembly_due(plan):
            self.open_assembly(plan)
        if self.is_assembled(plan):
            self.move(plan, "EVALUATING")

    def round_assembly(self, plan):
        return next(reversed(plan.this_round(plan.assemblies)), None)

    def assembly_due(self, plan):
        return self.is_wired("integrate") and not self.round_assembly(plan)

    def open_assembly(self, plan):
        plan.assemblies.append({"status": self.first_assembly_status, "round": plan.round})

    def assembly_status(self, plan):
        assembly = self.round_assembly(plan)
        return assembly["status"] if assembly else None

    def is_assembled(self, plan):
        return self.assembly_status(plan) == "COMPLETED"

    def assembly_failed(self, plan):
        return self.assembly_status(plan) in FAILED

    # Evaluate.

    def evaluate(self, plan):
        report = self.round_report(plan)
        if report and self.passes(report["verdicts"]):
            self.complete(plan)
        elif self.judgement_due(plan):
            self.open_judgement(plan)

    def round_report(self, plan):
        return next(reversed(plan.this_round(plan.reports)), None)

    def passes(self, verdicts):
        return all(entry["outcome"] == "met" for entry in verdicts)

    def complete(self, plan):
        self.move(plan, "COMPLETED", actor="evaluate")

    def can_judge(self, plan):
        return self.is_wired("evaluate") and bool(plan.owner.criteria)

    def is_being_judged(self, plan):
        return bool(still_open(plan.this_round(plan.judgements)))

    def attempts_used(self, plan):
        return len(plan.this_round(plan.judgements))

    def judgement_due(self, plan):
        return (
            self.can_judge(plan)
            and not self.round_report(plan)
            and not self.is_being_judged(plan)
            and self.attempts_used(plan) < self.settings["max_attempts"]
        )

    def open_judgement(self, plan):
        plan.judgements.append({"open": True, "round": plan.round})

    # Stalls.

    def stall_reason(self, plan):
        if plan.status == "EXECUTING":
            return self.item_stall(self.classes(plan))
        if plan.status == "INTEGRATING" and self.assembly_failed(plan):
            return "integration_failed"
        if plan.status == "EVALUATING" and self.evaluation_unmet(plan):
            return "evaluation_unmet"
        return None

    def item_stall(self, classes):
        if not classes or "live" in classes:
            return None
        if "stuck" not in classes:
            return "all_failed"
        return "mixed_dead" if "failed" in classes else "blocked"

    def evaluation_unmet(self, plan):
        report = self.round_report(plan)
        return bool(report) and not self.passes(report["verdicts"])

    def still_holds(self, plan, record):
        now, then = self.stall_reason(plan), record["reason"]
        return now == then or (now in ITEM_REASONS and then in ITEM_REASONS)

    def close_lapsed(self, plan):
        for records, close in (
            (plan.requests, self.closes_lapsed_requests),
            (plan.decisions, self.closes_lapsed_decisions),
        ):
            for record in still_open(records):
                if not self.still_holds(plan, record):
                    self.close_or_spare(record, close)

    def is_waiting(self, plan):
        return bool(still_open(plan.requests) or still_open(plan.decisions))

    def route(self, plan, reason):
        if self.may_replan(plan):
            self.open_request(plan, reason, granted=False)
        elif self.may_escalate(plan):
            self.open_decision(plan, reason)
        else:
            self.give_up(plan, reason)

    def may_replan(self, plan):
        return (
            self.is_wired("replan")
            and self.replan_switched_on(plan)
            and self.below_generation_cap(plan)
            and self.planner_errors(plan) < self.settings["max_attempts"]
        )

    def replan_switched_on(self, plan):
        return self.settings["auto_replan"]

    def below_generation_cap(self, plan):
        return plan.generation < self.settings["max_generations"]

    def planner_errors(self, plan):
        return sum(request["error"] for request in plan.requests)

    def may_escalate(self, plan):
        return self.is_wired("escalation")

    def open_request(self, plan, reason, granted):
        plan.requests.append({"open": True, "reason": reason, "granted": granted, "error": False})

    def open_decision(self, plan, reason):
        plan.decisions.append({"open": True, "reason": reason})
        self.notify(plan)

    def notify(self, plan):
        plan.notifications += 1

    def give_up(self, plan, reason):
        self.fail(plan, reason)
