"""A conversation with one engine, in which the oracle judges every reply."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import Any, Self

from ...core.rules import rule_named
from ...spec.commands import Command
from ...spec.errors import CannotCheck
from ...spec.replies import Hello
from .contract import Oracle, Walk
from .link import EngineBroke
from .outcome import Breaches, ConformOutcome, Trace
from .symptoms import NO_EXCUSES, Excuses, Symptom, symptom_of
from .target import Target

_HELLO = {"op": "hello"}

# How many commands of an episode were judged, and what the last of them broke.
Stretch = tuple[int, Breaches]


class Session:
    """Use it as a context manager: the engine runs for as long as the block does."""

    def __init__(self, target: Target, excuses: Excuses = NO_EXCUSES) -> None:
        self.excused: set[Symptom] = set()
        self._excuses = excuses
        self._excused_in_episode: set[Symptom] = set()
        self.episode: Trace = []  # the commands since the last reset, the latest too
        self.previous_episode: Trace = []
        self._target = target
        self._running = ExitStack()

    def __enter__(self) -> Self:
        self.restart()
        return self

    def __exit__(self, *_: object) -> None:
        self._running.close()

    def restart(self) -> None:
        """Start the engine anew, so that nothing which `reset` overlooks can carry over."""
        self._running.close()
        self._link = self._target.start()
        self._running.callback(self._link.close)
        self.episode, self.previous_episode = [], []
        try:
            self._link.send(_HELLO)
            hello = self._link.receive(Hello)
            self.name, self.contract = hello.name, self._target.contract_for(hello)
        except BaseException as error:
            self._running.close()
            if isinstance(error, EngineBroke):
                raise EngineBroke(f'{error}\nlast command: {{"op":"hello"}}') from None
            raise

    def new_oracle(self) -> Oracle:
        oracle: Oracle = self.contract.new_oracle()
        return oracle

    def play(
        self, commands: Iterable[Command], oracle: Oracle, *, clamp: bool = False
    ) -> Iterator[tuple[Command, Any, Breaches]]:
        """Send commands up to the first that breaks a rule.

        With `clamp`, each is made to suit the engine's state, and what cannot be sent is skipped.
        """
        for number, command in enumerate(commands, start=1):
            if clamp:
                command = oracle.clamped(command)
            if problem := oracle.why_invalid(command):
                if clamp and command["op"] == "reset":
                    return
                if clamp:
                    continue
                raise CannotCheck(f"command {number} ({command['op']}) cannot be sent: {problem}")
            self._record(command)
            self._send(command)
            reply = self.contract.receive(self._link, command, oracle)
            breaches = self._judge(command, reply, oracle)
            yield command, reply, breaches
            if breaches or oracle.derailed:
                return

    def follow(self, walk: Walk, oracle: Oracle, steps: int) -> Stretch:
        """Send the first `steps` commands of a walk, up to the first that breaks a rule."""
        command = walk.next_command(None, 0)
        self._send(command)
        for position in range(1, steps + 1):
            self._record(command)
            judged, reply = command, self.contract.receive(self._link, command, oracle)
            if position < steps:  # the engine works on this one while the last is judged
                command = walk.next_command(reply, position)
                self._send(command)
            breaches = self._judge(judged, reply, oracle)
            if breaches or oracle.derailed:
                if position < steps and self.contract.sends_ahead:
                    self._discard_reply(command, oracle)
                return position, breaches
        return steps, {}

    def outcome(self, oracle: Oracle) -> ConformOutcome:
        """What the oracle has seen so far, with no failure yet."""
        excused = {symptom.rule for symptom in self.excused}
        witnesses = dict(oracle.witnesses)
        return ConformOutcome(self.name, self.contract.declared, witnesses, oracle.taken, excused)

    def _send(self, command: Command) -> None:
        if self.contract.sends_ahead:
            self._link.send(command)

    def _judge(self, command: Command, reply: object, oracle: Oracle) -> Breaches:
        if not (breaches := oracle.judge(command, reply)):
            return breaches
        reported = {}
        for rule in sorted(breaches, key=lambda rule: rule_named(rule).rank):
            symptom = symptom_of(rule, breaches[rule], self.episode)
            if self._excuses.cover(symptom, self._excused_in_episode):
                self._excused_in_episode.add(symptom)
                self.excused.add(symptom)
            else:
                reported[rule] = breaches[rule]
        return reported

    def _discard_reply(self, command: Command, oracle: Oracle) -> None:
        """A command sent to an engine already in breach proves nothing, even if it breaks it."""
        try:
            self.contract.receive(self._link, command, oracle)
        except EngineBroke:
            episodes = self.episode, self.previous_episode
            self.restart()
            self.episode, self.previous_episode = episodes

    def _record(self, command: Command) -> None:
        if command["op"] == "reset":
            self.previous_episode, self.episode = self.episode, []
            self._excused_in_episode.clear()
        self.episode.append(command)
