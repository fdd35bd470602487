"""`[tool.plangate.explore]`."""

from pydantic import Field

from .lint import Words
from .table import Table

DEFAULT_SECONDS = 60.0
DEFAULT_TIMEOUT = 10.0


class ExploreOptions(Table):
    harness: Words = ()  # each a MODULE:CLASS
    seconds: float = Field(DEFAULT_SECONDS, gt=0, le=86_400)  # for each harness
    quick: bool = False  # stop after the likeliest schedules
    timeout: float = Field(DEFAULT_TIMEOUT, gt=0, le=86_400)  # for an action that gets no further
