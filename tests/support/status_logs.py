"""Builds plain status logs for `audit`, from short stories."""

import csv
import json
import sqlite3
import tomllib
from contextlib import closing

from ledgers import at

from plangate.cli.commands.audit import run_audit
from plangate.cli.config import Config
from plangate.core.options.root import Options

JOB = """
[tool.plangate.machines.job]
states = ["queued", "running", "succeeded", "failed"]
done = "succeeded"
done-from = "running"
terminal = ["succeeded"]
"""
TABLE = """
[tool.plangate.machines.job.transitions]
queued = ["running"]
running = ["succeeded", "failed"]
failed = ["queued"]
"""


class Log:
    def __init__(self, optional=""):
        self.columns, self.rows = ["id", "status", "at", *optional.split()], []

    def tell(self, name, story, *, start=0, step=1):
        """A word is `status` or `status/actor`. `!status` is a change that leaves no row."""
        previous = None
        for number, word in enumerate(story.split()):
            status, _, actor = word.lstrip("!").partition("/")
            if not word.startswith("!"):
                row = {"id": name, "status": status, "at": at(start + number * step)}
                more = {"previous": previous, "actor": actor or None, "seq": len(self.rows)}
                self.rows.append(row | more)
            previous = status
        return self

    def cells(self):
        return [[row[column] for column in self.columns] for row in self.rows]

    def csv(self, folder):
        with (path := folder / "log.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([self.columns, *self.cells()])
        return path

    def folder(self, parent):
        (parent / "exports").mkdir()
        return self.csv(parent / "exports").parent

    def jsonl(self, folder):
        rows = (dict(zip(self.columns, cells, strict=True)) for cells in self.cells())
        (path := folder / "export.ndjson").write_text("\n".join(map(json.dumps, rows)))
        return path

    def sqlite(self, folder):
        with closing(sqlite3.connect(path := folder / "app.db")) as db, db:
            db.execute(f"create table log ({', '.join(self.columns)})")
            marks = ", ".join("?" * len(self.columns))
            db.executemany(f"insert into log values ({marks})", self.cells())
        return path

    def postgres(self, url):
        import psycopg

        types = {"at": "timestamptz", "seq": "bigint"}
        with psycopg.connect(url) as db:
            listed = ", ".join(f"{name} {types.get(name, 'text')}" for name in self.columns)
            db.execute(f"create table log ({listed})")
            with db.cursor().copy("copy log from stdin") as copy:
                for row in self.cells():
                    copy.write_row(row)
        return url


def audit_with(config, source, *, since=None, explain=None, **options):
    table = tomllib.loads(config).get("tool", {}).get("plangate", {})
    table.setdefault("audit", {}).update({k.replace("_", "-"): v for k, v in options.items()})
    config = Config(Options.model_validate(table), None)
    return run_audit(config, str(source), since=since, explain=explain)
