"""Writing statuses and ledger rows, and what follows at once from a hop."""

from .choices import Choices
from .model import (
    ABANDONED,
    FAILED,
    LIVE,
    LIVE_BLOCKS,
    PROJECT_FOLLOWS,
    TAIL,
    TERMINAL,
    Plan,
    still_open,
)


class Storage(Choices):
    def forget(self):
        self.initiatives = {}
        self.seq = None
        self.memory = {}  # what a restart loses; the correct engine keeps nothing here

    def next_seq(self, initiative):
        counter = self if self.shared_seq else initiative
        counter.seq = self.first_seq if counter.seq is None else counter.seq + self.seq_step
        return counter.seq

    def log(self, initiative, index, before, after, actor):
        row = {
            "seq": self.next_seq(initiative),
            "entity": "project" if index is None else "plan",
            "plan": index,
            "from": before,
            "to": after,
            "actor": actor,
        }
        initiative.ledger.append(row | {"trace": {"id": 7}} if self.extra_fields else row)

    def move_project(self, initiative, status):
        if initiative.project != status:
            self.log(initiative, None, initiative.project, status, self.actor)
            initiative.project = status

    def mirror(self, plan):
        if plan.status in PROJECT_FOLLOWS and plan.owner.project != "CANCELLED":
            self.move_project(plan.owner, PROJECT_FOLLOWS[plan.status])

    def write_status(self, plan, status, actor=None, reason=None):
        self.log(plan.owner, plan.index, plan.status, status, actor or self.actor)
        plan.status, plan.failure_reason = status, reason

    def move(self, plan, status, actor=None, reason=None, mirror=True):
        before = plan.status
        self.write_status(plan, status, actor, reason)
        if mirror:
            self.mirror(plan)
        if status == "INTEGRATING":
            self.start_round(plan)
        elif status == "EXECUTING" and before in TAIL:
            self.end_round(plan)
        elif status in TERMINAL:
            self.end_plan(plan)

    def fail(self, plan, reason, mirror=True):
        self.move(plan, "FAILED", reason=reason, mirror=mirror)

    def add_plan(self, initiative, items, generation):
        specs = {item["id"]: item for item in items}
        states = {key: self.new_item(item) for key, item in specs.items()}
        plan = Plan(initiative, len(initiative.plans), generation, specs, states)
        initiative.plans.append(plan)
        self.write_status(plan, "PENDING_REVIEW")
        return plan

    def new_item(self, spec):
        return {"status": None, "reason": None} if spec["kind"] == "work" else {"chosen": None}

    def classify(self, item):
        """Return `done`, `live`, `failed` or `stuck` for an item or an assembly."""
        if "chosen" in item:
            return "live" if item["chosen"] is None else "done"
        status = item["status"]
        if status == "COMPLETED":
            return "done"
        if status is None or status in LIVE:
            return "live"
        if status == "BLOCKED" and item.get("reason") in LIVE_BLOCKS:
            return "live"
        return "failed" if status in FAILED else "stuck"

    def start_round(self, plan):
        plan.round += 1

    def end_round(self, plan):
        for assembly in plan.assemblies:
            if assembly["round"] == plan.round:
                if self.classify(assembly) in self.cancels_on_regress:
                    assembly["status"] = self.assembly_cancel_status
                else:
                    assembly["spared"] = True
        for judgement in still_open(plan.judgements):
            self.close_or_spare(judgement, self.closes_judgements_on_regress)

    def close_or_spare(self, record, close):
        if close:
            record["open"] = False
        else:
            record["spared"] = True

    def may_sweep(self, record):
        return self.sweeps_spared or not record.get("spared")

    def end_plan(self, plan):
        if plan.status in ABANDONED:
            self.cancel_tasks(plan)
            self.cancel_assemblies(plan)
        for records, close in (
            (plan.judgements, self.closes_terminal_judgements),
            (plan.requests, self.closes_terminal_requests),
            (plan.decisions, self.closes_terminal_decisions),
        ):
            for record in still_open(records):
                if close and self.may_sweep(record):
                    record["open"] = False

    def cancel_tasks(self, plan):
        for task in plan.tasks:
            kind = self.classify(task)
            if kind == "live" or (kind == "stuck" and self.cancels_stuck_tasks):
                self.cancel_task(task)

    def cancel_task(self, task):
        task.update(status=self.task_cancel_status, reason=self.task_cancel_reason)

    def cancel_assemblies(self, plan):
        for assembly in plan.assemblies:
            kind = self.classify(assembly)
            sweep = self.cancels_stuck_assemblies and self.may_sweep(assembly)
            if kind == "live" or (kind == "stuck" and sweep):
                self.cancel_assembly(assembly)

    def cancel_assembly(self, assembly):
        assembly["status"] = self.assembly_cancel_status

    def objective_done(self, initiative):
        return any(plan.status == "COMPLETED" for plan in initiative.plans)

    def show_initiative(self, initiative):
        shown = {
            "project": initiative.project,
            "objective_done": self.objective_done(initiative),
            "plans": [self.show_plan(plan) for plan in initiative.plans],
            "ledger": initiative.ledger,
        }
        return shown | {"title": initiative.name} if self.extra_fields else shown

    def show_plan(self, plan):
        shown = {
            "status": plan.status,
            "generation": plan.generation,
            "failure_reason": plan.failure_reason,
            "items": plan.items,
            "assemblies": plan.assemblies,
            "judgements": plan.judgements,
            "reports": plan.reports,
            "requests": plan.requests,
            "decisions": plan.decisions,
            "notifications": plan.notifications,
        }
        if self.extra_fields:
            shown["rows"] = len(plan.owner.ledger)
            shown["items"] = {key: item | {"owner": "pool"} for key, item in plan.items.items()}
        return shown
