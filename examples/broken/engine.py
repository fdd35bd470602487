"""The smallest engine: the `lifecycle` capability alone, with one bug, in `judge_crashed`.

It keeps its data in the shape of the protocol's state, so it is its own adapter.
"""

from copy import deepcopy
from typing import Any

Json = Any

MAX_ATTEMPTS = 3
RUNNING = {"EXECUTING", "INTEGRATING", "EVALUATING"}
LIVE = {"PENDING_REVIEW", *RUNNING}
FAILED_TASK = {"FAILED", "REJECTED", "CANCELLED"}
LIVE_BLOCKS = {"oracle_escalated", "reviewer_unstaffed", "red_team_unstaffed", "no_capable_agent"}


class Engine:
    def __init__(self) -> None:
        self.initiatives: dict[str, Initiative] = {}

    def judge_crashed(self, initiative: "Initiative") -> None:
        # BUG: "the judge raised no objection" is taken for a pass. A correct engine does
        # nothing here: the plan is judged again, and parks when its attempts run out.
        initiative.move("COMPLETED", "evaluate")

    def hello(self) -> Json:
        return {"protocol": 1, "name": "example-broken", "capabilities": ["lifecycle"]}

    def state(self) -> Json:
        for initiative in self.initiatives.values():
            initiative.settle()
        return {name: deepcopy(each.data) for name, each in self.initiatives.items()}

    def reset(self) -> bool:
        self.initiatives.clear()
        return True

    def recompute(self) -> bool:
        return True

    def submit(self, initiative: str, criteria: list[str], items: Json) -> bool:
        if not valid(items):
            return False
        self.initiatives[initiative] = Initiative(criteria, items)
        return True

    def cancel(self, initiative: str) -> bool:
        it = self.initiatives[initiative]
        if it.data["project"] in ("COMPLETED", "CANCELLED"):
            return False
        if it.plan["status"] in LIVE:
            it.fail("project cancelled")
        it.move_project("CANCELLED")
        return True

    def review(self, initiative: str, plan: int, approve: bool, dispatch: str | None) -> bool:
        if not (it := self._find(initiative, plan, {"PENDING_REVIEW"})):
            return False
        it.move("EXECUTING" if approve else "REJECTED")
        if dispatch:
            it.fail(f"dispatch {dispatch}")
        return True

    def task(self, initiative: str, plan: int, item: str, status: str, reason: str | None) -> bool:
        if not (it := self._find(initiative, plan, RUNNING)):
            return False
        it.plan["items"][item] = {"status": status, "reason": reason}
        return True

    def assembly(self, initiative: str, plan: int, assembly: int, status: str) -> bool:
        if not (it := self._find(initiative, plan, {"INTEGRATING"})):
            return False
        it.plan["assemblies"][assembly]["status"] = status
        return True

    def verdict(self, initiative: str, plan: int, judgement: int, verdicts: Json) -> bool:
        it = self._find(initiative, plan, {"EVALUATING"})
        if not it or not well_formed(verdicts, it.criteria) or not it.close(judgement):
            return False
        it.plan["reports"].append(
            {"seq": it.next_seq(), "attempt": 1, "judgement": judgement, "verdicts": verdicts}
        )
        if all(entry["outcome"] == "met" for entry in verdicts):
            it.move("COMPLETED", "evaluate")
        else:
            it.fail("evaluation_unmet")
        return True

    def judge_error(self, initiative: str, plan: int, judgement: int) -> bool:
        it = self._find(initiative, plan, {"EVALUATING"})
        if not it or not it.close(judgement):
            return False
        self.judge_crashed(it)
        return True

    def replan(self, initiative: str, plan: int, items: Json) -> bool:
        it = self._find(initiative, plan, LIVE)
        if not it or not valid(items):
            return False
        it.move("SUPERSEDED")
        it.add_plan(items)
        return True

    def force(self, initiative: str, plan: int, status: str) -> bool:
        it = self._find(initiative, plan, LIVE)
        if not it or status != "FAILED":
            return False
        it.fail("failed by an operator")
        return True

    def _find(self, name: str, plan: int, statuses: set[str]) -> "Initiative | None":
        """The initiative, if that plan of it has one of these statuses."""
        it = self.initiatives[name]
        return it if it.data["plans"][plan]["status"] in statuses else None


