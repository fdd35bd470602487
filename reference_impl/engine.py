"""The shell round the pure core: load, decide, settle, save."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from ..spec.commands import Settings, Verdict
from ..spec.lifecycle import Collaborator, PlanStatus, TaskStatus
from . import evaluate, events, stalls
from .model import Choice, Initiative, Item, Policy, Refused, Work
from .rollup import settle
from .store import Conflict, Store, StoreError

MOST_TRIES = 100

_Decide = Callable[[Initiative], Initiative]


class Engine:
    """A lifecycle engine. Each command returns the settled initiative, or raises `Refused`.

    It calls nobody: workers, judges and planners read what is open and report back.
    """

    def __init__(
        self,
        store: Store,
        *,
        settings: Settings | None = None,
        wired: Iterable[Collaborator] = Collaborator,
    ) -> None:
        self._store = store
        self.policy = Policy(settings or Settings(), frozenset(wired))

    def initiative(self, name: str) -> Initiative:
        initiative = self._store.load(name)
        if initiative is None:
            raise Refused(f"there is no initiative {name!r}")
        return initiative

    def recompute(self) -> None:
        """Settle every initiative. Call it on start-up, to finish what a crash cut short."""
        for name in self._store.names():
            self._change(name, self._settle)

    def configure(self, settings: Settings) -> None:
        self.policy = replace(self.policy, settings=settings)
        self.recompute()

    def wire(self, collaborator: Collaborator) -> None:
        self.policy = replace(self.policy, wired=self.policy.wired | {collaborator})
        self.recompute()

    def submit(self, name: str, criteria: Sequence[str], items: Sequence[Item]) -> Initiative:
        if len(set(_texts(criteria))) < len(criteria):
            raise Refused("criteria must be distinct")
        initiative = events.submit(name, criteria, _unstarted(items))
        try:
            self._store.save(None, initiative)
        except Conflict:
            raise Refused(f"there is already an initiative {name!r}") from None
        return initiative

    def cancel(self, name: str) -> Initiative:
        return self._change(name, events.cancel)

    def review(
        self, name: str, plan: int, *, approve: bool, dispatch_failure: str | None = None
    ) -> Initiative:
        return self._event(name, plan, lambda it: events.review(it, approve, dispatch_failure))

    def task(
        self, name: str, plan: int, item: str, status: TaskStatus, *, reason: str | None = None
    ) -> Initiative:
        return self._event(name, plan, lambda it: events.update_task(it, item, status, reason))

    def choose(self, name: str, plan: int, item: str, option: str) -> Initiative:
        return self._event(name, plan, lambda it: events.choose(it, item, option))

    def assembly(self, name: str, plan: int, assembly: int, status: TaskStatus) -> Initiative:
        return self._event(name, plan, lambda it: events.update_assembly(it, assembly, status))

    def verdict(
        self,
        name: str,
        plan: int,
        judgement: int,
        verdicts: Sequence[Verdict],
        *,
        summary: str | None = None,
    ) -> Initiative:
        """Store the report on its own first, so that a lost status write cannot cost it."""
        record = _on(plan, lambda it: evaluate.record_verdict(it, judgement, verdicts, summary))
        try:
            self._change(name, record)
        except StoreError:
            return self.judge_error(name, plan, judgement)  # a report not stored is no verdict
        return self._change(name, self._settle)

    def judge_error(self, name: str, plan: int, judgement: int) -> Initiative:
        return self._event(name, plan, lambda it: evaluate.close_judgement(it, judgement))

    def planner(
        self, name: str, plan: int, request: int, items: Sequence[Item] | None
    ) -> Initiative:
        fresh = None if items is None else _unstarted(items)
        return self._event(name, plan, lambda it: stalls.take_planner_result(it, request, fresh))

    def answer(self, name: str, plan: int, decision: int, *, approve: bool) -> Initiative:
        policy = self.policy
        return self._event(name, plan, lambda it: stalls.take_answer(it, decision, approve, policy))

    def replan(self, name: str, plan: int, items: Sequence[Item]) -> Initiative:
        return self._event(name, plan, lambda it: events.replan(it, _unstarted(items)))

    def force(self, name: str, plan: int, status: PlanStatus, *, reason: str) -> Initiative:
        return self._event(name, plan, lambda it: events.force(it, status, reason))

    def _settle(self, initiative: Initiative) -> Initiative:
        return settle(initiative, self.policy)

    def _event(self, name: str, plan: int, decide: _Decide) -> Initiative:
        return self._change(name, _on(plan, lambda it: self._settle(decide(it))))

    def _change(self, name: str, decide: _Decide) -> Initiative:
        for _ in range(MOST_TRIES):
            before = self.initiative(name)
            after = decide(before)
            if after is before:
                return before
            after = replace(after, revision=before.revision + 1)
            try:
                self._store.save(before, after)
            except Conflict:
                continue
            return after
        raise Conflict(f"lost {MOST_TRIES} races in a row for initiative {name!r}")


def _on(plan: int, decide: _Decide) -> _Decide:
    """Earlier plans are terminal and have nothing open, so only the last takes events."""

    def guarded(initiative: Initiative) -> Initiative:
        if plan != len(initiative.plans) - 1:
            raise Refused(f"plan {plan} is not the initiative's last")
        return decide(initiative)

    return guarded


def _unstarted(items: Sequence[Item]) -> list[Item]:
    """Items copied from an earlier plan must not arrive already done."""
    return [
        Work(item.id, _texts(item.artifacts))
        if isinstance(item, Work)
        else Choice(item.id, _texts(item.options))
        for item in items
    ]


def _texts(values: Sequence[str]) -> tuple[str, ...]:
    if isinstance(values, str):
        raise TypeError(f"expected a list of strings, not the one string {values!r}")
    return tuple(values)
