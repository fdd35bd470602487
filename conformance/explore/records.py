"""What the search and the child process tell each other: schedules, and what came of them."""

from typing import Literal

from msgspec import Struct

Fault = Literal["crash", "error", "lost"]
Disturbance = Literal["pause"] | Fault
Fate = Disturbance | Literal["start", "resume", "refused", "raised", "stuck"]
# "other" is a statement that stores nothing and takes no fault, such as SAVEPOINT.
Kind = Literal["read", "write", "begin", "commit", "rollback", "other", "effect", "sleep", "lock"]
Statuses = dict[str, str | None]  # by job; the key of a lone job is ""
# A patient execution sees long waits out, and the wall clock counts them. Unless it is "skipping",
# its first sleeps take their time, for a store with a clock of its own.
Patience = bool | Literal["skipping"]

BACKGROUND = "(background)"  # the actor that runs the tasks which no action started


class Site(Struct, frozen=True, array_like=True):
    path: str
    line: int
    function: str


class PointName(Struct, frozen=True, forbid_unknown_fields=True):
    """Has no line, so that a saved trace outlives an edit."""

    function: str
    call: str
    occurrence: int  # within one run of the action, from 1


class ScheduleStep(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Start an action, or resume its oldest paused run. It goes on to its end, or until `at`."""

    action: str
    resume: bool = False
    then: Disturbance | None = None
    at: PointName | None = None


Schedule = tuple[ScheduleStep, ...]


class Point(Struct, tag=True, array_like=True):
    """One storage call, effect or sleep."""

    actor: int
    name: PointName
    kind: Kind
    site: Site
    harness_line: int  # the harness's statement that led here
    pausable: bool
    inner: bool = False  # an effect within a store's method, which is atomic
    stored: bool = False  # it changed something, and that was committed
    publishes: bool = False  # others could see a change from here on
    decisive: bool = False  # it wrote or committed a change of status, or began its transaction


class StatusChange(Struct, tag=True, array_like=True):
    actor: int
    job: str
    source: str | None
    target: str | None
    site: Site
    # If several writes fell between two looks, the actors of all: there may be unseen hops.
    among: list[int]


class Mark(Struct, tag=True, array_like=True):
    """What befell an actor."""

    actor: int
    what: Fate
    site: Site
    text: str = ""


Event = Point | StatusChange | Mark


class Execution(Struct):
    initial: Statuses
    actors: list[str]  # the action of each
    events: list[Event]
    turns: list[int]  # where each step's events begin, then each closing resume's, then the rounds'
    followed: bool  # every point that the schedule names was met
    hurried: bool  # a sleep was skipped, or an actor was cut short
    members: dict[str, str]  # the value of each enum member, by name
    stores: list[str]
    outside_calls: int  # made by threads that no action started, or seen only by their effect
    hint: str | None  # what the code did that cannot work under the scheduler


class DeclaredAction(Struct):
    auto: bool
    reopens: list[str]
    faults: bool
    single: bool


class Description(Struct):
    """A harness's own attributes."""

    site: Site
    machine: str | None
    terminal: list[str]
    done: str | None
    needs: list[str]
    once: list[str]
    resting: list[str]
    actions: dict[str, DeclaredAction]  # in the order written


class HostRequest(Struct):
    """With no schedule, it asks for the description."""

    schedule: Schedule | None = None
    patient: Patience = False


def paused_after(schedule: Schedule) -> list[str]:
    """The actions that are still paused, oldest first."""
    paused: list[str] = []
    for step in schedule:
        if step.resume:
            paused.remove(step.action)
        if step.then == "pause":
            paused.append(step.action)
    return paused
