"""The options and the ending that every checking command shares."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import Any

import click

from ..core.finding import Report
from ..spec.errors import CannotCheck
from .baseline import past_baseline
from .config import load_config
from .git import repository_root
from .render.github import as_annotations
from .render.html import as_html
from .render.json import as_json
from .render.junit import as_junit
from .render.sarif import as_sarif
from .render.text import concise, full

Check = Callable[..., Report]

INTERRUPTED = 130
FORMATS: dict[str, Callable[[Report], str]] = {
    "full": full,
    "concise": concise,
    "json": as_json,
    "github": as_annotations,
    "sarif": as_sarif,
    "junit": as_junit,
}
_FOR_PEOPLE = ("full", "concise")
_FOR_CODE_HOSTS = ("github", "sarif")  # which look paths up from the repository's root

config_option = click.option(
    "--config",
    "config_path",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Read [tool.plangate] from FILE, not from the nearest pyproject.toml.",
)
no_baseline_option = click.option(
    "--no-baseline", is_flag=True, help="Report the findings that the baseline accepts too."
)


def reports(check: Check) -> Callable[..., None]:
    """Turn a function that returns a report into a command that prints it and exits by it."""

    @click.option("--output-format", type=click.Choice(FORMATS), default="full", show_default=True)
    @click.option("--color", type=click.Choice(["auto", "always", "never"]), default="auto")
    @click.option(
        "--report",
        "page",
        type=click.Path(dir_okay=False, path_type=Path),
        metavar="FILE.html",
        help="Also write the report as one web page.",
    )
    @wraps(check)
    def command(output_format: str, color: str, page: Path | None, **arguments: Any) -> None:
        name = check.__name__
        try:
            report = replace(check(**arguments), check=name)
        except CannotCheck as error:
            # Programs read the output, and the page, whatever the exit code.
            report = Report(summary="nothing checked", unchecked=[str(error)], check=name)
            if output_format not in _FOR_PEOPLE:
                show(report, output_format, color)
            _write_page(report, page)
            raise
        show(report, output_format, color)
        _write_page(report, page)
        raise click.exceptions.Exit(INTERRUPTED if report.is_interrupted else report.exit_code)

    return command


def baselined(*, is_whole: bool) -> Callable[[Check], Check]:
    """Leave out what the baseline accepts. Goes under `@reports`."""

    def decorate(check: Check) -> Check:
        @no_baseline_option
        @wraps(check)
        def accepting(no_baseline: bool, **arguments: Any) -> Report:
            report = replace(check(**arguments), check=check.__name__)
            if no_baseline:
                return report
            root = load_config(arguments["config_path"]).root
            return past_baseline(report, root, is_whole=is_whole)

        return accepting

    return decorate


def show(report: Report, output_format: str = "full", color: str = "auto") -> None:
    if output_format in _FOR_CODE_HOSTS:
        report = report.relative_to(repository_root(report.root.absolute()) or Path.cwd())
    automatic = False if os.environ.get("NO_COLOR") else None
    coloured = {"always": True, "never": False, "auto": automatic}[color]
    click.echo(FORMATS[output_format](report), color=coloured)


def _write_page(report: Report, page: Path | None) -> None:
    if page is not None:
        try:
            page.parent.mkdir(parents=True, exist_ok=True)
            page.write_text(as_html(report), encoding="utf-8", errors="backslashreplace")
        except OSError as error:
            raise CannotCheck(f"{page}: {error.strerror}") from None
