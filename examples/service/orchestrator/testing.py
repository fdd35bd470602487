"""Test doubles, and an orchestrator that runs on them."""

from collections import Counter
from collections.abc import Iterable

from .errors import StorageError, WriteConflictError
from .model import Plan, PlanStatus, Settings, Verdict
from .rollup import Role
from .service import Orchestrator
from .store import Store


class FlakyStore(Store):
    """Fails the write that `fault` names, once."""

    fault: str | None = None

    def add_report(self, plan: Plan, judgement: int, verdicts: list[Verdict]) -> None:
        if self.fault == "report_write":
            self.fault = None
            raise StorageError("disk full")
        super().add_report(plan, judgement, verdicts)

    def write_plan_status(self, plan: Plan, status: PlanStatus, actor: str) -> None:
        if self.fault == "completion_write" and status is PlanStatus.COMPLETED:
            self.fault = None
            raise WriteConflictError("the row has changed")
        super().write_plan_status(plan, status, actor)


class Sandbox:
    """Holds what outlives a process: the store, the settings and the collaborators."""

    def __init__(self, settings: Settings, roles: Iterable[Role] = ()) -> None:
        self.store = FlakyStore()
        self.settings = settings
        self.dispatch_fault: str | None = None
        self.calls: Counter[tuple[Role, Plan]] = Counter()
        self._roles = set(roles)
        self._started = False
        self._boot()

    def attach(self, role: Role) -> None:
        self._roles.add(role)
        self.app.attach(role, lambda plan: self.calls.update([(role, plan)]))

    def configure(self, settings: Settings) -> None:
        self.settings = settings
        self.app.configure(settings)

    def plan(self, project: str, number: int) -> Plan:
        return self.store.projects[project].plans[number]

    async def settle(self) -> None:
        """Start the orchestrator if it is new, and wait until it has nothing to do."""
        if not self._started:
            self._started = True
            self.app.start()
        await self.app.idle()

    async def restart(self) -> None:
        await self.app.stop()
        self._boot()

    def _boot(self) -> None:
        self.app = Orchestrator(self.store, self.settings, self._dispatch)
        for role in self._roles:
            self.attach(role)
        self._started = False

    async def _dispatch(self, plan: Plan) -> bool:
        if self.dispatch_fault == "raised":
            raise ConnectionError("the workers are unreachable")
        return self.dispatch_fault is None
