"""The methods that a harness names in `calls`."""

import inspect
from collections.abc import Iterator
from typing import Any

from .....spec.errors import CannotCheck, did_you_mean
from ...harness import Calls
from ...records import Kind
from ..points import Current, hooked
from ..strands import StoreCall


def install(calls: Calls) -> None:
    kinds: tuple[tuple[Kind, Any], ...] = (("read", calls.reads), ("write", calls.writes))
    store = getattr(calls.store, "__name__", type(calls.store).__name__)
    for kind, names in kinds:
        for name in [names] if isinstance(names, str) else names:
            if not callable(getattr(calls.store, name, None)):
                hint = did_you_mean(name, dir(calls.store))
                raise CannotCheck(f"points: {store} has no method {name!r}{hint}")
            for owner in (calls.store, *_overriding(calls.store, name)):
                _hook(owner, name, store, kind)


def _overriding(store: object, name: str) -> Iterator[type]:
    subclasses: list[type] = store.__subclasses__() if isinstance(store, type) else []
    for subclass in subclasses:
        if name in vars(subclass):
            yield subclass
        yield from _overriding(subclass, name)


def _hook(owner: object, name: str, store: str, kind: Kind) -> None:
    def describe(*values: object, **named: object) -> StoreCall:
        if Current.recording is not None:
            Current.recording.stores.add(store)
        return StoreCall(name, kind, values=(values, named))

    written = inspect.getattr_static(owner, name) if isinstance(owner, type) else None
    if isinstance(written, classmethod | staticmethod):
        setattr(owner, name, type(written)(hooked(written.__func__, describe)))
    else:
        setattr(owner, name, hooked(getattr(owner, name), describe))
