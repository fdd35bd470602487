"""A check of the gate, as a pytest test."""

from pathlib import Path

import pytest

from ..spec.errors import CannotCheck
from .commands.gate import run_one
from .config import load_config
from .gate import NOTHING_CONFIGURED, configured_checks
from .git import NO_REPOSITORY, environment
from .pytest_outcome import end_test_by
from .render.text import paragraph


def run_as_test(check: str, folder: Path) -> None:
    __tracebackhide__ = True
    try:
        config = load_config(start=folder)
    except CannotCheck as error:
        raise pytest.fail.Exception(paragraph(str(error)), pytrace=False) from None
    if not (configured := configured_checks(config)):
        pytest.fail(NOTHING_CONFIGURED, pytrace=False)
    if check not in configured:
        pytest.skip(f"{check} is not configured")
    with environment(NO_REPOSITORY):
        report = run_one(config, check)
    end_test_by(report)
