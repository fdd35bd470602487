"""What a reply shows beside `state` while a profile is on. Each profile reads its own fields."""

from msgspec import field

from .replies import Part, Reply


class Brief(Part, frozen=True):
    """Of an assembly, or of an item with children."""

    assembles: tuple[str, ...] = ()
    report: str | None = None
    output: str | None = None


class AssemblyBrief(Brief, frozen=True):
    id: str | None = None
    item: str | None = None
    subtasks: int = 0
    criteria: tuple[str, ...] = ()
    stakes: str | None = None
    dispatches: int = 1


class TestRun(Part, frozen=True):
    command: str
    passed: bool


class Material(Part, frozen=True):
    objective: str | None = None
    criteria: tuple[str, ...] = ()
    items: dict[str, tuple[str, ...]] = field(default_factory=dict)
    test_runs: tuple[TestRun, ...] = ()


class Extension(Part, frozen=True):
    item: str
    key: str
    open: bool
    approved: bool | None = None


class LastPlan(Part, frozen=True):
    assembly_id: str | None = None
    assemblies: tuple[AssemblyBrief, ...] = ()
    containers: dict[str, Brief] = field(default_factory=dict)
    material: Material | None = None
    attempts: tuple[int, ...] = ()
    disposition: str | None = None
    refusals: int = 0
    awaiting_decision: bool = False
    stall_key: str | None = None
    extensions: tuple[Extension, ...] = ()
    retros: tuple[str, ...] = ()


class ToolResult(Part, frozen=True):
    text: str | None = None
    entries: tuple[str, ...] | None = None
    error: str | None = None


class Shown(Part, frozen=True):
    plans: dict[str, LastPlan] = field(default_factory=dict)  # by initiative
    tool: ToolResult | None = None
    warned: tuple[str, ...] = ()
    live: tuple[str, ...] = ()


class ProfileReply(Reply, frozen=True):
    profiles: Shown = field(default_factory=Shown)
