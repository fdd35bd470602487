"""A lifecycle engine that obeys every rule: a pure core, a thin shell and a SQL store.

See docs/reference-engine.md.
"""

from ..spec.commands import Settings, Verdict
from ..spec.lifecycle import Collaborator, PlanStatus, ProjectStatus, TaskStatus
from ..spec.profiles import Disposition, Profile, Stakes, Subsystem
from .briefs import Brief
from .engine import Engine
from .extensions import decision_key
from .judge_session import JudgeSession
from .model import Choice, Initiative, Plan, Refused, Work
from .policy import Limits
from .shell import Memory
from .sql_store import SqlStore, open_store
from .store import Conflict, Store, StoreError
from .workspace import Denied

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
