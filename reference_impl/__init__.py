"""A lifecycle engine that obeys every rule: a pure core, a thin shell and a SQLite store."""

from ..spec.commands import Settings, Verdict
from ..spec.lifecycle import Collaborator, PlanStatus, ProjectStatus, TaskStatus
from .engine import Engine
from .model import Choice, Initiative, Plan, Refused, Work
from .sqlite_store import SqliteStore
from .store import Conflict, Store, StoreError

__all__ = [
    "Choice",
    "Collaborator",
    "Conflict",
    "Engine",
    "Initiative",
    "Plan",
    "PlanStatus",
    "ProjectStatus",
    "Refused",
    "Settings",
    "SqliteStore",
    "Store",
    "StoreError",
    "TaskStatus",
    "Verdict",
    "Work",
]
