"""Rules on waits that must end: leases, the planner, an assembly's dispatch, a judge's time."""

from ....core.results import Breach, Result
from ....spec import profiles
from ....spec.lifecycle import ABANDONED
from ....spec.profiles import LEASED, Profile
from .context import CommandContext, on_command

SLACK_SECONDS = 30  # an engine on a real clock is older than plangate has told it


def limit_of(context: CommandContext) -> tuple[Profile, int] | None:
    """The profile that times what `age` names, and its limit."""
    found = None
    if context.kind == "judgement":
        found = Profile.JUDGE_SANDBOX, profiles.JUDGE_SECONDS
    elif context.kind == "request":
        found = Profile.DISPOSITIONS, profiles.REPLAN_SECONDS
    elif context.task_before.status in LEASED:
        found = Profile.LEASES, profiles.LEASE_SECONDS
    elif context.kind == "assembly" and context.task_before.status == "CREATED":
        found = Profile.DISPOSITIONS, profiles.DISPATCH_SECONDS
    return found if found and context.has(found[0]) else None


def timed(context: CommandContext, profile: Profile) -> Result:
    """Whether the wait ended when it should, if it is one that this profile times."""
    if context.op != "age" or (limit := limit_of(context)) is None or limit[0] != profile:
        return False
    age, seconds = context.world.ages[context.subject], limit[1]
    what = f"{context.kind} {context.subject[3]}"
    if age > seconds and not context.gave_up:
        return Breach(f"{what} is given up after {seconds} s", f"it goes on at {age} s")
    if age < seconds - SLACK_SECONDS and context.gave_up:
        return Breach(f"{what} has {seconds} s", f"it was given up at {age} s")
    return age > seconds


@on_command("wrong-timeout")
def wrong_timeout(context: CommandContext) -> Result:
    result = timed(context, Profile.DISPOSITIONS)
    if result is True and context.kind == "assembly" and context.task_after.status != "FAILED":
        return Breach("an assembly that no worker takes is FAILED", _now(context))
    return result


@on_command("wrong-lease")
def wrong_lease(context: CommandContext) -> Result:
    if context.op != "age" or context.kind not in ("item", "assembly"):
        return False
    if limit_of(context) is None and context.gave_up:
        return Breach(f"a task that is {context.task_before.status} has no lease", _now(context))
    result = timed(context, Profile.LEASES)
    if result is True and context.kind == "item":
        cancelled = ("CANCELLED", "REJECTED") if context.plan_after.status in ABANDONED else ()
        if context.task_after.status not in ("INTERRUPTED", *cancelled):
            return Breach("a task whose worker is gone is INTERRUPTED", _now(context))
    return result


def _now(context: CommandContext) -> str:
    return f"it is {context.task_after.status}"
