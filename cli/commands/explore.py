"""`plangate explore`, and its parts in the gate, `replay` and `init`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from ...core.finding import Report
from ...core.options.explore import DEFAULT_SECONDS, DEFAULT_TIMEOUT
from ...spec.errors import CannotCheck
from ..baseline import past_baseline
from ..config import Config, load_config
from ..machines import machine_named
from ..reporting import config_option, no_baseline_option, reports
from ..selection import selectable

_SECONDS = click.FloatRange(0, 86_400, min_open=True)


@click.command()
@click.argument("harness", metavar="[MODULE:CLASS]...", nargs=-1)
@click.option(
    "--seconds", type=_SECONDS, help=f"How long to search at most.  [default: {DEFAULT_SECONDS:g}]"
)
@click.option(
    "--timeout",
    type=_SECONDS,
    metavar="SECONDS",
    help=f"When an action that gets no further has hung.  [default: {DEFAULT_TIMEOUT:g}]",
)
@click.option("--quick", is_flag=True, help="Stop after the likeliest schedules.")
@config_option
@reports
@selectable("explore")
@no_baseline_option
def explore(
    harness: Sequence[str], config_path: Path | None, no_baseline: bool, **flags: Any
) -> Report:
    """Race and crash your own job system, through a harness. It empties the harness's store.

    `plangate init --harness` writes one to start from.
    """
    config = load_config(config_path)
    report = run_explore(config, harness, **flags)
    return report if no_baseline else past_baseline(report, config.root, is_whole=not harness)


def run_explore(
    config: Config,
    harnesses: Sequence[str] = (),
    seconds: float | None = None,
    timeout: float | None = None,
    quick: bool = False,
) -> Report:
    from ...conformance.explore.child import HarnessTarget
    from ...conformance.explore.search import Bounds
    from ..explorations import explored, joined

    options, folder = config.options.explore, Path.cwd() if harnesses else config.root
    if not (names := harnesses or options.harness):
        raise CannotCheck(
            "name a harness, as MODULE:CLASS or as `harness` in [tool.plangate.explore];"
            " `plangate init --harness` writes one to start from"
        )
    targets = [HarnessTarget(name, folder, timeout or options.timeout) for name in names]
    bounds = Bounds(seconds or options.seconds, quick or options.quick)
    reports = {it.name: explored(config, it, bounds) for it in targets}
    return replace(joined(reports), check="explore")


def replay_schedule(config: Config, trace: Path) -> Report | None:
    """Rerun a trace that `explore` saved. Any other file gives None."""
    from ...conformance.explore.child import HarnessTarget
    from ...conformance.explore.trace_file import load_schedule

    if (saved := load_schedule(trace)) is None:
        return None
    from ..explorations import replayed

    # The harness runs where it ran before, if the trace is still where it was saved.
    above = trace.absolute().parent.parent
    folder = above.parent if above.name == ".plangate" else Path.cwd()
    target = HarnessTarget(
        saved.harness, folder, config.options.explore.timeout, [str(config.root)]
    )
    return replayed(config, target, saved, trace)


def write_harness(config: Config) -> None:
    from ..render.harness import starting_harness

    name, path = next(iter(config.options.machines), None), Path("harness.py")
    text = starting_harness(None if name is None else machine_named(config, name))
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise CannotCheck(f"{path}: {error.strerror}") from None
    click.echo(f"Wrote {path}. Now run `plangate explore harness:Jobs`, which says what to write.")
