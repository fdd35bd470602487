"""`plangate audit`."""

import os
from collections.abc import Collection
from pathlib import Path

import click

from ...core.finding import Report
from ...db.urls import Database, parse_url
from ...spec.errors import CannotCheck
from ..config import Config, load_config
from ..reporting import baselined, config_option, reports
from ..selection import rules_left_out, selectable


@click.command()
@click.argument("source", required=False)
@click.option("--since", metavar="TIME", help="Report only what happened at or after TIME.")
@click.option("--explain", metavar="PLAN", help="Show why PLAN was delivered, or why it was not.")
@config_option
@reports
@baselined(is_whole=False)
@selectable("audit")
def audit(
    source: str | None, since: str | None, explain: str | None, config_path: Path | None
) -> Report:
    """Hold the rules against the history that an engine stored.

    SOURCE is a SQLite file, a PostgreSQL URL, or a folder of CSV or JSON Lines exports.
    It is only read.
    """
    if since is not None and explain is not None:
        raise CannotCheck("--explain reads a plan's whole history, so it takes no --since")
    flags = click.get_current_context().params
    ignored = rules_left_out("audit", flags["select"], flags["ignore"])
    config = load_config(config_path)
    return run_audit(config, source, since=since, explain=explain, ignored=ignored)


def run_audit(
    config: Config,
    source: str | None = None,
    *,
    since: str | None = None,
    explain: str | None = None,
    ignored: Collection[str] = (),
) -> Report:
    """Audit the given source, or else the configured one. Arguments beat the configuration."""
    from ... import audit as auditing

    options = config.options.audit
    if since is not None:
        options = options.model_copy(update={"since": since})
    database = _configured_source(config) if source is None else _source(source, Path())
    own_tables = auditing.own_tables(config.options, config.root)
    settings = auditing.Settings(database, options, own_tables, ignored)
    return auditing.audit(settings) if explain is None else auditing.explain(settings, explain)


def _configured_source(config: Config) -> Database:
    options = config.options.audit
    if options.source_env:
        if not (source := os.environ.get(options.source_env, "").strip()):
            raise CannotCheck(f"the variable {options.source_env}, named by source-env, is not set")
        return _source(source, Path())
    if options.source is None:
        raise CannotCheck(
            "name the rows to audit: as SOURCE, or as `source` in [tool.plangate.audit]"
        )
    return _source(options.source, Path(os.path.relpath(config.root)))


def _source(text: str, root: Path) -> Database:
    if not text.strip():  # as from a variable that is not set
        raise CannotCheck("SOURCE is empty")
    return parse_url(text, root=root)
