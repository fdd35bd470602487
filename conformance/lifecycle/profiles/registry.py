"""The decorators by which a profile's rule registers. Its catalogue entry names the profile."""

from collections.abc import Callable

from ....core.registry import Registry
from ....core.results import Ruling
from .context import CommandContext, LastPlanContext

on_command: Registry[Callable[[CommandContext], Ruling]] = Registry()
on_last_plan: Registry[Callable[[LastPlanContext], Ruling]] = Registry()
