"""`[tool.plangate.check]`."""

from pydantic import Field

from ...spec.dialects import Dialect
from .table import Table


class CheckOptions(Table):
    plans: tuple[str, ...] = ()  # paths or glob patterns
    schema_file: str | None = Field(None, alias="schema")
    db: str | None = Field(None, repr=False)
    dialect: Dialect | None = None  # that of `db`, or else postgres
    tools: tuple[str, ...] | None = None
    protected: tuple[str, ...] = ()
