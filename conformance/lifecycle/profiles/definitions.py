"""Each profile as a value: the commands that it adds and its episodes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ....spec.profiles import Profile
from ...driver.outcome import Trace
from . import episodes


@dataclass(frozen=True)
class Definition:
    name: Profile
    episodes: Callable[[], Iterator[Trace]]
    highlights: int = 1  # how many of its first episodes give all its rules a witness
    ops: tuple[str, ...] = ()
    fields: tuple[str, ...] = ()  # that it adds to protocol 1's commands and items
    timed: tuple[str, ...] = ()  # what `age` may name


_ALL = (
    Definition(Profile.REVIEW_GATE, episodes.review_gate, 2, ops=("hand_in", "test_run")),
    Definition(Profile.ASSEMBLY_SHAPE, episodes.assembly_shape, fields=("stakes",)),
    Definition(Profile.TREES, episodes.trees, fields=("parent",)),
    Definition(
        Profile.JUDGE_SANDBOX,
        episodes.judge_sandbox,
        ops=("test_run", "age", "judge_tool"),
        fields=("objective", "files"),
        timed=("judgement",),
    ),
    Definition(
        Profile.DISPOSITIONS,
        episodes.dispositions,
        3,
        ops=("age", "planner_available"),
        timed=("assembly", "request"),
    ),
    Definition(
        Profile.SUBSYSTEMS, episodes.subsystems, ops=("attach", "extend", "answer_extension")
    ),
    Definition(
        Profile.LEASES, episodes.leases, 2, ops=("heartbeat", "age"), timed=("item", "assembly")
    ),
)
DEFINITIONS: dict[str, Definition] = {each.name: each for each in _ALL}
# Each op with the profiles of which it needs one, and each field with its profile.
OPS = {op: [each.name for each in _ALL if op in each.ops] for owner in _ALL for op in owner.ops}
FIELDS = {field: each.name for each in _ALL for field in each.fields}
