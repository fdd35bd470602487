"""`[tool.plangate]` as a whole."""

from typing import Literal

from pydantic import Field

from .audit import AuditOptions
from .check import CheckOptions
from .conform import ConformOptions
from .lint import LintOptions
from .run import RunOptions


class Options(LintOptions):
    pre_push: tuple[Literal["lint", "check", "conform", "audit"], ...] = ("lint", "check")
    audit: AuditOptions = Field(default_factory=lambda: AuditOptions.model_validate({}))
    check: CheckOptions = Field(default_factory=lambda: CheckOptions.model_validate({}))
    conform: ConformOptions = Field(default_factory=lambda: ConformOptions.model_validate({}))
    run: RunOptions = Field(default_factory=lambda: RunOptions.model_validate({}))
