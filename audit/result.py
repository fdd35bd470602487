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
    reports_read: bool
    delivered: bool
    report: CountingReport | None = None
    completion: CompletingHop | None = None
    project: ProjectStanding | None = None
    test_runs: list[RecordedTestRun] | UnsetType | None = UNSET  # None: they are not recorded
    project_mirrored: bool | None
    reason: str = ""  # the renderer's


class AuditResult(Struct, omit_defaults=True):
    counts: dict[str, int]
    reached: dict[str, int]  # plans, by stage
    plans_with_equal_times: int
    plans_with_late_reports: int
    findings_by_rule: dict[str, int]
    since: str | None = None
    left_out: int | None = None
    explanation: Explanation | None = None
