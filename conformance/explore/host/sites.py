"""Finds the user's statement behind a call."""

import inspect
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from types import FrameType

from ..records import Site

# These carry a statement to the store. The system under test is whatever is above them.
_CARRIERS = frozenset(
    "aiosqlite alembic anyio asgiref asyncpg databases django greenlet peewee playhouse psycopg"  # noqa: SIM905
    " psycopg2 psycopg_pool redis sqlalchemy sqlmodel tortoise".split()
)
_GENERATOR = inspect.CO_GENERATOR | inspect.CO_ASYNC_GENERATOR
_EXITS = ("__exit__", "__aexit__")
_STANDARD = sysconfig.get_path("stdlib")
_OWN = __name__.rpartition(".host.")[0]

Place = tuple[FrameType, int]

_is_users: dict[str, bool] = {}  # by file


def is_carrier(module: str) -> bool:
    return module.partition(".")[0] in _CARRIERS or module.startswith(_OWN)


def is_users(frame: FrameType) -> bool:
    path = frame.f_code.co_filename
    if path not in _is_users:
        is_standard = path.startswith(_STANDARD) and "-packages" not in path
        module = frame.f_globals.get("__name__", "")
        _is_users[path] = not (is_standard or is_carrier(module) or path.startswith("<"))
    return _is_users[path]


def users_frames(frame: FrameType | None) -> Iterator[FrameType]:
    """Innermost first, and on through the greenlet in which SQLAlchemy runs its async calls."""
    greenlet = None
    while frame is not None:
        if _is_users.get(frame.f_code.co_filename, True) and is_users(frame):
            yield frame
        if (frame := frame.f_back) is None and "greenlet" in sys.modules:
            current = sys.modules["greenlet"].getcurrent() if greenlet is None else greenlet
            frame = getattr(greenlet := current.parent, "gr_frame", None)


def site_of(frame: FrameType, line: int | None = None) -> Site:
    code = frame.f_code
    function = f"{frame.f_globals.get('__name__')}.{code.co_qualname}"
    return Site(code.co_filename, line or frame.f_lineno, function)


def caller(frames: Iterable[FrameType], statement: object = None) -> Site | None:
    """The first that does more than carry the statement."""
    for frame in frames:
        if statement is None or not _only_carries(frame, statement):
            return site_of(frame)
    return None


def is_context_manager(frame: FrameType) -> bool:
    code, above = frame.f_code, frame.f_back
    return (above.f_code if code.co_flags & _GENERATOR and above else code).co_name in _EXITS


def _only_carries(frame: FrameType, statement: object) -> bool:
    """A helper that is handed it, or a context manager whose commit makes an ORM send it."""
    code = frame.f_code
    if statement in code.co_consts:
        return False
    if "commit" in code.co_names and is_context_manager(frame):
        return "execute" not in code.co_names
    values = frame.f_locals
    return any(values.get(name) is statement for name in code.co_varnames[: code.co_argcount])


def last_users(places: Iterable[Place]) -> Site | None:
    """Of a traceback, whose outermost frame is first."""
    sites = [site_of(frame, line) for frame, line in places if is_users(frame)]
    return sites[-1] if sites else None


def awaiting(coroutine: object) -> Iterator[Place]:
    """The frames of a suspended coroutine, outermost first."""
    while (frame := getattr(coroutine, "cr_frame", None)) is not None:
        yield frame, frame.f_lineno
        coroutine = getattr(coroutine, "cr_await", None)
