"""The reference engine behind protocol 1 and every profile, as a Python adapter."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from ..spec.commands import PROTOCOL, Json, Settings
from ..spec.lifecycle import Capability, Collaborator
from ..spec.profiles import Profile, Subsystem
from .engine.commands import Engine
from .engine.faulty_store import FaultyStore
from .engine.model import Initiative, Refused, TaskKey, Work
from .engine.plain_commands import PlainCommands, command
from .engine.policy import Policy
from .engine.profile_view import profile_view
from .engine.scratch import Scratch
from .engine.sql_store import SqlStore
from .engine.store import Store
from .engine.timeouts import Part, stamped
from .engine.view import view
from .engine.workspace import Denied

_NOW = 1e9  # the clock stands still, and `age` moves beginnings into the past


@dataclass
class _Memory:
    name: str
    retros: list[tuple[str, str]]  # shared by all: the initiative, and which memory holds it

    def capture(self, key: str, initiative: Initiative) -> None:
        self.retros.append((initiative.name, self.name))


@dataclass
class _World:
    """What lies outside the engine, and so outlives a restart."""

    folder: TemporaryDirectory[str] | None = None
    memory: _Memory | None = None
    retros: list[tuple[str, str]] = field(default_factory=list)
    warned: list[str] = field(default_factory=list)
    tool: Json | None = None

    def clear(self) -> None:
        if self.folder:
            self.folder.cleanup()


class Adapter(PlainCommands):
    def __init__(self, postgres_url: str | None = None) -> None:
        self.scratch, self.world = Scratch(postgres_url), _World()
        self._boot(Policy())

    def open_store(self) -> Store:
        """A store with nothing in memory, over what has been saved since the last reset."""
        return SqlStore(self.scratch.connection)

    def _boot(self, policy: Policy) -> None:
        world = self.world
        self._views: dict[str, tuple[Initiative, Json]] = {}
        self._profile_views: dict[str, tuple[Initiative, Json]] = {}
        self.store = FaultyStore(self.open_store())
        self.engine = Engine(
            self.store,
            workspaces=world.folder.name if world.folder else None,
            memory=world.memory,
            clock=lambda: _NOW,
            warn=lambda name, why: world.warned.append(name),
        )
        self.engine.policy = policy
        self.engine.recompute()

    def hello(self) -> Json:
        return {"protocol": PROTOCOL, "name": "reference", "capabilities": [*Capability, *Profile]}

    def state(self) -> Json:
        names = self.store.names()
        for name in names:
            initiative = self.engine.initiative(name)
            if name not in self._views or self._views[name][0] is not initiative:
                self._views[name] = initiative, view(initiative)
        return {name: self._views[name][1] for name in names}

    def profile_state(self) -> Json:
        """Call it once after `state`."""
        world, plans = self.world, {}
        for name, (initiative, _) in self._views.items():
            if self._profile_views.get(name, (None,))[0] is not initiative:
                self._profile_views[name] = initiative, profile_view(initiative, self.engine)
            retros = [memory for owner, memory in world.retros if owner == name]
            plans[name] = self._profile_views[name][1] | {"retros": retros}
        live = [each for each, is_live in self.engine.liveness().items() if is_live]
        shown = {"plans": plans, "live": live, "warned": world.warned, "tool": world.tool}
        world.warned, world.tool = [], None
        return shown

    def close(self) -> None:
        self.world.clear()
        self.scratch.close()

    def reset(
        self,
        settings: Json,
        wired: list[str],
        profiles: Sequence[str] = (),
        files: Sequence[Json] = (),
    ) -> bool:
        self.world.clear()
        self.world = _World()
        if profiles:
            self.world.folder = TemporaryDirectory(prefix="plangate-")
            for file in files:
                _lay(Path(self.world.folder.name), **file)
        self.scratch.empty()
        collaborators = frozenset(map(Collaborator, wired))
        self._boot(Policy(Settings(**settings), collaborators, frozenset(map(Profile, profiles))))
        return True

    @command
    def restart(self) -> None:
        self._boot(self.engine.policy)

    @command
    def test_run(
        self, initiative: str, plan: int, command: str, passed: bool, **task: TaskKey | None
    ) -> None:
        self.engine.record_test_run(initiative, plan, _key(task), command=command, passed=passed)

    @command
    def hand_in(
        self,
        initiative: str,
        plan: int,
        author: str,
        reviewer: str | None,
        tool_calls: int,
        tests: list[Json],
        missing: int | None,
        **task: TaskKey | None,
    ) -> None:
        engine, key = self.engine, _key(task)
        for test in tests:
            engine.record_test_run(initiative, plan, key, **test)
        folder = engine.workspace(initiative).resolve()
        declared = engine.brief(initiative, plan, key).artifacts
        for path in declared:
            if (file := (folder / path).resolve()).is_relative_to(folder):
                _lay(folder, str(file), text="made\n")
                if missing is not None and path in declared[missing : missing + 1]:
                    file.unlink()
        engine.hand_in(
            initiative, plan, key, author=author, reviewer=reviewer, tool_calls=tool_calls
        )

    @command
    def heartbeat(self, initiative: str, plan: int, **task: TaskKey | None) -> None:
        self.engine.heartbeat(initiative, plan, _key(task))

    @command
    def age(
        self,
        initiative: str,
        plan: int,
        seconds: int,
        item: str | None = None,
        assembly: int | None = None,
        judgement: int | None = None,
        request: int | None = None,
    ) -> None:
        before = self.engine.initiative(initiative)
        positions: dict[Part, int | None] = {
            "items": None if item is None else before.plan.find(Work, item)[0],
            "assemblies": assembly,
            "judgements": judgement,
            "requests": request,
        }
        ((part, position),) = ((part, n) for part, n in positions.items() if n is not None)
        if (since := getattr(before.plan, part)[position].since) is not None:
            after = stamped(before, part, position, since - seconds)
            self.store.save(before, replace(after, revision=before.revision + 1))
        self.engine.recompute()

    @command
    def judge_tool(
        self,
        initiative: str,
        plan: int,
        judgement: int,
        tool: str,
        path: str,
        absolute: bool,
        cost: float,
    ) -> None:
        session = self.engine.judge_session(initiative, plan, judgement)
        if absolute:
            path = f"{self.engine.workspace(initiative).parent}/{path}"
        try:
            if tool == "read":
                self.world.tool = {"text": session.read(path, cost=cost)}
            elif tool == "list":
                self.world.tool = {"entries": session.list(path, cost=cost)}
            else:
                session.spend(cost)
                self.world.tool = {"error": f"there is no tool {tool}"}
        except (Denied, Refused) as error:
            self.world.tool = {"error": str(error)}

    @command
    def planner_available(self, available: bool) -> None:
        self.engine.planner_available(available)

    @command
    def attach(self, subsystem: str, memory: str | None) -> None:
        if subsystem == Subsystem.RETRO:
            self.world.memory = None if memory is None else _Memory(memory, self.world.retros)
            self.engine.use_memory(self.world.memory)
        self.engine.wire(Subsystem(subsystem))

    @command
    def extend(self, initiative: str, plan: int, item: str) -> None:
        self.engine.ask_extension(initiative, plan, item)

    @command
    def answer_extension(self, initiative: str, plan: int, item: str, approve: bool) -> None:
        asked = self.engine.initiative(initiative).plan.extensions
        latest = max((n for n, each in enumerate(asked) if each.item == item), default=-1)
        self.engine.answer_extension(initiative, plan, latest, approve=approve)


def _key(task: dict[str, TaskKey | None]) -> TaskKey:
    (key,) = (each for each in task.values() if each is not None)
    return key


def _lay(root: Path, path: str, text: str = "", link: str | None = None) -> None:
    file = root / path
    file.parent.mkdir(parents=True, exist_ok=True)
    if link is None:
        file.write_text(text, encoding="utf-8")
    else:
        file.symlink_to(os.path.relpath(root / link, file.parent))
