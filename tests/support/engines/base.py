"""A correct engine for protocol 1: each op checks the driver's promises, acts, and settles."""

from .driver_checks import DriverChecks, at, require
from .effects import Effects
from .model import DEFAULT_SETTINGS, FINISHED, still_open

OPS = (
    "reset", "set", "wire", "recompute", "restart", "submit", "cancel", "review", "task",
    "choose", "assembly", "verdict", "judge_error", "planner", "answer", "replan", "force",
)  # fmt: skip


class Engine(DriverChecks, Effects):
    # A seeded fault names the rules that fit it, the best first.
    rules: tuple[str, ...] = ()
    needs_history = False

    def __init__(self):
        self.settings = dict(DEFAULT_SETTINGS)
        self.wired = self.collaborators()
        self.forget()

    def hello(self, **_):
        reply = {"protocol": 1, "name": "in-memory", "capabilities": list(self.capabilities)}
        return reply | {"build": "test"} if self.extra_fields else reply

    def state(self):
        return {name: self.show_initiative(each) for name, each in self.initiatives.items()}

    def act(self, handler, plan, *fields):
        accepted = handler(plan, *fields)
        if accepted:
            self.settle(plan.owner.plans[-1])
        return accepted

    def reset(self, settings, wired, **_):
        self.check_settings(settings)
        for collaborator in wired:
            self.check_collaborator(collaborator)
        if set(wired) != self.collaborators():
            self.need("degraded")
        self.settings, self.wired = dict(settings), set(wired)
        self.forget()
        return True

    def set(self, settings, **_):
        self.need("settings")
        self.check_settings(settings)
        unchanged = settings["max_attempts"] == self.settings["max_attempts"]
        require(unchanged, "`set` changes `max_attempts`")
        waiting = any(still_open(plan.requests) for plan in self.all_plans())
        require(not waiting, "`set` came while a planner request is open")
        self.on_set(settings)
        return True

    def wire(self, collaborator, **_):
        self.check_collaborator(collaborator)
        self.on_wire(collaborator)
        return True

    def recompute(self, **_):
        self.on_recompute()
        return True

    def restart(self, **_):
        self.need("restart")
        self.on_restart()
        return True

    def submit(self, initiative, criteria, items, **_):
        require(initiative not in self.initiatives, f"the name {initiative!r} is in use")
        require(len(set(criteria)) == len(criteria), "criteria are repeated")
        self.check_items(items)
        return self.on_submit(initiative, criteria, items)

    def cancel(self, initiative, **_):
        return self.on_cancel(self.find_initiative(initiative))

    def review(self, initiative, plan, approve, dispatch=None, **_):
        require(dispatch in (None, "raised", "unsuccessful"), f"unknown dispatch {dispatch!r}")
        require(approve or not dispatch, "`dispatch` came without approval")
        return self.act(self.on_review, self.find_plan(initiative, plan), approve, dispatch)

    def task(self, initiative, plan, item, status, reason=None, **_):
        found = self.find_plan(initiative, plan)
        self.check_task(found, item, status)
        return self.act(self.on_task, found, item, status, reason)

    def choose(self, initiative, plan, item, option, **_):
        self.need("decision-items")
        found = self.find_plan(initiative, plan)
        options = self.find_spec(found, item, "decision").get("options") or []
        require(option in options, f"{option!r} is not an option of {item!r}")
        require(found.items[item]["chosen"] is None, f"{item!r} is already decided")
        return self.act(self.on_choose, found, item, option)

    def assembly(self, initiative, plan, assembly, status, **_):
        found = self.find_plan(initiative, plan)
        record = at(found.assemblies, assembly, "assembly")
        self.check_status(status)
        require(record["status"] not in FINISHED, "the assembly has finished")
        return self.act(self.on_assembly, found, record, status)

    def verdict(self, initiative, plan, judgement, verdicts, fault=None, **_):
        found = self.find_plan(initiative, plan)
        at(found.judgements, judgement, "judgement")
        self.check_fault(fault, verdicts)
        return self.act(self.on_verdict, found, judgement, verdicts, fault)

    def judge_error(self, initiative, plan, judgement, **_):
        found = self.find_plan(initiative, plan)
        return self.act(self.on_judge_error, found, at(found.judgements, judgement, "judgement"))

    def planner(self, initiative, plan, request, items=None, **_):
        self.need("auto-replan")
        found = self.find_plan(initiative, plan)
        self.check_items(items or [])
        return self.act(self.on_planner, found, at(found.requests, request, "request"), items)

    def answer(self, initiative, plan, decision, approve, **_):
        self.need("escalation")
        found = self.find_plan(initiative, plan)
        return self.act(self.on_answer, found, at(found.decisions, decision, "decision"), approve)

    def replan(self, initiative, plan, items, **_):
        self.check_items(items)
        return self.act(self.on_replan, self.find_plan(initiative, plan), items)

    def force(self, initiative, plan, status, **_):
        require(status in ("FAILED", "COMPLETED"), f"a plan cannot be forced to {status!r}")
        return self.act(self.on_force, self.find_plan(initiative, plan), status)
