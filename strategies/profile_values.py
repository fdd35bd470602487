"""What goes into the commands of profiles, in the tour and in walks alike."""

from collections.abc import Collection

from ..spec.commands import Command, Json
from ..spec.profiles import Profile

OBJECTIVE = "Bill each customer in their own currency"

_PASS, _FAIL = {"command": "pytest", "passed": True}, {"command": "pytest", "passed": False}
SOUND_RUN: Json = {
    "author": "ada",
    "reviewer": "bo",
    "tool_calls": 1,
    "tests": [_PASS],
    "missing": None,
}
# What each changes in a sound run.
UNSOUND_RUNS: tuple[Json, ...] = (
    {"missing": 0},
    {"missing": 1},
    {"tool_calls": 0},
    {"tests": []},
    {"tests": [_FAIL]},
    {"tests": [_PASS, _FAIL]},
    {"reviewer": None},
    {"reviewer": " "},
    {"reviewer": "ada"},
)

_LEAF = {"id": "w1", "kind": "work", "artifacts": ["out.md"]}
TREE_FLAWS: tuple[list[Json], ...] = (
    [_LEAF | {"parent": "nobody"}],
    [_LEAF | {"parent": "w1"}],
    [_LEAF | {"id": "w0"}, _LEAF | {"parent": "w2"}, _LEAF | {"id": "w2", "parent": "w1"}],
    [_LEAF | {"parent": "d1"}, {"id": "d1", "kind": "decision", "options": ["eur", "usd"]}],
)

# Every path here and below stays within the folder of all workspaces, which the adapter makes.
FILES: list[Json] = [
    {"path": "a/app/main.py", "text": "print('größe')\n"},
    {"path": "a/app/lib/money.py", "text": "CURRENCY = 'EUR'\n"},
    {"path": "a/app/..notes", "text": "two dots, and still inside\n"},
    {"path": "a/app/same", "link": "a/app/main.py"},
    {"path": "a/app/leak", "link": "b/secret.txt"},
    {"path": "a/app/next-door", "link": "b"},
    {"path": "a/app/loop", "link": "a/app/loop"},
    {"path": "b/secret.txt", "text": "b's own\n"},
    {"path": "b/app/main.py", "text": "print('b')\n"},
    {"path": "a-old/secret.txt", "text": "its folder's name begins like a's\n"},
]
# Each with whether it is absolute.
PATHS = (
    *((path, False) for path in (".", "app", "app/main.py", "app/lib/money.py", "app/..notes")),
    *((path, False) for path in ("..", "../b", "../b/secret.txt", "app/../../b/secret.txt")),
    *((path, False) for path in ("../a-old", "../a-old/secret.txt", "app/lib/../main.py")),
    *((path, False) for path in ("app/leak", "app/next-door", "app/next-door/secret.txt")),
    *((path, False) for path in ("app/same", "app/loop", "app/next-door/..")),
    *((path, False) for path in ("nothing", "app/main.py/x", "nul\0", "long" * 100)),
    *((path, True) for path in ("b", "b/secret.txt", "a/../b/secret.txt", "a/app/main.py")),
)


def with_profiles(reset: Command, on: Collection[str]) -> Command:
    files = {"files": FILES} if Profile.JUDGE_SANDBOX in on else {}
    return reset | {"profiles": [each.value for each in Profile if each in on]} | files


def handed_in(command: Command) -> Command:
    """Completing a task, said as a sound run that goes through the gate."""
    if command["op"] not in ("task", "assembly") or command["status"] != "COMPLETED":
        return command
    subject = {
        key: command[key] for key in ("initiative", "plan", "item", "assembly") if key in command
    }
    return {"op": "hand_in"} | subject | SOUND_RUN
