"""`plangate audit`."""

import os
from collections.abc import Collection
from pathlib import Path

import click

from ...core.finding import Report
from ...db.urls import Database, parse_url
from ...machine.model import folded
from ...spec.errors import CannotCheck
from ..config import Config, load_config
from ..reporting import baselined, config_option, reports
from ..selection import rules_left_out, selectable


@click.command()
@click.argument("source", required=False)
@click.option("--since", metavar="TIME", help="Report only what happened at or after TIME.")
@click.option(
    "--explain", metavar="ID", help="Show one history; for a plan, why it was delivered or not."
)
@config_option
@reports
@baselined(is_whole=False)
@selectable("audit")
def audit(
    source: str | None, since: str | None, explain: str | None, config_path: Path | None
) -> Report:
    """Hold the rules against the history that a system stored.

    SOURCE is a SQLite file, a PostgreSQL URL, a CSV or JSON Lines file, or a folder of
    them. It is only read. [tool.plangate.audit.histories] names each machine's rows in it.
    """
    if since is not None and explain is not None:
        raise CannotCheck("--explain reads a whole history, so it takes no --since")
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
    from ...audit.reading.source import is_export
    from ..audit_machines import audited_machines
    from ..render.audit import with_summary
    from ..render.explanation import with_explanation

    options = config.options.audit
    if since is not None:
        options = options.model_copy(update={"since": since})
    database = _configured_source(config) if source is None else _source(source, Path())
    if is_export(database) and not options.histories:
        path = Path(database.target)
        histories = {_machine_of(path, config.options.machines): path.stem}
        options = options.model_copy(update={"histories": histories})
    job = auditing.AuditJob(database, options, audited_machines(config, options), ignored)
    if explain is None:
        return with_summary(auditing.audit(job))
    return with_explanation(auditing.explain(job, explain))


def _machine_of(path: Path, machines: Collection[str]) -> str:
    """A lone file holds the history of the machine that has its name, or else of the only one."""
    named = [name for name in machines if folded(path.stem) in (folded(name), folded(f"{name}s"))]
    return next(iter(named or (machines if len(machines) == 1 else [path.stem])))


def _configured_source(config: Config) -> Database:
    options = config.options.audit
    if options.source_env:
        if not (source := os.environ.get(options.source_env, "").strip()):
            raise CannotCheck(f"the variable {options.source_env}, named by source-env, is not set")
        return _source(source, Path())
    if options.source is None and not options.names_files:
        raise CannotCheck(
            "name the rows to audit: as SOURCE, or as `source` in [tool.plangate.audit]"
        )
    return _source(options.source or ".", Path(os.path.relpath(config.root)))


def _source(text: str, root: Path) -> Database:
    if not text.strip():  # as from a variable that is not set
        raise CannotCheck("SOURCE is empty")
    return parse_url(text, root=root)
