"""`[tool.plangate]` as a whole."""

from pydantic import Field

from .conform import ConformOptions
from .table import Table


class Options(Table):
    conform: ConformOptions = Field(default_factory=lambda: ConformOptions.model_validate({}))
