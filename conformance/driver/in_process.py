"""A Python adapter in this process, where a debugger can reach it."""

import signal
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import msgspec

from ...spec.commands import Command, Json
from .link import EngineBroke, ErrorReply, timed_out
from .methods import Answerer, Ask

T = TypeVar("T")


class _TimeIsUp(KeyboardInterrupt):
    """Passes through `except Exception` and out of asyncio tasks, as only an interrupt does."""


def _time_is_up(*_: object) -> None:
    raise _TimeIsUp


def _decoded(reply: bytes, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(reply, type=shape)
    except msgspec.ValidationError as error:
        raise EngineBroke(f"the reply is not in the protocol's form: {error}") from None


class InProcessLink:
    def __init__(self, answerer: Callable[[Ask], Answerer], *, timeout: float) -> None:
        if threading.current_thread() is not threading.main_thread():
            raise EngineBroke('outside the main thread, name the adapter as "module:factory"')
        self._answerer = answerer(lambda call: self._ask(call))
        self._ask: Ask
        self._timeout = timeout
        self._line = b""
        # Whoever had the alarm, pytest-timeout say, gets it back on closing.
        self._outer_timer = signal.setitimer(signal.ITIMER_REAL, 0)
        self._outer_handler = signal.signal(signal.SIGALRM, _time_is_up)

    def send(self, command: Command) -> None:
        self._line = msgspec.json.encode(command)  # the adapter gets a copy, as on the wire

    def receive(self, shape: type[T]) -> T:
        command = msgspec.json.decode(self._line)
        reply = self._guarded(lambda: msgspec.json.encode(self._answerer.answer(command)))
        return _decoded(reply, shape)

    def converse(self, command: Command, shape: type[T], answer: Callable[[T], Json | None]) -> T:
        errors: list[Exception] = []

        def ask(call: Json) -> Json:
            signal.setitimer(signal.ITIMER_REAL, self._timeout, self._timeout)
            try:
                return answer(_decoded(msgspec.json.encode(call), shape)) or {}
            except (EngineBroke, TypeError) as error:  # kept from the adapter's own handlers
                errors.append(error)
                return {"crash": True}

        self._ask = ask
        self.send(command)
        last = self.receive(shape)
        if errors:
            raise EngineBroke(str(errors[0]))
        return last

    def close(self) -> None:
        try:
            with suppress(EngineBroke):  # the verdict stands, as it does for a child process
                self._guarded(self._answerer.close)
        finally:
            signal.signal(signal.SIGALRM, self._outer_handler)
            signal.setitimer(signal.ITIMER_REAL, *self._outer_timer)

    def _guarded(self, call: Callable[[], T]) -> T:
        signal.setitimer(signal.ITIMER_REAL, self._timeout, self._timeout)
        try:
            return call()
        except _TimeIsUp:
            raise timed_out(self._timeout) from None
        except ErrorReply:
            raise
        except (Exception, SystemExit) as error:
            details = traceback.format_exc(limit=-6).rstrip()
            raise ErrorReply(f"the adapter raised an error: {details}") from error
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
