"""redis-py, plain and async. A pipeline is one point, where it is executed."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple

from ..points import hook, hooked
from ..strands import Actor, StoreCall, StoreSession, here

_READS = frozenset(
    "CLIENT CONFIG DBSIZE EXISTS GET HEXISTS HGET HGETALL HKEYS HLEN HMGET HSCAN HVALS INFO KEYS"  # noqa: SIM905
    " LINDEX LLEN LPOS LRANGE MGET PING PTTL SCAN SCARD SCRIPT SISMEMBER SMEMBERS SSCAN STRLEN"
    " TIME TTL TYPE UNWATCH WATCH XINFO XLEN XPENDING XRANGE XREAD XREVRANGE ZCARD ZCOUNT ZRANGE"
    " ZRANGEBYSCORE ZRANK ZREVRANGE ZREVRANGEBYSCORE ZSCAN ZSCORE".split()
)
# These changed nothing if their reply is empty, nil or 0.
_TELLING = frozenset(
    "BLMOVE BLPOP BRPOP BRPOPLPUSH BZPOPMAX BZPOPMIN DEL HDEL HSETNX LMOVE LPOP LREM RPOP"  # noqa: SIM905
    " RPOPLPUSH SADD SETNX SPOP SREM XACK XREADGROUP ZPOPMAX ZPOPMIN ZREM ZREMRANGEBYSCORE".split()
)
_TIMEOUT_AT = {
    **dict.fromkeys(("BLMOVE", "BLPOP", "BRPOP", "BRPOPLPUSH", "BZPOPMAX", "BZPOPMIN"), -1),
    **dict.fromkeys(("BLMPOP", "BZMPOP"), 1),
}


_TRIES_OF_A_WAIT = 3


class _Lock(NamedTuple):
    holder: Actor
    tries: Counter[Actor]


_locks: dict[object, _Lock] = {}  # by key


def forget_locks() -> None:
    _locks.clear()


def _name(command: tuple[Any, ...]) -> str:
    return _first_word(command[0])


@lru_cache(maxsize=512)
def _first_word(name: str | bytes) -> str:
    return (name.decode() if isinstance(name, bytes) else str(name)).upper().partition(" ")[0]


def _changed(command: tuple[Any, ...], reply: object) -> bool:
    name = _name(command)
    is_telling = name in _TELLING or (name == "SET" and "NX" in command)
    return name not in _READS and (bool(reply) or not is_telling)


@cache
def _session() -> StoreSession:
    from redis.exceptions import ConnectionError as RedisConnectionError

    return StoreSession(
        "Redis", type("ConnectionError", (RedisConnectionError, ConnectionError), {})
    )


def _command(_: object, *command: Any, **__: Any) -> StoreCall:
    name = _name(command)
    if name in _READS:
        return StoreCall(name, "read", _session())
    return StoreCall(name, "write", _session(), None, command, partial(_note_reply, command))


def _note_reply(command: tuple[Any, ...], reply: object) -> bool:
    if here.strand is not None and _name(command) == "SET" and "NX" in command:
        if reply and ("PX" in command or "EX" in command):
            _locks[command[1]] = _Lock(here.strand.actor, Counter())
        elif reply:
            _locks.pop(command[1], None)
        elif lock := _locks.get(command[1]):
            lock.tries[here.strand.actor] += 1
    return _changed(command, reply)


def _has_run_out(command: tuple[Any, ...]) -> bool:
    """Whether this waits for an expiring lock that an ended actor left. The wait is skipped."""
    if not _locks or here.strand is None or _name(command) != "SET":
        return False
    lock = _locks.get(command[1])
    return (
        lock is not None
        and not lock.holder.strands
        and lock.tries[here.strand.actor] >= _TRIES_OF_A_WAIT
    )


def _pipeline(pipeline: Any, *_: Any, **__: Any) -> StoreCall | None:
    commands = [command for command, _options in pipeline.command_stack]
    if not commands:
        return StoreCall("", None, _session())
    if all(_name(command) in _READS for command in commands):
        return StoreCall("pipeline", "read", _session())

    def changed(replies: list[object]) -> bool:
        return any(map(_changed, commands, replies))

    return StoreCall("pipeline", "write", _session(), None, commands, changed)


def _naps(command: tuple[Any, ...]) -> Iterator[float] | None:
    """The sleeps between tries that stand for a blocking command's wait. None for any other."""
    name = _name(command)
    if here.strand is None:
        return None
    if name in _TIMEOUT_AT:
        seconds = float(command[_TIMEOUT_AT[name]])
    elif name in ("XREAD", "XREADGROUP") and b"BLOCK" in command and b"$" not in command:
        seconds = float(command[command.index(b"BLOCK") + 1]) / 1000
    else:
        return None
    return iter([seconds]) if seconds else iter(lambda: 1.0, None)


