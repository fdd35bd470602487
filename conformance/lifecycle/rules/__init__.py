"""The lifecycle rules: which function holds each, over what, and how specific each is."""

from collections.abc import Callable

from ....core.results import Ruling
from ....spec.lifecycle import Capability
from ..plan_scene import PlanScene
from ..scene import InitiativeScene, Step
from . import judging, ledger, plans, replies, routing, side_effects, tail

ON_STEP: dict[str, Callable[[Step], Ruling]] = {
    "invalid-plan": plans.invalid_plan,
    "wrong-reply": replies.wrong_acceptance,
    "side-effect": side_effects.idle_change,
}
ON_INITIATIVE: dict[str, Callable[[InitiativeScene], Ruling]] = {
    "forbidden-edge": ledger.forbidden_edge,
    "single-predecessor": ledger.single_predecessor,
    "no-exit": plans.no_exit,
    "terminal-has-exit": ledger.terminal_has_exit,
    "ledger-gap": ledger.ledger_gap,
    "project-mirror": ledger.project_mirror,
    "side-effect": side_effects.stray_initiative_change,
}
ON_PLAN: dict[str, Callable[[PlanScene], Ruling]] = {
    "sole-writer": judging.sole_writer,
    "early-tail": tail.early_tail,
    "stuck-plan": tail.stuck_plan,
    "duplicate-assembly": tail.duplicate_assembly,
    "unassembled": tail.unassembled,
    "stale-assembly": tail.stale_assembly,
    "verdict-coverage": judging.verdict_coverage,
    "partial-pass": judging.partial_pass,
    "missing-verdict": judging.missing_verdict,
    "report-lost": judging.report_lost,
    "stale-verdict": judging.stale_verdict,
    "verdict-shopping": judging.verdict_shopping,
    "extra-judgement": judging.extra_judgement,
    "false-stall": routing.false_stall,
    "silent-stall": routing.silent_stall,
    "wrong-route": routing.wrong_route,
    "duplicate-replan": plans.duplicate_replan,
    "replan-generation": plans.replan_generation,
    "unreviewed-successor": plans.unreviewed_successor,
    "unconfirmed-stall": routing.unconfirmed_stall,
    "duplicate-escalation": routing.duplicate_escalation,
    "answer-ignored": routing.answer_ignored,
    "orphaned-work": plans.orphaned_work,
    "wrong-reply": replies.missing_effect,
    "side-effect": side_effects.stray_plan_change,
}

# Reported only when no other rule fires.
FALLBACKS = ("wrong-reply", "side-effect")

# Causes come before the rules that their consequences break.
MOST_SPECIFIC_FIRST = (
    "invalid-plan",
    "verdict-coverage",
    "unconfirmed-stall",
    "stale-verdict",
    "stale-assembly",
    "partial-pass",
    "terminal-has-exit",
    "single-predecessor",
    "early-tail",
    "unassembled",
    "unreviewed-successor",
    "no-exit",
    "verdict-shopping",
    "duplicate-replan",
    "duplicate-escalation",
    "duplicate-assembly",
    "answer-ignored",
    "replan-generation",
    "sole-writer",
    "missing-verdict",
    "report-lost",
    "forbidden-edge",
    "extra-judgement",
    "false-stall",
    "wrong-route",
    "stuck-plan",
    "silent-stall",
    "orphaned-work",
    "ledger-gap",
    "project-mirror",
    *FALLBACKS,
)

# A rule is out of an engine's reach unless it has one of these capabilities.
_ROUTES = (Capability.AUTO_REPLAN, Capability.ESCALATION)
NEEDS_ONE_OF = {
    "stale-assembly": (Capability.REGRESSION,),
    "stale-verdict": (Capability.REGRESSION,),
    "unconfirmed-stall": _ROUTES,
    "answer-ignored": _ROUTES,
    "duplicate-escalation": (Capability.ESCALATION,),
}
