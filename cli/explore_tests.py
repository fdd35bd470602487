"""An exploration, as a pytest test."""

import sys
from dataclasses import replace
from pathlib import Path

import pytest

from ..conformance.explore.child import HarnessTarget
from ..conformance.explore.search import Bounds
from ..spec.errors import CannotCheck
from .baseline import past_baseline
from .config import load_config
from .explorations import explored
from .git import NO_REPOSITORY, environment
from .pytest_outcome import end_test_by
from .render.text import printable


def run_as_test(
    harness: type | str,
    request: pytest.FixtureRequest,
    seconds: float | None,
    quick: bool,
    share: tuple[int, int],
) -> None:
    __tracebackhide__ = True
    try:
        config = load_config(start=request.path.parent)
        options = config.options.explore
        name, folder = _importable(harness, request.path.parent)
        path = [str(folder), *sys.path]
        target = HarnessTarget(name, request.config.rootpath, options.timeout, path)
        bounds = Bounds(seconds or options.seconds, quick or options.quick, share)
        with environment(NO_REPOSITORY):
            report = explored(config, target, bounds)
        report = past_baseline(replace(report, check="explore"), config.root, is_whole=False)
    except CannotCheck as error:
        raise pytest.fail.Exception(printable(f"could not check: {error}"), pytrace=False) from None
    end_test_by(report)


def _importable(harness: type | str, beside: Path) -> tuple[str, Path]:
    """Its name, and the folder from which another process can import it by that name."""
    if isinstance(harness, str):
        return harness, beside
    if "<locals>" in harness.__qualname__:
        raise CannotCheck(
            f"{harness.__name__} runs in another process: define it outside functions"
        )
    file = Path(sys.modules[harness.__module__].__file__ or "")
    depth = harness.__module__.count(".") + (file.name == "__init__.py")
    return f"{harness.__module__}:{harness.__qualname__}", file.parents[depth]
