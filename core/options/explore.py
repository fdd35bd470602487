"""`[tool.plangate.explore]`."""

from .lint import Words
from .table import Table


class ExploreOptions(Table):
    harness: Words = ()  # each a MODULE:CLASS
