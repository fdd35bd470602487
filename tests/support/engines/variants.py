"""Correct engines that take the contract's freedoms in other ways."""

from .base import Engine
from .model import CAPABILITIES, LIVE

EITHER = (False, True)

FREEDOMS: dict[str, tuple] = {
    "first_assembly_status": LIVE,
    "keeps_idle_reason": EITHER,
    "task_cancel_status": ("CANCELLED", "REJECTED"),
    "task_cancel_reason": (None, "plan ended"),
    "assembly_cancel_status": ("CANCELLED", "REJECTED"),
    "cancels_stuck_tasks": EITHER,
    "cancels_stuck_assemblies": EITHER,
    "cancels_on_regress": ((), ("live",), ("live", "stuck")),
    "accepts_stale_assembly": EITHER,
    "closes_judgements_on_regress": EITHER,
    "stale_verdict": ("refuse", "close", "store"),
    "lost_completion": ("complete", "rejudge"),
    "report_summary": (None, "Judged against each criterion."),
    "closes_lapsed_requests": EITHER,
    "closes_lapsed_decisions": EITHER,
    "answer_reason": ("recorded", "current"),
    "unwired_approval": ("fail", "ask"),
    "closes_terminal_judgements": EITHER,
    "closes_terminal_requests": EITHER,
    "closes_terminal_decisions": EITHER,
    "sweeps_spared": EITHER,
    "restart_closes_judgements": EITHER,
    "restart_closes_requests": ("none", "automatic", "all"),
    "cancel_path": ("direct", "project_first", "follows_plan", "always_failed"),
    "dispatch_through_executing": ((), ("raised",), ("unsuccessful",), ("raised", "unsuccessful")),
    "mirrors_failed_dispatch": EITHER,
    # A stall's name is text like any other, so it does not show that a stall was routed.
    "own_failure_reason": ("stopped", "arrêté à la main", "blocked"),
    "first_seq": (1, 0, 2**40),
    "seq_step": (1, 7),
    "shared_seq": EITHER,
    "project_row_first": EITHER,
    "successor_row_first": EITHER,
    "actor": ("rollup", "système 7", "evaluate"),
    "extra_fields": EITHER,
}


def variant(capabilities=CAPABILITIES, **choices) -> type[Engine]:
    """Return a correct engine with these capabilities (and `lifecycle`) and these choices."""
    if unknown := set(capabilities) - set(CAPABILITIES):
        raise ValueError(f"unknown capabilities: {sorted(unknown)}")
    for name, value in choices.items():
        if value not in FREEDOMS.get(name, ()):
            raise ValueError(f"{name}={value!r} is not a freedom of the contract")
    held = tuple(name for name in CAPABILITIES if name == "lifecycle" or name in capabilities)
    return type("Variant", (Engine,), {"capabilities": held, **choices})
