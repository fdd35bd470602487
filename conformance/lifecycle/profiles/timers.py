"""Rules on waits that must end: leases, the planner, an assembly's dispatch, a judge's time."""

from ....core.results import Breach, Ruling
from ....spec import profiles
from ....spec.lifecycle import ABANDONED
from ....spec.profiles import LEASED, Profile
from .scene import Scene

SLACK_SECONDS = 30  # an engine on a real clock is older than plangate has told it


def limit_of(scene: Scene) -> tuple[Profile, int] | None:
    """The profile that times what `age` names, and its limit."""
    found = None
    if scene.kind == "judgement":
        found = Profile.JUDGE_SANDBOX, profiles.JUDGE_SECONDS
    elif scene.kind == "request":
        found = Profile.DISPOSITIONS, profiles.REPLAN_SECONDS
    elif scene.task_before.status in LEASED:
        found = Profile.LEASES, profiles.LEASE_SECONDS
    elif scene.kind == "assembly" and scene.task_before.status == "CREATED":
        found = Profile.DISPOSITIONS, profiles.DISPATCH_SECONDS
    return found if found and scene.has(found[0]) else None


def timed(scene: Scene, profile: Profile) -> Ruling:
    """Whether the wait ended when it should, if it is one that this profile times."""
    if scene.op != "age" or (limit := limit_of(scene)) is None or limit[0] != profile:
        return False
    age, seconds = scene.world.ages[scene.subject], limit[1]
    what = f"{scene.kind} {scene.subject[3]}"
    if age > seconds and not scene.gave_up:
        return Breach(f"{what} is given up after {seconds} s", f"it goes on at {age} s")
    if age < seconds - SLACK_SECONDS and scene.gave_up:
        return Breach(f"{what} has {seconds} s", f"it was given up at {age} s")
    return age > seconds


def wrong_timeout(scene: Scene) -> Ruling:
    ruling = timed(scene, Profile.DISPOSITIONS)
    if ruling is True and scene.kind == "assembly" and scene.task_after.status != "FAILED":
        return Breach("an assembly that no worker takes is FAILED", _now(scene))
    return ruling


def wrong_lease(scene: Scene) -> Ruling:
    if scene.op != "age" or scene.kind not in ("item", "assembly"):
        return False
    if limit_of(scene) is None and scene.gave_up:
        return Breach(f"a task that is {scene.task_before.status} has no lease", _now(scene))
    ruling = timed(scene, Profile.LEASES)
    if ruling is True and scene.kind == "item":
        ended = scene.plan_after.status in ABANDONED
        if scene.task_after.status not in ("INTERRUPTED", *ended * ("CANCELLED", "REJECTED")):
            return Breach("a task whose worker is gone is INTERRUPTED", _now(scene))
    return ruling


def _now(scene: Scene) -> str:
    return f"it is {scene.task_after.status}"
