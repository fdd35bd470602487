"""Storage that fails on request, as the protocol's `fault` field asks."""

from ...spec.lifecycle import PlanStatus
from .model import Initiative
from .store import Conflict, Store, StoreError


class FaultyStore:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.fault: str | None = None  # strikes once

    def names(self) -> list[str]:
        return self._store.names()

    def load(self, name: str) -> Initiative | None:
        return self._store.load(name)

    def save(self, before: Initiative | None, after: Initiative) -> None:
        if self.fault == "report_write" and before and after.plan.reports != before.plan.reports:
            self.fault = None
            raise StoreError("the report could not be written")
        if self.fault == "completion_write" and after.plan.status == PlanStatus.COMPLETED:
            self.fault = None
            raise Conflict("the status write lost a race")
        self._store.save(before, after)
