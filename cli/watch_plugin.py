"""`pytest --plangate-watch`: the recorder starts in pytest's own process, and in its workers."""

import os
import runpy
from contextlib import ExitStack, closing
from dataclasses import replace

import click
import pytest

from ..core.finding import Report
from ..spec.errors import CannotCheck
from ..watch.recording import STARTUP_FILE, WATCHED_ROOT
from .baseline import past_baseline
from .config import load_config
from .git import environment
from .render.text import full, paragraph


def start_watching(pytest_config: pytest.Config) -> None:
    try:
        config = load_config(start=pytest_config.rootpath)
        if config.path is None:
            config = load_config()
        if os.environ.get(WATCHED_ROOT) == str(config.root):
            return  # a worker, whose records the main process reads
        from .watching import Watching

        watching = Watching(config)
    except CannotCheck as error:
        raise pytest.UsageError(f"plangate: {paragraph(str(error))}") from None

    class Reporter:
        report: Report | None = None

        @pytest.hookimpl(trylast=True)
        def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
            if session.config.option.collectonly:
                return
            failure = "the tests did not all pass, so they may have left writes unsent"
            try:
                report = replace(watching.report(failure if exitstatus else None), check="watch")
                self.report = past_baseline(report, config.root, is_whole=False)
            except CannotCheck as error:
                self.report = Report(summary="nothing checked", unchecked=[str(error)])
            if self.report.exit_code and not exitstatus:
                session.exitstatus = pytest.ExitCode.TESTS_FAILED

        def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
            if self.report is not None:
                text = full(self.report)
                terminalreporter.section("plangate watch")
                terminalreporter.line(text if terminalreporter.hasmarkup else click.unstyle(text))

    undo = ExitStack()
    pytest_config.add_cleanup(undo.close)
    undo.enter_context(closing(watching.recording))
    undo.enter_context(environment(watching.recording.environment()))
    runpy.run_path(str(STARTUP_FILE))
    pytest_config.pluginmanager.register(Reporter())
