"""Translates protocol 1 for the orchestrator: `plangate conform --engine adapter:Adapter`."""

from dataclasses import asdict

from orchestrator.errors import RefusedError
from orchestrator.model import PlanStatus, Settings
from orchestrator.rollup import Role
from orchestrator.tasks import TaskStatus, route
from orchestrator.testing import Sandbox

CAPABILITIES = ["lifecycle", "decision-items", "regression", "revival", "auto-replan"]
CAPABILITIES += ["escalation", "degraded", "settings", "storage-faults", "restart"]
# A status that is not listed has the protocol's name, in lower case.
NAMES = {"draft": "PENDING_REVIEW", "approved": "EXECUTING", "dispatching": "EXECUTING"}
NAMES |= {"queued": "CREATED", "claimed": "ASSIGNED", "running": "IN_PROGRESS", "done": "COMPLETED"}
NAMES |= {"checking": "IN_REVIEW", "needs_input": "AWAITING_INPUT", "needs_login": "AUTH_REQUIRED"}


def name(status):
    return status and NAMES.get(status, status.upper())


def walk(task, status):
    return route(task, next(each for each in TaskStatus if name(each) == status))


def accepted(call, *args):
    try:
        call(*args)
    except RefusedError:
        return False
    return True


def show_item(item):
    task = item.task and {"status": name(item.task.status), "reason": item.task.blocked_on}
    return {"chosen": item.chosen} if item.is_decision else task or {"status": None, "reason": None}


def show_plan(plan, calls):
    shown = asdict(plan)  # Most fields have the protocol's names, and the rest are ignored.
    shown["items"] = {key: show_item(item) for key, item in plan.items.items()}
    shown["assemblies"] = [{"status": name(each.status)} for each in plan.assemblies]
    return shown | {"status": name(plan.status), "notifications": calls[Role.ESCALATION, plan]}


def show_hop(hop):
    entity = "project" if hop.plan is None else "plan"
    return asdict(hop) | {"entity": entity, "from": name(hop.old), "to": name(hop.new)}


def show_project(project, calls):
    return {
        "project": name(project.status),
        "objective_done": project.objective_met,
        "plans": [show_plan(plan, calls) for plan in project.plans],
        "ledger": [show_hop(hop) for hop in project.ledger if name(hop.old) != name(hop.new)],
    }


class Adapter:
    def __init__(self):
        self.box = Sandbox(Settings())

    def hello(self):
        return {"protocol": 1, "name": "example-service", "capabilities": CAPABILITIES}

    async def state(self):
        await self.box.settle()
        projects = self.box.store.projects
        return {key: show_project(project, self.box.calls) for key, project in projects.items()}

    async def close(self):
        await self.box.app.stop()

    async def reset(self, settings, wired):
        await self.close()
        self.box = Sandbox(Settings.parse(settings), map(Role, wired))
        return True

    async def restart(self):
        await self.box.restart()
        return True

    def set(self, settings):
        return accepted(self.box.configure, Settings.parse(settings))

    def wire(self, collaborator):
        return accepted(self.box.attach, Role(collaborator))

    def recompute(self):
        return accepted(self.box.app.sweep)

    def submit(self, initiative, criteria, items):
        return accepted(self.box.app.create_project, initiative, criteria, items)

    def cancel(self, initiative):
        return accepted(self.box.app.cancel_project, initiative)

    def review(self, initiative, plan, approve, dispatch):
        self.box.dispatch_fault = dispatch
        return accepted(self.box.app.review, self.box.plan(initiative, plan), approve)

    def task(self, initiative, plan, item, status, reason):
        plan = self.box.plan(initiative, plan)
        steps = walk(plan.items[item].task, status)  # No await: the worker sees only the last.
        return all(accepted(self.box.app.move_task, plan, item, step, reason) for step in steps)

    def choose(self, initiative, plan, item, option):
        return accepted(self.box.app.choose, self.box.plan(initiative, plan), item, option)

    def assembly(self, initiative, plan, assembly, status):
        plan = self.box.plan(initiative, plan)
        steps = walk(plan.assemblies[assembly], status)
        return all(accepted(self.box.app.move_assembly, plan, assembly, step) for step in steps)

    def verdict(self, initiative, plan, judgement, verdicts, fault):
        self.box.store.fault = fault
        plan = self.box.plan(initiative, plan)
        return accepted(self.box.app.judged, plan, judgement, verdicts)

    def judge_error(self, initiative, plan, judgement):
        return accepted(self.box.app.judge_failed, self.box.plan(initiative, plan), judgement)

    def planner(self, initiative, plan, request, items):
        return accepted(self.box.app.planned, self.box.plan(initiative, plan), request, items)

    def answer(self, initiative, plan, decision, approve):
        return accepted(self.box.app.answered, self.box.plan(initiative, plan), decision, approve)

    def replan(self, initiative, plan, items):
        return accepted(self.box.app.replace_plan, self.box.plan(initiative, plan), items)

    def force(self, initiative, plan, status):
        plan = self.box.plan(initiative, plan)
        return accepted(self.box.app.close_plan, plan, PlanStatus[status], "ended by an operator")
