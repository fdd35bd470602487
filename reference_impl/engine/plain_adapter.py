"""The reference engine behind protocol 1 alone, as a Python adapter."""

from collections.abc import Callable, Iterable
from functools import wraps
from typing import ParamSpec

from ...spec.commands import PROTOCOL, Json, Settings, Verdict
from ...spec.lifecycle import Capability, Collaborator, PlanStatus, TaskStatus
from ...spec.profiles import Profile
from .commands import Engine
from .faulty_store import FaultyStore
from .model import Choice, Initiative, Item, Refused, Work
from .policy import Policy
from .scratch import Scratch
from .sql_store import SqlStore
from .store import Store
from .view import view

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


class PlainAdapter:
    def __init__(self, postgres_url: str | None = None) -> None:
        self.scratch = Scratch(postgres_url)
        self._boot(Policy())

    def open_store(self) -> Store:
        """A store with nothing in memory, over what has been saved since the last reset."""
        return SqlStore(self.scratch.connection)

    def new_engine(self, policy: Policy) -> Engine:
        return Engine(self.store, settings=policy.settings, wired=policy.wired, profiles=())

    def items_of(self, items: list[Json]) -> list[Item]:
        return [
            Work(item["id"], item["artifacts"])
            if item["kind"] == "work"
            else Choice(item["id"], item["options"])
            for item in items
        ]

    def start_over(self, settings: Json, wired: list[str], profiles: Iterable[str] = ()) -> None:
        self.scratch.empty()
        collaborators = frozenset(map(Collaborator, wired))
        self._boot(Policy(Settings(**settings), collaborators, frozenset(map(Profile, profiles))))

    def _boot(self, policy: Policy) -> None:
        self.store = FaultyStore(self.open_store())
        self.engine = self.new_engine(policy)
        self.views: dict[str, tuple[Initiative, Json]] = {}
        self.engine.recompute()

    def hello(self) -> Json:
        return {"protocol": PROTOCOL, "name": "reference", "capabilities": list(Capability)}

    def state(self) -> Json:
        names = self.store.names()
        for name in names:
            initiative = self.engine.initiative(name)
            if name not in self.views or self.views[name][0] is not initiative:
                self.views[name] = initiative, view(initiative)
        return {name: self.views[name][1] for name in names}

    def close(self) -> None:
        self.scratch.close()

    @command
    def reset(self, settings: Json, wired: list[str]) -> None:
        self.start_over(settings, wired)

    @command
    def restart(self) -> None:
        self._boot(self.engine.policy)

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
    def submit(self, initiative: str, criteria: list[str], items: list[Json]) -> None:
        self.engine.submit(initiative, criteria, self.items_of(items))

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
        self.engine.assembly(initiative, plan, assembly, TaskStatus(status))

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
        self.engine.planner(
            initiative, plan, request, None if items is None else self.items_of(items)
        )

    @command
    def answer(self, initiative: str, plan: int, decision: int, approve: bool) -> None:
        self.engine.answer(initiative, plan, decision, approve=approve)

    @command
    def replan(self, initiative: str, plan: int, items: list[Json]) -> None:
        self.engine.replan(initiative, plan, self.items_of(items))

    @command
    def force(self, initiative: str, plan: int, status: str) -> None:
        self.engine.force(initiative, plan, PlanStatus(status), reason="forced")
