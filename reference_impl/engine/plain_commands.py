"""The adapter's methods that put the commands of protocol 1 to the engine."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec

from ...spec.commands import Json, Settings, Verdict
from ...spec.lifecycle import Collaborator, PlanStatus, TaskStatus
from ...spec.profiles import Stakes
from .commands import Engine
from .faulty_store import FaultyStore
from .model import Choice, Item, Refused, Work

P = ParamSpec("P")


def command(method: Callable[P, None]) -> Callable[P, bool]:
    @wraps(method)
    def accepted(*args: P.args, **kwargs: P.kwargs) -> bool:
        try:
            method(*args, **kwargs)
        except Refused:
            return False
        return True

    return accepted


class PlainCommands:
    engine: Engine
    store: FaultyStore

    @command
    def set(self, settings: Json) -> None:
        self.engine.configure(Settings(**settings))

    @command
    def wire(self, collaborator: str) -> None:
        self.engine.wire(Collaborator(collaborator))

    @command
    def recompute(self) -> None:
        self.engine.recompute()

    @command
    def submit(
        self, initiative: str, criteria: list[str], items: list[Json], objective: str = ""
    ) -> None:
        self.engine.submit(initiative, criteria, _items(items), objective=objective)

    @command
    def cancel(self, initiative: str) -> None:
        self.engine.cancel(initiative)

    @command
    def review(
        self, initiative: str, plan: int, approve: bool, dispatch: str | None = None
    ) -> None:
        failure = dispatch and f"dispatch {dispatch}"
        self.engine.review(initiative, plan, approve=approve, dispatch_failure=failure)

    @command
    def task(
        self, initiative: str, plan: int, item: str, status: str, reason: str | None = None
    ) -> None:
        self.engine.task(initiative, plan, item, TaskStatus(status), reason=reason)

    @command
    def choose(self, initiative: str, plan: int, item: str, option: str) -> None:
        self.engine.choose(initiative, plan, item, option)

    @command
    def assembly(self, initiative: str, plan: int, assembly: int, status: str) -> None:
        self.engine.task(initiative, plan, assembly, TaskStatus(status))

    @command
    def verdict(
        self,
        initiative: str,
        plan: int,
        judgement: int,
        verdicts: list[Json],
        fault: str | None = None,
    ) -> None:
        self.store.fault = fault
        try:
            self.engine.verdict(initiative, plan, judgement, [Verdict(**v) for v in verdicts])
        finally:
            self.store.fault = None

    @command
    def judge_error(self, initiative: str, plan: int, judgement: int) -> None:
        self.engine.judge_error(initiative, plan, judgement)

    @command
    def planner(self, initiative: str, plan: int, request: int, items: list[Json] | None) -> None:
        self.engine.planner(initiative, plan, request, None if items is None else _items(items))

    @command
    def answer(self, initiative: str, plan: int, decision: int, approve: bool) -> None:
        self.engine.answer(initiative, plan, decision, approve=approve)

    @command
    def replan(self, initiative: str, plan: int, items: list[Json]) -> None:
        self.engine.replan(initiative, plan, _items(items))

    @command
    def force(self, initiative: str, plan: int, status: str) -> None:
        self.engine.force(initiative, plan, PlanStatus(status), reason="forced")


def _items(sent: list[Json]) -> list[Item]:
    items: list[Item] = []
    for item in sent:
        kind, listed = (Work, "artifacts") if item["kind"] == "work" else (Choice, "options")
        parent, stakes = item.get("parent"), item.get("stakes", Stakes.NORMAL)
        items.append(kind(item["id"], item[listed], parent=parent, stakes=stakes))
    return items
