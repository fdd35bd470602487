"""When rules are asked: as a step starts, after an answer about it, and as a run ends."""

from collections.abc import Callable
from dataclasses import dataclass

from ....core.registry import Registry
from ....core.results import Result
from ..evidence import Evidence


@dataclass(frozen=True, slots=True, kw_only=True)
class Ending:
    """A run that came to its own end."""

    outcome: str
    done: frozenset[int]
    is_resume: bool
    is_untroubled: bool  # every job and probe of the plan works
    is_all_proven: bool
    in_trouble: frozenset[int]  # the steps that it may take to have failed
    must_finish: bool  # it took up an interrupted run, and nothing stood in its way
    awaits_overlap: bool  # the plan invites it, and the executor has yet to show any

    def counts(self, step: Evidence) -> bool:
        return step.n in self.done


on_start: Registry[Callable[[Evidence], Result]] = Registry()
on_answer: Registry[Callable[[Evidence], Result]] = Registry()
on_ending: Registry[Callable[[Evidence, Ending], Result]] = Registry()
