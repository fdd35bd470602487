"""Patches a module when the program imports it, and imports nothing itself.

`watch` loads this into users' interpreters, so it keeps to the standard library of Python 3.9.
"""

from __future__ import annotations

import sys
from _thread import get_ident
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

Patch = Callable[[Any], None]


def when_imported(name: str, patch: Patch) -> None:
    """Call `patch(module)` before any importer gets the module, or now if one has it already."""
    if _FINDER not in sys.meta_path:
        sys.meta_path.insert(0, _FINDER)
    _FINDER.patches.setdefault(name, []).append(patch)
    if (module := sys.modules.get(name)) is not None:
        patch(module)


class _Finder:
    def __init__(self) -> None:
        self.patches: dict[str, list[Patch]] = {}
        # Another tool's finder may ask all the finders in turn, as this one does.
        self._searching: set[tuple[int, str]] = set()

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in self.patches or (search := (get_ident(), name)) in self._searching:
            return None
        self._searching.add(search)
        try:
            finders = (each for each in sys.meta_path if hasattr(each, "find_spec"))
            spec = next(filter(None, (f.find_spec(name, path, target) for f in finders)), None)
        finally:
            self._searching.remove(search)
        if spec is not None and hasattr(spec.loader, "exec_module"):
            spec.loader = _Loader(spec, self.patches[name])  # type: ignore[assignment]
        return spec


class _Loader:
    """Stands in for the module's own loader until the module runs."""

    def __init__(self, spec: ModuleSpec, patches: list[Patch]) -> None:
        self._spec, self._patches = spec, patches
        self._loader: Any = spec.loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        self._spec.loader = module.__loader__ = self._loader
        self._loader.exec_module(module)
        for patch in self._patches:
            patch(module)


_FINDER = _Finder()
