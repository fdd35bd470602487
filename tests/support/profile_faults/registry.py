"""A replacement is given the sound function first, and then that function's own arguments."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps

from plangate.core.rules import rule_named

FAULTS, VARIANTS = {}, {}


@dataclass(frozen=True)
class Replacement:
    profile: str
    rule: str | None  # the first that must name it
    sound: Callable
    instead: Callable

    def apply(self, monkeypatch):
        @wraps(self.sound)
        def replaced(*arguments, **keywords):
            return self.instead(self.sound, *arguments, **keywords)

        for holder in self._holders():
            monkeypatch.setattr(holder, self.sound.__name__, replaced)

    def _holders(self):
        """Its class, or else every module of the reference that has imported it."""
        class_name, _, name = self.sound.__qualname__.rpartition(".")
        if class_name:
            return [getattr(sys.modules[self.sound.__module__], class_name)]
        modules = [each for key, each in sys.modules.items() if ".reference_impl." in key]
        return [module for module in modules if vars(module).get(name) is self.sound]


def fault(rule, sound, *, profile=None):
    """`profile` is for a fault that a rule of protocol 1 names."""
    return _into(FAULTS, profile or rule_named(rule).profile, rule, sound)


def variant(profile, sound):
    return _into(VARIANTS, profile, None, sound)


def _into(table, profile, rule, sound):
    def register(instead):
        table[instead.__name__] = Replacement(profile, rule, sound, instead)
        return instead

    return register
