"""Seeded faults, each registered under its class name in kebab case."""

import re

from ..base import Engine
from . import (
    answers,
    endings,
    integration,
    judging,
    plans,
    routes,
    stalls,
    statuses,
    successors,
    verdicts,
)

MODULES = (
    statuses, plans, successors, integration, verdicts, judging, stalls, routes, answers, endings,
)  # fmt: skip

FAULTS: dict[str, type[Engine]] = {
    re.sub(r"(?<!^)(?=[A-Z])", "-", name).lower(): fault
    for module in MODULES
    for name, fault in vars(module).items()
    if isinstance(fault, type) and fault.__module__ == module.__name__
}
