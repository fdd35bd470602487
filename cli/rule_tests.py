"""One conformance run, shared by the tests of all rules."""

import sys
import zlib
from functools import partial
from typing import Any

import click
import msgspec
import pytest

from ..conformance.driver.outcome import ConformOutcome
from ..conformance.driver.runner import SHARDS, ConformRun
from ..conformance.suite import Suite
from ..core.finding import Report
from ..core.rules import rule_named
from ..spec.errors import CannotCheck
from .commands.conform import under_coverage
from .config import load_config
from .engine_options import is_own_engine, suite_for
from .render.text import explained, printable
from .shards import CHANNEL, Channel, share


class SharedRun:
    def __init__(self, contract: str, **arguments: Any) -> None:
        self._contract = contract
        self._arguments = arguments
        self._report: Report | None = None

    def check(self, rule: str, request: pytest.FixtureRequest) -> None:
        __tracebackhide__ = True
        if self._report is None:
            try:
                self._report = self._run(request)
            except CannotCheck as error:
                self._report = Report(summary="nothing checked", unchecked=[str(error)])
        report = self._report
        errors = (each for each in report.findings if each.severity == "error")
        if findings := [explained(each) for each in errors if each.rule == rule]:
            pytest.fail(click.unstyle("\n\n".join(findings)), pytrace=False)
        if report.unchecked:
            pytest.fail(printable("could not check: " + "\n".join(report.unchecked)), pytrace=False)
        if report.result and (declared := report.result.contract) != self._contract:
            advice = f"the engine declares {declared!r}: pass contract={declared!r}"
            pytest.fail(f"could not check: {advice} to conformance_tests", pytrace=False)
        result = next((each for each in report.rules if each.rule == rule), None)
        if result is None:
            pytest.skip(f"unsupported: the engine does not declare {rule_named(rule).profile}")
        request.node.user_properties.append(("witnesses", result.witnesses))
        reason = printable(f"{result.result}: {result.reason or 'the run ended early'}")
        if result.result == "known-failure":
            pytest.xfail(reason)
        if result.result in ("unsupported", "waived"):
            pytest.skip(reason)
        if result.result == "inconclusive":
            pytest.fail(reason, pytrace=False)

    def check_others(self, tested: list[str], request: pytest.FixtureRequest) -> None:
        """A rule that has no test of its own must not fail unseen."""
        __tracebackhide__ = True
        for each in self._report.results() if self._report else ():
            if each.rule not in tested and each.result in ("fail", "inconclusive"):
                self.check(each.rule, request)

    def _run(self, request: pytest.FixtureRequest) -> Report:
        config = load_config(start=request.path.parent)
        given = {
            "seed": _seed(request.config),
            "steps": request.config.getoption("plangate_steps", None),
        }
        flags = self._arguments | {
            name: value for name, value in given.items() if value is not None
        }
        flags |= {
            "folder": request.config.rootpath,
            "import_path": [str(request.path.parent), *sys.path],
        }
        coverage = config.options.conform.coverage
        if coverage and coverage.enforce and is_own_engine(config, **flags):
            # Not shared out, as the lines that ran are known only to the worker that ran them.
            return under_coverage(config, Suite.conform, **flags)
        suite = suite_for(config, **flags)
        channel = getattr(request.config, "workerinput", {}).get(CHANNEL)
        if channel is None:
            return suite.conform()
        return suite.conform(
            shards=partial(_shared, channel, request.node.nodeid.rpartition("[")[0])
        )


def _shared(channel: Channel, key: str, run: ConformRun) -> list[ConformOutcome]:
    results = share(
        channel, key, SHARDS, lambda numbers: map(msgspec.json.encode, run.shards(numbers))
    )
    return [msgspec.json.decode(each, type=ConformOutcome) for each in results]


def _seed(config: pytest.Config) -> int | None:
    seed: int | None = config.getoption("plangate_seed", None)
    text = config.getoption("hypothesis_seed", None)
    if seed is not None or text is None:
        return seed
    return int(text) if text.isdecimal() else zlib.crc32(text.encode())
