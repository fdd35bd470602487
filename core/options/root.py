"""`[tool.plangate]` as a whole."""

from typing import Literal

from pydantic import Field

from .audit import AuditOptions
from .check import CheckOptions
from .conform import ConformOptions
from .explore import ExploreOptions
from .lint import LintOptions
from .run import RunOptions
from .watch import WatchOptions

Check = Literal["lint", "check", "watch", "explore", "conform", "audit"]


class Options(LintOptions):
    pre_push: tuple[Check, ...] = ("lint", "check")
    audit: AuditOptions = Field(default_factory=lambda: AuditOptions.model_validate({}))
    check: CheckOptions = Field(default_factory=lambda: CheckOptions.model_validate({}))
    conform: ConformOptions = Field(default_factory=lambda: ConformOptions.model_validate({}))
    explore: ExploreOptions = Field(default_factory=lambda: ExploreOptions.model_validate({}))
    watch: WatchOptions = Field(default_factory=lambda: WatchOptions.model_validate({}))
    run: RunOptions = Field(default_factory=lambda: RunOptions.model_validate({}))
