"""An engine in a child process, spoken to on its standard input and output."""

import os
import re
import select
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, TypeVar, cast

import msgspec

from ...spec.commands import Command, Json
from .link import EngineBroke, ErrorReply, timed_out

T = TypeVar("T")

MOST_REPLY_BYTES = 16 * 2**20
_LOG_CHARACTERS, _LOG_LINES = 2_000, 12
_CHUNK = 2**16
_SECONDS_TO_EXIT = 2.0


class _Error(msgspec.Struct):
    error: Any = None


# Neither of these cuts within a URL, as half of one would slip past the masking of passwords.
def _start_of(text: str, most: int) -> str:
    return text if len(text) <= most else re.sub(r"(?<=://)\S*$", "", text[:most]) + "..."


def _end_of(text: str, most: int) -> str:
    return text if len(text) <= most else "..." + re.sub(r"^\S*@", "", text[-most:])


class ProcessLink:
    def __init__(
        self,
        argv: Sequence[str],
        *,
        timeout: float,
        cwd: Path | None = None,
        env: Mapping[str, str] | None = None,
    ) -> None:
        self._timeout = timeout
        self._process = subprocess.Popen(
            argv,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            bufsize=0,
            cwd=cwd,
            env=env,
            start_new_session=True,  # so that all that it starts can be ended with it
        )
        self._pipes = cast(
            tuple[IO[bytes], IO[bytes], IO[bytes]],
            (self._process.stdin, self._process.stdout, self._process.stderr),
        )
        self._input, self._output = self._pipes[0].fileno(), self._pipes[1].fileno()
        os.set_blocking(self._input, False)
        self._writable, self._readable = select.poll(), select.poll()
        self._writable.register(self._input, select.POLLOUT)
        self._readable.register(self._output, select.POLLIN)
        self._unsent = b""
        self._log = b""
        self._log_reader = threading.Thread(target=self._keep_end_of_log, daemon=True)
        self._log_reader.start()

    def send(self, command: Command) -> None:
        self._unsent = msgspec.json.encode(command) + b"\n"
        self._write()

    def receive(self, shape: type[T]) -> T:
        deadline = time.monotonic() + self._timeout
        while self._unsent:
            self._wait(self._writable, deadline)
            self._write()
        line = self._read_line(deadline)
        try:
            return msgspec.json.decode(line, type=shape)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise self._bad_reply(line, error) from None

    def converse(self, command: Command, shape: type[T], answer: Callable[[T], Json | None]) -> T:
        self.send(command)
        while (said := answer(line := self.receive(shape))) is not None:
            self.send(said)
        return line

    def close(self) -> None:
        """End the input, let the engine exit by itself, then end whatever is left."""
        try:
            self._pipes[0].close()
            self._exit_code()
        finally:
            self._kill()
            self._pipes[1].close()

    def _write(self) -> None:
        try:
            self._unsent = self._unsent[os.write(self._input, self._unsent) :]
        except BlockingIOError:
            pass
        except BrokenPipeError:
            self._unsent = b""  # reading will tell how it ended

    def _read_line(self, deadline: float) -> bytes:
        chunks, size = [], 0
        while size <= MOST_REPLY_BYTES:
            self._wait(self._readable, deadline)
            chunk = os.read(self._output, _CHUNK)
            if not chunk:
                raise self._broke(self._ending())
            chunks.append(chunk)
            if b"\n" in chunk:
                return b"".join(chunks)
            size += len(chunk)
        raise self._broke(f"the engine wrote over {MOST_REPLY_BYTES:,} bytes with no line end")

    def _wait(self, pipe: select.poll, deadline: float) -> None:
        if not pipe.poll(max(0, deadline - time.monotonic()) * 1000):
            exited = self._process.poll() is not None
            raise self._broke(self._ending() if exited else str(timed_out(self._timeout)))

    def _bad_reply(self, data: bytes, error: Exception) -> EngineBroke:
        line, _, rest = data.partition(b"\n")
        shown = repr(_start_of(line.decode(errors="replace"), 200))
        try:
            said = msgspec.json.decode(line, type=_Error).error
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            return self._broke(
                f"the engine wrote {shown}, which is not one JSON object in UTF-8."
                " Standard output is for replies, one a line; logs go to standard error"
            )
        if said is not None:
            return ErrorReply(f"the adapter reported an error: {_end_of(str(said), 4_000)}")
        if rest.strip() and not isinstance(error, msgspec.ValidationError):
            return self._broke(f"the engine wrote more than one line; the first was {shown}")
        return self._broke(f"the reply is not in the protocol's form: {error}. It began {shown}")

    def _ending(self) -> str:
        code = self._exit_code()
        if code is None:
            return "the engine closed its standard output"
        if code < 0:
            return f"the engine was ended by a signal ({signal.strsignal(-code)})"
        return f"the engine exited with code {code}"

    def _exit_code(self) -> int | None:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_SECONDS_TO_EXIT)
        return self._process.returncode

    def _broke(self, what: str) -> EngineBroke:
        self._kill()
        self._log_reader.join(_SECONDS_TO_EXIT)
        log = _end_of(self._log.decode(errors="replace"), _LOG_CHARACTERS)
        if lines := log.splitlines()[-_LOG_LINES:]:
            what += "\nthe end of its standard error:" + "".join(f"\n  {line}" for line in lines)
        return EngineBroke(what)

    def _kill(self) -> None:
        # macOS answers PermissionError for a group that holds only exited processes.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()

    def _keep_end_of_log(self) -> None:
        with self._pipes[2] as log:
            while chunk := log.read(_CHUNK):
                self._log = (self._log + chunk)[-_CHUNK:]
