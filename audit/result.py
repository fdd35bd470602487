"""What an audit found beside its findings. The fields are keys of the JSON report."""

from msgspec import UNSET, Struct, UnsetType, field


class Criterion(Struct, omit_defaults=True):
    criterion: str
    outcome: str | None = None
    evidence: str | None = None


class CountingReport(Struct):
    attempt: int | None
    time: str
    seq: int | None
    of_this_round: bool


class CompletingHop(Struct):
    source: str = field(name="from")
    actor: str
    actor_allowed: bool
    time: str
    seq: int | None
    report_first: bool
    order_assumed: bool


class Sibling(Struct):
    id: str
    status: str | None
    generation: int | None


class ProjectStanding(Struct):
    id: str
    plans: list[Sibling]
    status: str | None = None
    stage: str | None = None
    since: str | None = None


class RecordedTestRun(Struct):
    task: str | None
    command: str
    passed: bool | None
    time: str


class Explanation(Struct, kw_only=True, omit_defaults=True):
    plan: str
    status: str | None
    project_id: str | None
    generation: int | None
    failure_reason: str | None
    stage: str
    round: int
    since: str | None  # this and the next two are of its last hop
    left: str | None
    moved_by: str | None
    criteria: list[Criterion]
    timeline: list[str]
    broken: list[str]  # rules
    doubted: list[str]  # those that another reading of the rows would break
    reports_read: bool
    delivered: bool
    report: CountingReport | None = None
    completion: CompletingHop | None = None
    project: ProjectStanding | None = None
    test_runs: list[RecordedTestRun] | UnsetType | None = UNSET  # None: they are not recorded
    project_mirrored: bool | None
    reason: str = ""  # the renderer's


class LogCounts(Struct):
    """Of one machine's histories."""

    machine: str | None = None  # the configured one that they were held to
    done_state: str = ""
    is_ledger: bool = False  # whether they are from the lifecycle's tables
    entities: int = 0
    rows: int = 0
    done: int = 0
    equal_times: int = 0
    reordered: int = 0  # those of them that are less lawful in the order stored
    reordered_ids: list[str] = []  # the first few


class SeenEdge(Struct):
    machine: str
    source: str | None = field(name="from")  # None: a first row
    target: str = field(name="to")
    count: int


class AuditResult(Struct, omit_defaults=True):
    counts: dict[str, int]
    reached: dict[str, int]  # plans, by stage
    plans_with_equal_times: int
    plans_with_late_reports: int
    findings_by_rule: dict[str, int]
    histories: dict[str, LogCounts]
    edges: list[SeenEdge]
    passed_over: dict[str, int]  # ledger rows, by their other kind
    first_round: int
    projects_table: bool
    since: str | None = None
    left_out: int | None = None
    explanation: Explanation | None = None
