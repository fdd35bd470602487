"""The lifecycle rules. Importing their modules registers them."""

from ....core.registry import require_whole
from ....core.rules import rules_of_contract
from ....machine.history import on_history
from ..context import on_initiative, on_step
from ..plan_context import on_plan
from . import judging, ledger, plans, replies, routing, side_effects, tail  # noqa: F401

require_whole(rules_of_contract("lifecycle"), on_history, on_step, on_initiative, on_plan)
