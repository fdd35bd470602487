"""What each command does. An `on_` method that can refuse returns whether it accepted."""

from .model import ABANDONED, OUTCOMES, RUNNING, TAIL, Initiative, has_text, still_open
from .settling import Settling


class Effects(Settling):
    # The whole engine.

    def on_set(self, settings):
        self.settings = dict(settings)
        self.settle_all()

    def on_wire(self, collaborator):
        self.wired.add(collaborator)
        self.settle_all()

    def on_recompute(self):
        self.settle_all()

    def on_restart(self):
        self.memory = {}
        for plan in self.all_plans():
            self.recover(plan)
        self.settle_all()

    def all_plans(self):
        return [plan for initiative in self.initiatives.values() for plan in initiative.plans]

    def recover(self, plan):
        if self.restart_closes_judgements:
            for judgement in plan.judgements:
                judgement["open"] = False
        for request in still_open(plan.requests):
            closes = ("all",) if request["granted"] else ("all", "automatic")
            if self.restart_closes_requests in closes:
                self.drop_request(plan, request)

    def drop_request(self, plan, request):
        request["open"] = False

    # Initiatives and plans.

    def valid_items(self, items):
        return bool(items) and self.distinct_ids(items) and all(map(self.valid_item, items))

    def distinct_ids(self, items):
        return len({item["id"] for item in items}) == len(items)

    def valid_item(self, item):
        if item["kind"] == "work":
            return self.valid_artifacts(item.get("artifacts") or [])
        return bool(item.get("options"))

    def valid_artifacts(self, artifacts):
        return any(map(has_text, artifacts))

    def on_submit(self, name, criteria, items):
        if not self.valid_items(items):
            return False
        initiative = self.initiatives[name] = Initiative(name, list(criteria))
        if self.project_row_first:
            self.move_project(initiative, "PLANNING")
        self.add_plan(initiative, items, 0)
        self.move_project(initiative, "PLANNING")
        return True

    def can_cancel(self, initiative):
        return initiative.project not in ("COMPLETED", "CANCELLED")

    def on_cancel(self, initiative):
        if not self.can_cancel(initiative):
            return False
        if self.cancel_path == "project_first":
            self.move_project(initiative, "CANCELLED")
        self.cancel_plan(initiative)
        if self.cancel_path == "always_failed":
            self.move_project(initiative, "FAILED")
        self.move_project(initiative, "CANCELLED")
        return True

    def cancel_plan(self, initiative):
        plan = initiative.plans[-1]
        if plan.live:
            self.fail(plan, self.own_failure_reason, mirror=self.cancel_path != "direct")

    def can_review(self, plan):
        return plan.status == "PENDING_REVIEW"

    def on_review(self, plan, approve, dispatch):
        if not self.can_review(plan):
            return False
        if dispatch:
            self.dispatch_failed(plan, dispatch)
        else:
            self.move(plan, "EXECUTING" if approve else "REJECTED")
        return True

    def dispatch_failed(self, plan, how):
        if how in self.dispatch_through_executing:
            self.move(plan, "EXECUTING", mirror=self.mirrors_failed_dispatch)
        self.fail(plan, self.own_failure_reason)

    def on_force(self, plan, status):
        if status != "FAILED" or not plan.live:
            return False
        self.fail(plan, self.own_failure_reason)
        return True

    def on_replan(self, plan, items):
        if not plan.live or not self.valid_items(items):
            return False
        self.supersede(plan, items, self.next_generation(plan, None))
        return True

    def next_generation(self, plan, request):
        """`request` is None for an operator's replan."""
        return plan.generation + 1 if request and not request["granted"] else 0

    def supersede(self, plan, items, generation):
        if self.successor_row_first:
            self.add_plan(plan.owner, items, generation)
        self.move(plan, "SUPERSEDED")
        if not self.successor_row_first:
            self.add_plan(plan.owner, items, generation)

    # Work.

    def takes_work(self, plan):
        return plan.status in RUNNING

    def on_task(self, plan, item, status, reason):
        if not self.takes_work(plan):
            return False
        keep = self.keeps_idle_reason or status == "BLOCKED"
        plan.items[item].update(status=status, reason=reason if keep else None)
        return True

    def on_choose(self, plan, item, option):
        if not self.takes_work(plan):
            return False
        plan.items[item]["chosen"] = option
        return True

    def is_current(self, plan, record):
        return plan.status in TAIL and record["round"] == plan.round

    def on_assembly(self, plan, assembly, status):
        if plan.status in ABANDONED:
            return False
        if not self.is_current(plan, assembly) and not self.accepts_stale_assembly:
            return False
        assembly["status"] = status
        return True

    # Verdicts.

    def well_formed(self, plan, verdicts):
        named = [entry.get("criterion") for entry in verdicts]
        return self.covers(plan.owner.criteria, named) and self.sound_entries(verdicts)

    def covers(self, criteria, named):
        return len(named) == len(criteria) and all(criterion in named for criterion in criteria)

    def sound_entries(self, verdicts):
        return all(
            self.known_outcome(entry.get("outcome")) and self.has_evidence(entry)
            for entry in verdicts
        )

    def known_outcome(self, outcome):
        return outcome in OUTCOMES

    def has_evidence(self, entry):
        return has_text(entry.get("evidence"))

    def on_verdict(self, plan, index, verdicts, fault):
        judgement = plan.judgements[index]
        if not judgement["open"] or not self.well_formed(plan, verdicts):
            return False
        current = self.is_current(plan, judgement)
        if not current and self.stale_verdict == "refuse":
            return False
        judgement["open"] = False
        if not current and self.stale_verdict == "close":
            return True
        if fault == "report_write":
            self.report_write_failed(plan, index, verdicts)
            return True
        report = self.store_report(plan, index, verdicts)
        if current and fault == "completion_write":
            self.completion_write_failed(plan, report)
        return True

    def next_attempt(self, plan):
        return len(plan.reports) + 1

    def store_report(self, plan, index, verdicts):
        report = {
            "seq": self.next_seq(plan.owner),
            "attempt": self.next_attempt(plan),
            "judgement": index,
            "verdicts": [
                {key: entry.get(key) or "" for key in ("criterion", "outcome", "evidence")}
                for entry in verdicts
            ],
            "round": plan.judgements[index]["round"],
        }
        if self.report_summary:
            report["summary"] = self.report_summary
        plan.reports.append(report)
        return report

    def report_write_failed(self, plan, index, verdicts):
        """Nothing is stored, so settling judges the round again."""

    def completion_write_failed(self, plan, report):
        if self.lost_completion == "rejudge":
            report["round"] = None

    def on_judge_error(self, plan, judgement):
        if not judgement["open"]:
            return False
        judgement["open"] = False
        return True

    # Planner results and answers.

    def on_planner(self, plan, request, items):
        if not request["open"]:
            return False
        request["open"] = False
        if not self.usable_result(items):
            self.planner_failed(plan, request)
        elif self.request_holds(plan, request):
            self.supersede(plan, items, self.next_generation(plan, request))
        return True

    def usable_result(self, items):
        return self.valid_items(items)

    def planner_failed(self, plan, request):
        request["error"] = True

    def request_holds(self, plan, request):
        return self.still_holds(plan, request)

    def decision_holds(self, plan, decision):
        return self.still_holds(plan, decision)

    def on_answer(self, plan, decision, approve):
        if not decision["open"]:
            return False
        decision["open"] = False
        if self.decision_holds(plan, decision):
            (self.grant if approve else self.deny)(plan, decision)
        return True

    def deny(self, plan, decision):
        recorded = self.answer_reason == "recorded"
        self.fail(plan, decision["reason"] if recorded else self.stall_reason(plan))

    def grant(self, plan, decision):
        if self.is_wired("replan"):
            self.open_request(plan, self.stall_reason(plan) or decision["reason"], granted=True)
        elif self.unwired_approval == "fail":
            self.deny(plan, decision)
