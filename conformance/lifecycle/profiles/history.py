"""What plangate has done to the world under an episode's profiles, which no state shows."""

from collections import defaultdict
from dataclasses import dataclass, field

from ....spec.commands import SUBJECTS, Command, Json
from ....spec.profile_replies import Shown, TestRun

# An initiative, a plan, and which of its things: ("item", "w1"), ("assembly", 0) and so on.
Subject = tuple[str, int, str, str | int]

_MOST_TURNS = 40


@dataclass(slots=True)
class ProfileHistory:
    files: dict[str, Json] = field(default_factory=dict)  # by path
    shown: Shown = field(default_factory=Shown)  # in the last reply
    objectives: dict[str, str | None] = field(default_factory=dict)
    test_runs: list[tuple[Subject, TestRun]] = field(default_factory=list)
    reopened: dict[Subject, int] = field(default_factory=dict)  # how many test runs came before
    ages: dict[Subject, int] = field(default_factory=lambda: defaultdict(int))
    costs: dict[Subject, list[float]] = field(default_factory=lambda: defaultdict(list))
    tried_to_write: set[str] = field(default_factory=set)  # initiatives whose judge did
    assembly_ids: set[str | None] = field(default_factory=set)
    extension_attached: bool = False
    memory: str | None = None  # the store that retro capture has now

    def note(self, command: Command, *, plan_runs: bool) -> None:
        """Take in what a command changes whatever the engine replies."""
        match command["op"]:
            case "submit":
                self.objectives[command["initiative"]] = command.get("objective")
            case "test_run" | "hand_in" if plan_runs:
                for test in command.get("tests", [command]):
                    run = TestRun(test["command"], test["passed"])
                    self.test_runs.append((subject_of(command), run))
            case "age":
                self.ages[subject_of(command)] += command["seconds"]
            case "judge_tool":
                self.costs[subject_of(command)].append(command["cost"])
                if command["tool"] not in ("read", "list"):
                    self.tried_to_write.add(command["initiative"])
            case "attach" if command["subsystem"] == "retro":
                self.memory = command["memory"]
            case "attach":
                self.extension_attached = True

    def destination(self, call: Command) -> tuple[list[str], bool]:
        """Where a tool's path leads, from the folder of all workspaces.

        Also says whether it turned on the way, at a link or at `..`. A loop leads to that folder.
        """
        here: list[str] = [] if call["absolute"] else [call["initiative"]]
        ahead, turns = call["path"].split("/"), 0
        while ahead and turns < _MOST_TURNS and here != [".."]:
            step = ahead.pop(0)
            if step == "..":
                here, turns = here[:-1] if here else [step], turns + 1
            elif step not in ("", "."):
                here.append(step)
                if link := self.files.get("/".join(here), {}).get("link"):
                    here, ahead, turns = [], link.split("/") + ahead, turns + 1
        return here if turns < _MOST_TURNS else [], turns > 0


def subject_of(command: Command) -> Subject:
    kind = next(each for each in SUBJECTS["age"] if each in command)
    return command["initiative"], command["plan"], kind, command[kind]
