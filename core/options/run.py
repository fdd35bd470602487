"""`[tool.plangate.run]`."""

from pydantic import Field

from .table import Table

MOST_PARALLEL = 64


class RunOptions(Table):
    db: str | None = Field(None, repr=False)
    tools: dict[str, str] = Field(default_factory=dict)  # each a MODULE:ATTRIBUTE
    parallel: int = Field(4, ge=1, le=MOST_PARALLEL)
    deadline: float = Field(3600, gt=0, allow_inf_nan=False)
    allow_hosts: tuple[str, ...] = ()
    allow_folders: tuple[str, ...] | None = None  # the working folder
