"""How a plan is to be run."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..outcome import Limits
from ..ports import StepId


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    """The flags of `plangate run`, which docs/run.md explains."""

    tools: Mapping[str, Any] = field(default_factory=dict)
    journal: Path | None = None
    limits: Limits = field(default_factory=Limits)
    allow_destructive: bool = False
    allow_hosts: Sequence[str] = ()
    allow_folders: Sequence[Path] = (Path(),)
    dry_run: bool = False
    restart: bool = False
    trust_journal: bool = False
    rerun: Collection[StepId] = ()
    mark_done: Collection[StepId] = ()
    permitted_tools: Collection[str] | None = None  # `tools` and `protected` of the check
    protected: Sequence[str] = ()
    progress: Callable[[str], None] = lambda line: None
