"""Imports a harness, and says what is missing from it."""

import inspect
import pkgutil
from collections.abc import Iterable, Mapping
from enum import Enum
from typing import Any

from ....spec.errors import CannotCheck, did_you_mean
from ..harness import MARK, ActionOptions, Calls, Harness
from ..records import DeclaredAction, Description, Site, Statuses

_REQUIRED = {"fresh": "empties the store and adds a job", "status": "returns its stored status"}


class Loaded:
    def __init__(self, name: str) -> None:
        self.harness = _class_named(name)()
        self.members: dict[str, str] = {}
        self.actions: dict[str, ActionOptions] = {}
        for owner in reversed(type(self.harness).__mro__):
            for key, value in vars(owner).items():
                # An override with no decorator is still the action that it overrides.
                if isinstance(options := getattr(value, MARK, None), ActionOptions):
                    self.actions[key] = options
                elif not callable(value):
                    self.actions.pop(key, None)
        for method, purpose in _REQUIRED.items():
            if getattr(type(self.harness), method) is getattr(Harness, method):
                raise CannotCheck(f"{name}: write `def {method}(self)`, which {purpose}")
        if not self.actions:
            raise CannotCheck(f"{name}: mark a method that runs one job with @action(auto=True)")
        self.sites = {key: self.site_of(key) for key in self.actions}

    def site_of(self, method: str) -> Site:
        function = inspect.unwrap(getattr(self.harness, method))
        code = function.__code__
        return Site(
            code.co_filename, code.co_firstlineno, f"{function.__module__}.{code.co_qualname}"
        )

    def describe(self) -> Description:
        harness = self.harness
        if harness.machine is None and (harness.done is None or not _each(harness.terminal)):
            raise CannotCheck(
                'the harness needs `terminal = {"done", "failed"}` and `done = "done"`, in your'
                ' own words, or `machine = "NAME"` for a configured machine'
            )
        if not all(isinstance(each, Calls) for each in _each(harness.points)):
            raise CannotCheck("`points` is a list of calls(Store, reads=[...], writes=[...])")
        return Description(
            site=self.site_of("fresh"),
            machine=harness.machine,
            terminal=self._words(harness.terminal),
            done=self._word(harness.done),
            needs=list(map(str, _each(harness.needs))),
            once=list(map(str, _each(harness.once))),
            resting=self._words(harness.resting),
            actions={
                name: DeclaredAction(each.auto, self._words(each.reopens), each.faults, each.single)
                for name, each in self.actions.items()
            },
        )

    def statuses(self, returned: object) -> Statuses:
        if isinstance(returned, Mapping):
            return {str(job): self._word(status) for job, status in returned.items()}
        return {"": self._word(returned)}

    def _words(self, statuses: object) -> list[str]:
        return sorted(word for word in map(self._word, _each(statuses)) if word is not None)

    def _word(self, status: object) -> str | None:
        if isinstance(status, Enum):
            if status.name not in self.members:
                self.members |= {each.name: str(each.value) for each in type(status)}
            return status.name
        if isinstance(status, bytes):  # as redis-py gives it
            return status.decode(errors="replace")
        if status is None or isinstance(status, str | int):
            return None if status is None else str(status)
        raise CannotCheck(
            f"a status is a word, a number or an enum member, and this is {status!r:.80};"
            " status() returns one, or None, or a dict of them by job"
        )


def _each(value: Any) -> list[Any]:
    """One thing may be written without a set round it."""
    if isinstance(value, Iterable) and not isinstance(value, str | bytes | Enum):
        return list(value)
    return [] if value is None else [value]


def _class_named(name: str) -> type[Harness]:
    module_name, _, class_name = name.partition(":")
    try:
        module = pkgutil.resolve_name(f"{module_name}:")
    except (ModuleNotFoundError, ValueError) as error:
        if isinstance(error, ValueError) and not str(error).startswith("invalid format"):
            raise
        raise CannotCheck(f"cannot import {module_name}: {error}") from None
    found = module
    for part in class_name.split("."):
        found = getattr(found, part, None)
    if found is None:
        hint = did_you_mean(class_name, vars(module))
        raise CannotCheck(f"{module_name} has no {class_name}{hint}")
    if not (isinstance(found, type) and issubclass(found, Harness)):
        raise CannotCheck(f"{name} is not a subclass of plangate.Harness")
    return found