def _at_once(client: Any, command: tuple[Any, ...], options: dict[str, Any]) -> Any:
    """In a transaction, a blocking command does not block."""
    return client.pipeline(transaction=True).execute_command(*command, **options).execute()


def _hook_plain(client: Any) -> None:
    execute: Callable[..., Any] = hooked(client.Redis.execute_command, _command)
    attempt = hooked(lambda it, *command, **options: _at_once(it, command, options)[0], _command)

    def execute_command(self: Any, *command: Any, **options: Any) -> Any:
        if _has_run_out(command):
            execute(self, "DEL", command[1])
        if (naps := _naps(command)) is None:
            return execute(self, *command, **options)
        while not (reply := attempt(self, *command, **options)) and (nap := next(naps, 0)):
            time.sleep(nap)
        return reply

    listen = client.PubSub.parse_response

    def parse_response(self: Any, block: bool = True, timeout: float | None = 0) -> Any:
        if here.strand is not None and self.connection is not None:
            here.strand.wait(self.connection.can_read, None if block else timeout)
            block, timeout = False, 0
        return listen(self, block, timeout)

    send = hooked(client.Pipeline.execute, _pipeline)

    def execute_pipeline(self: Any, *args: Any, **kwargs: Any) -> Any:
        try:
            return send(self, *args, **kwargs)
        finally:
            self.reset()  # as after any error of its own

    _hook(client, execute_command, execute_pipeline)
    client.PubSub.parse_response = parse_response


def _hook_async(client: Any) -> None:
    async def at_once(it: Any, *command: Any, **options: Any) -> Any:
        return (await _at_once(it, command, options))[0]

    execute, attempt = hooked(client.Redis.execute_command, _command), hooked(at_once, _command)

    async def execute_command(self: Any, *command: Any, **options: Any) -> Any:
        if _has_run_out(command):
            await execute(self, "DEL", command[1])
        if (naps := _naps(command)) is None:
            return await execute(self, *command, **options)
        while not (reply := await attempt(self, *command, **options)) and (nap := next(naps, 0)):
            await asyncio.sleep(nap)
        return reply

    send = hooked(client.Pipeline.execute, _pipeline)

    async def execute_pipeline(self: Any, *args: Any, **kwargs: Any) -> Any:
        try:
            return await send(self, *args, **kwargs)
        finally:
            await self.reset()

    _hook(client, execute_command, execute_pipeline)
    for owner, name in ((client.Pipeline, "reset"), (client.PubSub, "execute_command")):
        hook(owner, name, lambda *_, **__: StoreCall("", None, _session()))


def _hook(client: Any, execute_command: object, execute_pipeline: object) -> None:
    client.Redis.execute_command, client.Pipeline.execute = execute_command, execute_pipeline
    hook(client.Pipeline, "immediate_execute_command", _command)  # between WATCH and MULTI


DRIVERS = {"redis.client": _hook_plain, "redis.asyncio.client": _hook_async}
