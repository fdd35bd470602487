"""`[tool.plangate.watch]`."""

from .table import Table


class WatchOptions(Table):
    command: str | tuple[str, ...] | None = None
