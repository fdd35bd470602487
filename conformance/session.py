"""A conversation with one engine, in which the oracle judges every reply."""

from collections.abc import Collection, Iterable, Iterator
from typing import Self

from ..spec.commands import POSITIONS, PROTOCOL, Command
from ..spec.errors import CannotCheck, did_you_mean
from ..spec.lifecycle import Capability
from ..spec.replies import Hello, Reply, State
from ..strategies import Recipe
from .engines.link import EngineBroke, Link
from .engines.target import Target
from .lifecycle.oracle import Breaches, Oracle
from .lifecycle.sendable import objection

Trace = list[Command]
_HELLO = {"op": "hello"}


class Session:
    """Use it as a context manager: the engine runs for as long as the block does."""

    def __init__(self, target: Target, tolerated: Collection[str] = ()) -> None:
        self.tolerated = tolerated
        self.episode: Trace = []  # the commands since the last reset, the latest too
        self.previous_episode: Trace = []
        self._target = target
        self._link: Link | None = None

    def __enter__(self) -> Self:
        self.restart()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()

    def restart(self) -> None:
        """Start the engine anew, so that nothing which `reset` overlooks can carry over."""
        self._stop()
        self._link = self._target.start()
        self.episode, self.previous_episode = [], []
        try:
            self._link.send(_HELLO)
            hello = self._link.receive(Hello)
            self.name, self.capabilities = hello.name, _capabilities(hello)
        except BaseException as error:
            self._stop()
            if isinstance(error, EngineBroke):
                raise EngineBroke(f'{error}\nlast command: {{"op":"hello"}}') from None
            raise

    def new_oracle(self) -> Oracle:
        return Oracle(self.capabilities, self.tolerated)

    def play(
        self, commands: Iterable[Command], oracle: Oracle, *, bend: bool = False
    ) -> Iterator[tuple[Command, Reply, Breaches]]:
        """Send commands up to the first that breaks a rule.

        With `bend`, a position past the end means the last, and what cannot be sent is skipped.
        """
        for number, command in enumerate(commands, start=1):
            if bend:
                command = _within_bounds(command, oracle.history.state)
            if problem := objection(command, oracle.history):
                if bend and command["op"] == "reset":
                    return
                if bend:
                    continue
                raise CannotCheck(f"command {number} ({command['op']}) cannot be sent: {problem}")
            self._record(command)
            self.link.send(command)
            reply = self.link.receive(Reply)
            breaches = oracle.judge(command, reply)
            yield command, reply, breaches
            if breaches or oracle.derailed:
                return

    def walk(self, recipe: Recipe, oracle: Oracle, steps: int) -> tuple[int, Breaches]:
        """Follow a recipe up to the first breach, and say how many commands were judged."""
        link = self.link
        command = recipe.next_command({}, 0)
        link.send(command)
        for position in range(1, steps + 1):
            self._record(command)
            reply = link.receive(Reply)
            judged = command
            if position < steps:  # the engine works on this one while the last is judged
                command = recipe.next_command(reply.state, position)
                link.send(command)
            breaches = oracle.judge(judged, reply)
            if breaches or oracle.derailed:
                if position < steps:
                    self._discard_reply()
                return position, breaches
        return steps, {}

    @property
    def link(self) -> Link:
        assert self._link is not None, "use the session in a with block"
        return self._link

    def _discard_reply(self) -> None:
        """A command sent to an engine already in breach proves nothing, even if it breaks it."""
        try:
            self.link.receive(Reply)
        except EngineBroke:
            episodes = self.episode, self.previous_episode
            self.restart()
            self.episode, self.previous_episode = episodes

    def _record(self, command: Command) -> None:
        if command["op"] == "reset":
            self.previous_episode, self.episode = self.episode, []
        self.episode.append(command)

    def _stop(self) -> None:
        link, self._link = self._link, None
        if link:
            link.close()


def _capabilities(hello: Hello) -> frozenset[str]:
    if hello.protocol != PROTOCOL:
        raise EngineBroke(f"the engine speaks protocol {hello.protocol}, and plangate {PROTOCOL}")
    if Capability.LIFECYCLE not in hello.capabilities:
        raise EngineBroke("the engine must declare the capability 'lifecycle'")
    known = [each.value for each in Capability]
    for name in hello.capabilities:
        # Other names may be later capabilities, but a slip would switch checks off unseen.
        if name not in known and name.lower().replace("_", "-").rstrip("s") in _STEMS:
            raise EngineBroke(f"there is no capability {name!r}{did_you_mean(name, known)}")
    return frozenset(hello.capabilities).intersection(known)


_STEMS = {each.rstrip("s") for each in Capability}


def _within_bounds(command: Command, state: State) -> Command:
    if "plan" not in command or command["initiative"] not in state:
        return command
    plans = state[command["initiative"]].plans
    command = command | {"plan": max(0, min(command["plan"], len(plans) - 1))}
    if plans and command["op"] in POSITIONS:
        field, listed = POSITIONS[command["op"]]
        last = len(getattr(plans[command["plan"]], listed)) - 1
        command[field] = max(0, min(command[field], last))
    return command
