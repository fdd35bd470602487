"""`plangate check`."""

import json
import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from glob import glob
from pathlib import Path
from typing import TYPE_CHECKING, get_args

import click

from ...core.files import decode, read_text
from ...core.finding import Report
from ...spec.dialects import Dialect
from ...spec.errors import CannotCheck
from ..render.text import printable
from ..reporting import baselined, config_option, reports
from ..selection import selectable

if TYPE_CHECKING:
    from ...checkers.steps import World
    from ..config import Config

STANDARD_INPUT = "-"

schema_option = click.option("--schema", metavar="DDL", help="A file of CREATE statements.")
db_option = click.option("--db", metavar="URL", help="Read the schema from PostgreSQL or SQLite.")
dialect_option = click.option(
    "--dialect",
    type=click.Choice(get_args(Dialect), case_sensitive=False),
    help="[default: that of --db, or postgres]",
)


def _print_schema(context: click.Context, _: click.Parameter, which: str | None) -> None:
    if which:
        from ...spec.steps_schema import plan_schema, structured_output_schema

        schema = plan_schema() if which == "full" else structured_output_schema()
        click.echo(json.dumps(schema, indent=2))
        context.exit()


@click.command()
@click.argument("plans", metavar="[PLAN]...", nargs=-1)
@schema_option
@db_option
@dialect_option
@click.option("--fix", is_flag=True, help="Write in the missing edges that the data flow proves.")
@click.option(
    "--json-schema",
    type=click.Choice(["full", "strict"]),
    callback=_print_schema,
    expose_value=False,
    is_eager=True,
    help="Print the JSON Schema of plans; strict is for a model's structured output.",
)
@config_option
@reports
@baselined(is_whole=False)
@selectable("check")
def check(
    plans: Sequence[str],
    schema: str | None,
    db: str | None,
    dialect: str | None,
    fix: bool,
    config_path: Path | None,
) -> Report:
    """Find what is wrong with step plans before they run, and with agents' task files.

    PLAN is JSON or YAML, or a reply with either in a Markdown fence; - is standard input.
    It may also be a tasks.md, an issues.jsonl or a folder of Claude Code tasks.
    """
    from ..config import load_config

    config = load_config(config_path)
    return run_check(config, plans, schema=schema, db=db, dialect=dialect, fix=fix)


def run_check(
    config: "Config",
    plans: Sequence[str] = (),
    *,
    schema: str | None = None,
    db: str | None = None,
    dialect: str | None = None,
    fix: bool = False,
) -> Report:
    """Check the given plans, or else the configured ones. Arguments beat the configuration."""
    from ...checkers.steps.check import check_plan, merged

    options, paths = config.options.check, plans or _configured_plans(config)
    if fix and STANDARD_INPUT in paths:
        raise CannotCheck("--fix rewrites a file, so it cannot take standard input")
    world = load_world(config, schema=schema, db=db, dialect=dialect)
    found, unchecked = [], []
    for path in dict.fromkeys(paths):
        try:
            if fix and Path(path).is_file():
                _fix(Path(path), world)
            plan, name = read_plan_or_folder(path)
            found.append(
                check_plan(plan, world, tools=options.tools, protected=options.protected, name=name)
            )
        except CannotCheck as error:
            unchecked.append(str(error))
    if not found:
        raise CannotCheck("\n".join(unchecked))
    report = merged(found)
    return replace(report, unchecked=[*unchecked, *report.unchecked])


def load_world(
    config: "Config", *, schema: str | None, db: str | None, dialect: str | None
) -> "World":
    from ...checkers.steps.world import World
    from ...db.urls import parse_url

    options, root = config.options.check, Path()
    if schema is None and db is None:
        schema, db, root = options.schema_file, options.db, config.root
    if schema is not None and db is not None:
        raise CannotCheck("give a schema file or a database, not both")
    if db is not None:
        database = parse_url(db, root=root)
        if dialect not in (None, database.dialect):
            raise CannotCheck(f"{database} is a {database.dialect} database, not {dialect}")
        return World.from_database(database)
    dialect = dialect or options.dialect or "postgres"
    if schema is None:
        return World.unknown(dialect)
    return World.from_file(root / _not_a_url(schema), dialect)


def read_plan_or_folder(path: str) -> tuple[str | Path, str]:
    return (Path(path), path) if Path(path).is_dir() else read_plan_file(path)


def read_plan_file(path: str) -> tuple[str, str]:
    """The text, and the name to report it under."""
    from ...checkers.steps.documents import MOST_BYTES

    if path != STANDARD_INPUT:
        return read_text(Path(_not_a_url(path)), most_bytes=MOST_BYTES), path
    data = sys.stdin.buffer.read(MOST_BYTES + 1)
    return decode(data, name="<stdin>", most_bytes=MOST_BYTES), "<stdin>"


def _not_a_url(path: str) -> str:
    if "://" in path:  # an error about the file would print its password
        raise CannotCheck("expected a file and got a URL; a database's URL goes after --db")
    return path


def _configured_plans(config: "Config") -> list[str]:
    if not (patterns := config.options.check.plans):
        raise CannotCheck("name a plan, or list some under `plans` in [tool.plangate.check]")
    paths = []
    for pattern in patterns:
        if not (matches := sorted(glob(pattern, root_dir=config.root, recursive=True))):
            raise CannotCheck(f"tool.plangate.check.plans: nothing matches {pattern!r}")
        paths += [os.path.relpath(config.root / match) for match in matches]
    return paths


def _fix(path: Path, world: "World") -> None:
    from ...checkers.steps.fix import fix_file

    for step, parent in fix_file(path, world):
        click.echo(printable(f"{path}: step {step} now depends on step {parent}"), err=True)
