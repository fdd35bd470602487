"""A lifecycle engine that obeys every rule: a pure core, a thin shell and a SQL store.

See docs/reference-engine.md.
"""

from ..spec.commands import Settings, Verdict
from ..spec.lifecycle import Collaborator, PlanStatus, ProjectStatus, TaskStatus
from ..spec.profiles import Disposition, Profile, Stakes, Subsystem
from .engine.briefs import Brief
from .engine.commands import Engine
from .engine.extensions import decision_key
from .engine.judge_session import JudgeSession
from .engine.model import Choice, Initiative, Plan, Refused, Work
from .engine.policy import Limits
from .engine.shell import Memory
from .engine.sql_store import SqlStore, open_store
from .engine.store import Conflict, Store, StoreError
from .engine.workspace import Denied

__all__ = [
    "Brief",
    "Choice",
    "Collaborator",
    "Conflict",
    "Denied",
    "Disposition",
    "Engine",
    "Initiative",
    "JudgeSession",
    "Limits",
    "Memory",
    "Plan",
    "PlanStatus",
    "Profile",
    "ProjectStatus",
    "Refused",
    "Settings",
    "SqlStore",
    "Stakes",
    "Store",
    "StoreError",
    "Subsystem",
    "TaskStatus",
    "Verdict",
    "Work",
    "decision_key",
    "open_store",
]
