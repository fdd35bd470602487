"""One catalogue of rules, held against the code, engines and plans of agent orchestrators."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .cli.plugin import explore_tests
    from .conformance.explore.harness import Harness, action, calls
    from .conformance.explore.host.effects import aeffect, effect

__all__ = ["Harness", "action", "aeffect", "calls", "effect", "explore_tests"]

_HOMES = {
    "Harness": ".conformance.explore.harness",
    "action": ".conformance.explore.harness",
    "calls": ".conformance.explore.harness",
    "aeffect": ".conformance.explore.host.effects",
    "effect": ".conformance.explore.host.effects",
    "explore_tests": ".cli.plugin",
}

if not TYPE_CHECKING:  # so that a type checker still refuses a misspelt name

    def __getattr__(name):
        """Every pytest run imports this package, so it loads nothing until it is asked."""
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_HOMES[name], __name__), name)
