"""One conformance run, shared by the tests of all rules."""

import sys
import zlib
from typing import Any

import click
import msgspec
import pytest

from ..core.finding import Report
from ..core.rules import rule_named
from ..spec.errors import CannotCheck
from .config import load_config
from .engine_options import suite_for
from .render.text import explained, printable
from .shards import CHANNEL, share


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
        if findings := [explained(each) for each in report.findings if each.rule == rule]:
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
        reason = printable(f"{result.result}: {result.reason}")
        if result.result == "known-failure":
            pytest.xfail(reason)
        if result.result in ("unsupported", "waived"):
            pytest.skip(reason)
        if result.result != "pass":
            pytest.fail(reason, pytrace=False)

    def check_others(self, tested: list[str], request: pytest.FixtureRequest) -> None:
        """A rule that has no test of its own must not fail unseen."""
        __tracebackhide__ = True
        for each in self._report.rules if self._report else ():
            if each.rule not in tested and each.result in ("fail", "inconclusive"):
                self.check(each.rule, request)

    def _run(self, request: pytest.FixtureRequest) -> Report:
        from ..conformance.driver.outcome import Outcome
        from ..conformance.driver.runner import SHARDS

        config = request.config
        flags = {"seed": _seed(config), "steps": config.getoption("plangate_steps", None)}
        suite = suite_for(
            load_config(start=request.path.parent),
            folder=config.rootpath,
            import_path=[str(request.path.parent), *sys.path],
            **self._arguments | {name: value for name, value in flags.items() if value is not None},
        )
        channel = getattr(config, "workerinput", {}).get(CHANNEL)
        if channel is None:
            return suite.conform()
        stale = suite.stale_known_failures()
        results = share(
            channel,
            request.node.nodeid.rpartition("[")[0],
            SHARDS,
            lambda numbers: map(msgspec.json.encode, suite.run().shards(numbers)),
        )
        return suite.report([msgspec.json.decode(each, type=Outcome) for each in results], stale)


def _seed(config: pytest.Config) -> int | None:
    seed: int | None = config.getoption("plangate_seed", None)
    text = config.getoption("hypothesis_seed", None)
    if seed is not None or text is None:
        return seed
    return int(text) if text.isdecimal() else zlib.crc32(text.encode())
