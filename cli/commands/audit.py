"""`plangate audit`."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import click

from ...core.finding import Report
from ...core.options.lint import MachineOptions
from ...db.urls import Database, parse_url
from ...machine.builtin import LIFECYCLE
from ...machine.configured import configured_machine
from ...machine.model import Machine, folded
from ...spec.errors import CannotCheck
from ..config import Config, load_config
from ..machines import machine_named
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
    from ..render.explanation import with_explanation

    options = config.options.audit
    if since is not None:
        options = options.model_copy(update={"since": since})
    database = _configured_source(config) if source is None else _source(source, Path())
    job = auditing.AuditJob(database, options, _own_machines(config), ignored)
    if explain is None:
        return auditing.audit(job)
    return with_explanation(auditing.explain(job, explain))


def _own_machines(config: Config) -> dict[str, Machine]:
    """Unless the options say otherwise, plans follow the machine `plan`, if it has a table."""
    machines, own = config.options.machines, {}
    chosen = {str(kind): choice for kind, choice in config.options.audit.machines.items()}
    for kind, lifecycle in LIFECYCLE.items():
        has_table = kind in machines and machines[kind].transitions
        choice = chosen.get(kind, kind if has_table else False)
        if isinstance(choice, dict):
            own[kind] = _written(kind, choice, dict(config.options.audit.statuses)[kind])
        elif isinstance(choice, str):
            if choice not in machines or not machines[choice].transitions:
                problem = f"there is no machine {choice!r} with `transitions`"
                raise CannotCheck(f"tool.plangate.audit.machines.{kind}: {problem}")
            machine = machine_named(config, choice)
            first = filter(None, (machine.states[0], machine.state(lifecycle.states[0])))
            own[kind] = replace(machine, initial=machine.initial or frozenset(first))
    return own


def _written(kind: str, rows: Mapping[str, Sequence[str]], stages: Mapping[str, str]) -> Machine:
    names: dict[str, str] = {}

    def name(word: str) -> str:
        return names.setdefault(folded(word), word.strip().upper())

    table = {name(source): list(map(name, targets)) for source, targets in rows.items()}
    done = next((word for word, stage in stages.items() if stage == "COMPLETED"), "COMPLETED")
    options = MachineOptions.model_validate({"transitions": table, "done": done})
    return configured_machine(kind, options)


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
