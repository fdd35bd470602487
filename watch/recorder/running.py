"""Which test is running, under pytest or unittest."""

from __future__ import annotations

import os
from functools import wraps
from typing import Any

__unittest = True  # keeps our frame out of a failure's traceback
_running: list[str] = []


def hook_unittest(module: Any) -> None:
    case = getattr(module, "IsolatedAsyncioTestCase", None) or module.TestCase
    original = case._callTestMethod

    @wraps(original)
    def _callTestMethod(self: Any, method: Any) -> Any:
        _running.append(self.id())
        try:
            return original(self, method)
        finally:
            _running.pop()

    case._callTestMethod = _callTestMethod


def stage() -> tuple[str, ...]:
    """Changes where a test's set-up ends and its body begins."""
    return (os.environ.get("PYTEST_CURRENT_TEST", ""), *_running)


def test_name() -> str | None:
    """Without its parameters, which may be the statement's values."""
    name = next(filter(None, stage()), None)
    return name and name.partition("[")[0].partition(" (")[0]
