"""The optional profiles of the lifecycle contract: their names, words and figures."""

from enum import StrEnum

from .lifecycle import TaskStatus


class Profile(StrEnum):
    REVIEW_GATE = "review-gate"
    ASSEMBLY_SHAPE = "assembly-shape"
    TREES = "trees"
    JUDGE_SANDBOX = "judge-sandbox"
    DISPOSITIONS = "dispositions"
    SUBSYSTEMS = "subsystems"
    LEASES = "leases"


class Stakes(StrEnum):
    """From the lowest to the highest."""

    LOW = "low"
    NORMAL = "normal"
    HIGH = "high"
    CRITICAL = "critical"


class Disposition(StrEnum):
    """What the replan trigger answers when it is asked about a stalled plan."""

    SCHEDULED = "SCHEDULED"
    ALREADY_RUNNING = "ALREADY_RUNNING"
    UNAVAILABLE = "UNAVAILABLE"
    DISABLED = "DISABLED"
    BUDGET_EXHAUSTED = "BUDGET_EXHAUSTED"


class Subsystem(StrEnum):
    """The two collaborators beyond the four of protocol 1."""

    EXTENSION = "extension"
    RETRO = "retro"


# A task in one of these is in a worker's hands. The other live ones wait on somebody else.
LEASED = frozenset({TaskStatus.ASSIGNED, TaskStatus.IN_PROGRESS})

JUDGE_TURNS = 10
JUDGE_COST = 1.0
JUDGE_SECONDS = 300
JUDGE_TEST_RUNS = 20
REPLAN_SECONDS = 600
DISPATCH_SECONDS = 1_800
LEASE_SECONDS = 900
