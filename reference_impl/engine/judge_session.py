"""All that a judge can reach: its material, and two tools that only look."""

from collections.abc import Callable, Sequence

from ...spec.commands import Verdict
from .material import Material
from .workspace import Workspace


class JudgeSession:
    """Each call of a tool is a turn, and `cost` is what the judge has spent since the last.

    A tool raises `Denied` for a path that it cannot serve, and the judge may go on. It raises
    `Refused` once the judgement has closed, as it does when a cap is passed.
    """

    def __init__(
        self, material: Material, workspace: Workspace, spend: Callable[[float], None]
    ) -> None:
        self.material = material
        self.summary: str | None = None  # the judge may set this, to be stored with its report
        self._workspace, self._spend = workspace, spend

    def read(self, path: str, *, cost: float = 0) -> str:
        self.spend(cost)
        return self._workspace.read(path)

    def list(self, path: str = ".", *, cost: float = 0) -> list[str]:
        self.spend(cost)
        return self._workspace.list(path)

    def spend(self, cost: float) -> None:
        """Count a turn that used neither tool."""
        if not 0 <= cost < float("inf"):
            raise ValueError(f"a cost is a number from 0 up, not {cost!r}")
        self._spend(cost)


Judge = Callable[[JudgeSession], Sequence[Verdict]]
