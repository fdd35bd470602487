"""What a deployment allows and has attached."""

from dataclasses import dataclass, field

from ...spec import profiles
from ...spec.commands import Settings
from ...spec.lifecycle import Collaborator
from ...spec.profiles import Profile, Subsystem
from .model import Refused


@dataclass(frozen=True, slots=True, kw_only=True)
class Limits:
    judge_turns: int = profiles.JUDGE_TURNS
    judge_cost: float = profiles.JUDGE_COST
    judge_seconds: float = profiles.JUDGE_SECONDS
    replan_seconds: float = profiles.REPLAN_SECONDS
    dispatch_seconds: float = profiles.DISPATCH_SECONDS
    lease_seconds: float = profiles.LEASE_SECONDS


@dataclass(frozen=True, slots=True)
class Policy:
    settings: Settings = field(default_factory=Settings)
    wired: frozenset[Collaborator | Subsystem] = frozenset(Collaborator)
    profiles: frozenset[Profile] = frozenset()
    limits: Limits = field(default_factory=Limits)
    planner_available: bool = True

    def require(self, profile: Profile) -> None:
        if profile not in self.profiles:
            raise Refused(f"this engine runs without the profile {profile}")