class Initiative:
    def __init__(self, criteria: list[str], items: Json) -> None:
        self.criteria = criteria
        self.seq = 0
        self.data: Json = {"project": None, "objective_done": False, "plans": [], "ledger": []}
        self.move_project("PLANNING")
        self.add_plan(items)

    def add_plan(self, items: Json) -> None:
        # Only the last plan can be live, so it is the one that every method below acts on.
        self.plan: Json = {"status": None, "generation": 0, "failure_reason": None}
        self.plan["items"] = {item["id"]: {"status": None, "reason": None} for item in items}
        self.plan.update(assemblies=[], judgements=[], reports=[])
        self.plan.update(requests=[], decisions=[], notifications=0)
        self.data["plans"].append(self.plan)
        self.move("PENDING_REVIEW")

    def settle(self) -> None:
        """Do all that needs no further input. With nobody to ask, a stall fails the plan."""
        plan = self.plan
        if plan["status"] == "EXECUTING":
            left = {classify(task) for task in plan["items"].values()} - {"done"}
            if not left:
                self.move("INTEGRATING")
                plan["assemblies"].append({"status": "CREATED"})
            elif left == {"failed", "stuck"}:
                self.fail("mixed_dead")
            elif "live" not in left:
                self.fail("all_failed" if "failed" in left else "blocked")
        if plan["status"] == "INTEGRATING":
            if plan["assemblies"][0]["status"] == "COMPLETED":
                self.move("EVALUATING")
            elif plan["assemblies"][0]["status"] in FAILED_TASK:
                self.fail("integration_failed")
        if plan["status"] == "EVALUATING" and self.criteria:
            judgements = plan["judgements"]
            if len(judgements) < MAX_ATTEMPTS and not any(each["open"] for each in judgements):
                judgements.append({"open": True})

    def move(self, to: str, actor: str = "engine") -> None:
        self.record("plan", len(self.data["plans"]) - 1, self.plan["status"], to, actor)
        self.plan["status"] = to
        self.data["objective_done"] = to == "COMPLETED"
        if to in (*RUNNING, "COMPLETED", "FAILED"):
            self.move_project("ACTIVE" if to == "EXECUTING" else to)
        if to in ("SUPERSEDED", "FAILED"):
            for task in (*self.plan["items"].values(), *self.plan["assemblies"]):
                if task["status"] and classify(task) == "live":
                    task["status"] = "CANCELLED"
            for judgement in self.plan["judgements"]:
                judgement["open"] = False

    def fail(self, reason: str) -> None:
        self.plan["failure_reason"] = reason
        self.move("FAILED")

    def move_project(self, to: str) -> None:
        if to != self.data["project"]:
            self.record("project", None, self.data["project"], to, "engine")
            self.data["project"] = to

    def close(self, judgement: int) -> bool:
        """Close a judgement, and say whether it was open."""
        was_open: bool = self.plan["judgements"][judgement]["open"]
        self.plan["judgements"][judgement]["open"] = False
        return was_open

    def record(self, entity: str, plan: int | None, old: str | None, to: str, actor: str) -> None:
        hop = {"entity": entity, "plan": plan, "from": old, "to": to, "actor": actor}
        self.data["ledger"].append({"seq": self.next_seq(), **hop})

    def next_seq(self) -> int:
        self.seq += 1
        return self.seq


def classify(task: Json) -> str:
    if task["status"] == "COMPLETED":
        return "done"
    if task["status"] in FAILED_TASK:
        return "failed"
    if task["status"] == "BLOCKED":
        return "live" if task.get("reason") in LIVE_BLOCKS else "stuck"
    return "stuck" if task["status"] in ("SUSPENDED", "INTERRUPTED") else "live"


def valid(items: Json) -> bool:
    distinct = len({item["id"] for item in items}) == len(items) > 0
    return distinct and all("".join(item.get("artifacts") or []).strip() for item in items)


def well_formed(verdicts: Json, criteria: list[str]) -> bool:
    named = {
        entry.get("criterion")
        for entry in verdicts
        if entry.get("outcome") in ("met", "partial", "unmet")
        and (entry.get("evidence") or "").strip()
    }
    return named == set(criteria) and len(verdicts) == len(criteria)
