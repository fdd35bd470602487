"""A report, as the outcome of a pytest test."""

import warnings

import click
import pytest

from ..core.finding import Report
from .render.text import concise, full


def end_test_by(report: Report) -> None:
    __tracebackhide__ = True
    if report.exit_code:
        pytest.fail(click.unstyle(full(report)), pytrace=False)
    if report.findings:
        warnings.warn(click.unstyle(concise(report)), stacklevel=3)
