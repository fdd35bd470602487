"""The contract's vocabulary, and what an engine stores."""

from dataclasses import dataclass, field

CAPABILITIES = (
    "lifecycle", "decision-items", "regression", "revival", "auto-replan", "escalation",
    "degraded", "settings", "storage-faults", "restart",
)  # fmt: skip
# Each collaborator, with the capability that it needs.
COLLABORATORS = {
    "integrate": "lifecycle",
    "evaluate": "lifecycle",
    "replan": "auto-replan",
    "escalation": "escalation",
}
DEFAULT_SETTINGS = {"auto_replan": True, "max_generations": 2, "max_attempts": 3}

TAIL = ("INTEGRATING", "EVALUATING")
RUNNING = ("EXECUTING", *TAIL)
ABANDONED = ("SUPERSEDED", "FAILED")
TERMINAL = ("COMPLETED", "REJECTED", *ABANDONED)
PROJECT_FOLLOWS = {"EXECUTING": "ACTIVE"} | {s: s for s in (*TAIL, "COMPLETED", "FAILED")}

LIVE = ("CREATED", "ASSIGNED", "IN_PROGRESS", "IN_REVIEW", "AWAITING_INPUT", "AUTH_REQUIRED")
FAILED = ("FAILED", "REJECTED", "CANCELLED")
STUCK = ("SUSPENDED", "INTERRUPTED", "BLOCKED")
FINISHED = ("COMPLETED", *FAILED)
TASK_STATUSES = (*LIVE, *STUCK, *FINISHED)
LIVE_BLOCKS = ("oracle_escalated", "reviewer_unstaffed", "red_team_unstaffed", "no_capable_agent")

ITEM_REASONS = ("all_failed", "blocked", "mixed_dead")
OUTCOMES = ("met", "partial", "unmet")


def has_text(value):
    return isinstance(value, str) and bool(value.strip())


def still_open(records):
    return [record for record in records if record["open"]]


@dataclass(eq=False)
class Initiative:
    name: str
    criteria: list
    project: str | None = None
    plans: list = field(default_factory=list)
    ledger: list = field(default_factory=list)
    seq: int | None = None


@dataclass(eq=False)
class Plan:
    """Its lists hold the protocol's own dicts, with these private fields added.

    `round`: the round of an assembly, judgement or report (None once a report is set aside).
    `error`: the request ended in error.
    `spared`: the engine was free to close or cancel this, and did not.
    """

    owner: Initiative = field(repr=False)
    index: int
    generation: int
    specs: dict
    items: dict
    status: str | None = None
    failure_reason: str | None = None
    round: int = 0
    assemblies: list = field(default_factory=list)
    judgements: list = field(default_factory=list)
    reports: list = field(default_factory=list)
    requests: list = field(default_factory=list)
    decisions: list = field(default_factory=list)
    notifications: int = 0

    @property
    def live(self):
        return self.status not in TERMINAL

    @property
    def tasks(self):
        return [item for item in self.items.values() if item.get("status")]

    def this_round(self, records):
        if self.status not in TAIL:
            return []
        return [record for record in records if record["round"] == self.round]
