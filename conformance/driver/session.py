"""A conversation with one engine, in which the oracle judges every reply."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any, Self

from ...spec.commands import Command
from ...spec.errors import CannotCheck
from ...spec.replies import Hello
from ..contracts import capabilities_of, contract_of
from .contract import Judging
from .link import EngineBroke, Link
from .outcome import Breaches, Trace
from .target import Target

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
            self.name, self.capabilities = hello.name, capabilities_of(hello)
            self.contract = contract_of(self.capabilities)
        except BaseException as error:
            self._stop()
            if isinstance(error, EngineBroke):
                raise EngineBroke(f'{error}\nlast command: {{"op":"hello"}}') from None
            raise

    def new_oracle(self) -> Judging:
        oracle: Judging = self.contract.new_oracle(self.capabilities, self.tolerated)
        return oracle

    def play(
        self, commands: Iterable[Command], oracle: Judging, *, bend: bool = False
    ) -> Iterator[tuple[Command, Any, Breaches]]:
        """Send commands up to the first that breaks a rule.

        With `bend`, each is made to suit the engine's state, and what cannot be sent is skipped.
        """
        contract = self.contract
        for number, command in enumerate(commands, start=1):
            if bend:
                command = contract.bent(command, oracle)
            if problem := contract.objection(command, oracle):
                if bend and command["op"] == "reset":
                    return
                if bend:
                    continue
                raise CannotCheck(f"command {number} ({command['op']}) cannot be sent: {problem}")
            self.record(command)
            reply, breaches = contract.exchange(self.link, command, oracle)
            yield command, reply, breaches
            if breaches or oracle.derailed:
                return

    @property
    def link(self) -> Link:
        assert self._link is not None, "use the session in a with block"
        return self._link

    def record(self, command: Command) -> None:
        if command["op"] == "reset":
            self.previous_episode, self.episode = self.episode, []
        self.episode.append(command)

    def _stop(self) -> None:
        link, self._link = self._link, None
        if link:
            link.close()
