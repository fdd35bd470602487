"""The decorators by which a lifecycle rule registers, one for each thing that it can judge."""

from collections.abc import Callable

from ....core.registry import Registry
from ....core.results import Ruling
from ..context import InitiativeContext, StepContext
from ..plan_context import PlanContext

on_step: Registry[Callable[[StepContext], Ruling]] = Registry()
on_initiative: Registry[Callable[[InitiativeContext], Ruling]] = Registry()
on_plan: Registry[Callable[[PlanContext], Ruling]] = Registry()
