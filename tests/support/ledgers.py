"""Builds the tables that `audit` reads, from engines' states or from short stories."""

import csv
import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

from plangate.cli.commands.audit import run_audit
from plangate.cli.config import Config
from plangate.core.options.root import Options

PLANS, HOPS, REPORTS = "plans", "lifecycle_transitions", "initiative_evaluation_report"
COLUMNS = {
    PLANS: ["id", "project_id", "status", "objective_criteria", "replan_generation"],
    HOPS: [
        "entity_kind", "entity_id", "from_status", "to_status", "requested_by", "occurred_at",
        "seq",
    ],
    REPORTS: ["plan_id", "attempt", "verdicts", "created_at", "seq", "round"],
    "projects": ["id", "status"],
    "code_execution_record": ["project_id", "task_id", "command", "passed", "created_at"],
}  # fmt: skip
START = datetime(2026, 3, 1, 9, tzinfo=UTC)
TAIL = "EXECUTING INTEGRATING EVALUATING"
DELIVERED = f"PENDING_REVIEW {TAIL} met COMPLETED"


def at(seconds):
    return (START + timedelta(seconds=seconds)).isoformat()


class Tables:
    """Rows as dicts. `columns` says which tables and columns get written."""

    def __init__(self):
        self.rows = {name: [] for name in COLUMNS}
        self.columns = {name: list(columns) for name, columns in COLUMNS.items()}

    def __getitem__(self, table):
        return self.rows[table]

    def add(self, table, *values):
        self.rows[table].append(dict(zip(COLUMNS[table], values, strict=True)))

    def without(self, *names):
        """A view that lacks these tables, or columns written as `column` or `table.column`."""
        view = Tables()
        view.rows = self.rows
        view.columns = {
            table: [each for each in columns if not {each, f"{table}.{each}"} & set(names)]
            for table, columns in self.columns.items()
            if table not in names
        }
        return view

    def tell(self, name, story, *, kind="plan", criteria=("a", "b"), start=0, project=None):
        """Add a plan. A word is a status (`STATUS/actor`) or a report (`outcome`, `outcome@round`).

        Each takes a second. `!STATUS` changes the status and leaves no row.
        """
        status, rounds, attempt = None, 0, 0
        for seq, word in enumerate(story.split(), start):
            if word.startswith("!"):
                status = word[1:]
            elif word[0].isupper():
                to, _, actor = word.partition("/")
                actor = actor or ("evaluate" if to == "COMPLETED" else "rollup")
                self.add(HOPS, kind, name, status, to, actor, at(seq), seq)
                status, rounds = to, rounds + (to == "INTEGRATING")
            else:
                outcome, _, label = word.partition("@")
                verdicts = [
                    {
                        "criterion": each,
                        "outcome": "met" if n else outcome,
                        "evidence": f"saw {each}",
                    }
                    for n, each in enumerate(criteria)
                ]
                attempt += 1
                self.add(REPORTS, name, attempt, verdicts, at(seq), seq, int(label or rounds))
        if kind == "plan":
            self.add(PLANS, name, project, status, list(criteria), 0)
        else:
            self.add("projects", name, status)
        return self

    def take(self, prefix, engine):
        """Add what one of the test engines holds."""
        for name, shown in engine.state().items():
            key, initiative = f"{prefix}{name}", engine.initiatives[name]
            self.add("projects", key, shown["project"])
            for row in shown["ledger"]:
                entity = key if row["entity"] == "project" else f"{key}/{row['plan']}"
                values = (row["entity"], entity, row["from"], row["to"], row["actor"])
                self.add(HOPS, *values, at(row["seq"] % 2**20), row["seq"])
            for index, plan in enumerate(shown["plans"]):
                plan_id = f"{key}/{index}"
                self.add(
                    PLANS, plan_id, key, plan["status"], initiative.criteria, plan["generation"]
                )
                for report in plan["reports"]:
                    judged = plan["judgements"][report["judgement"]]
                    values = (report["attempt"], report["verdicts"], at(report["seq"] % 2**20))
                    self.add(
                        REPORTS,
                        plan_id,
                        *values,
                        report["seq"],
                        judged["round"],
                    )

    def retimed(self, change):
        """A copy in which each time is what `change` makes of it."""
        copy = self.without()
        copy.rows = {
            table: [
                row
                | {
                    k: change(datetime.fromisoformat(v))
                    for k, v in row.items()
                    if k.endswith("_at")
                }
                for row in rows
            ]
            for table, rows in self.rows.items()
        }
        return copy

    def cells(self, table):
        for row in self.rows[table]:
            values = (row.get(column) for column in self.columns[table])
            yield [json.dumps(each) if isinstance(each, list) else each for each in values]

    def sqlite(self, folder):
        path = folder / "ledger.db"
        path.unlink(missing_ok=True)
        with closing(sqlite3.connect(path)) as db, db:
            db.execute("pragma synchronous = off")
            for table, columns in self.columns.items():
                db.execute(f"create table {table} ({', '.join(columns)})")
                marks = ", ".join("?" * len(columns))
                db.executemany(f"insert into {table} values ({marks})", self.cells(table))
        return path

    def csv(self, folder, *, encoding="utf-8", header=str, **dialect):
        (path := folder / "csv").mkdir(exist_ok=True)
        for table, columns in self.columns.items():
            with (path / f"{table}.csv").open("w", encoding=encoding, newline="") as file:
                rows = [list(map(header, columns)), *self.cells(table)]
                csv.writer(file, **{"lineterminator": "\n"} | dialect).writerows(rows)
        return path

    def jsonl(self, folder):
        (path := folder / "jsonl").mkdir(exist_ok=True)
        for table, columns in self.columns.items():
            rows = ({column: row.get(column) for column in columns} for row in self.rows[table])
            (path / f"{table}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        return path

    def postgres(self, url, **types):
        import psycopg

        usual = dict.fromkeys(("seq", "attempt", "round", "replan_generation"), "bigint")
        usual |= {"occurred_at": "timestamptz", "created_at": "timestamptz", "passed": "boolean"}
        types = usual | {"verdicts": "jsonb", "objective_criteria": "jsonb"} | types
        with psycopg.connect(url) as db:
            for table, columns in self.columns.items():
                listed = ", ".join(f"{column} {types.get(column, 'text')}" for column in columns)
                db.execute(f"create table {table} ({listed})")
                with db.cursor().copy(f"copy {table} from stdin") as copy:
                    for row in self.cells(table):
                        copy.write_row(row)
        return url


def audited(source, *, since=None, explain=None, **options):
    table = {key.replace("_", "-"): value for key, value in options.items()}
    config = Config(Options.model_validate({"audit": table}), None)
    return run_audit(config, str(source), since=since, explain=explain)


def broken(report):
    return {finding.rule for finding in report.findings}


def blamed(report):
    return [(finding.rule, finding.entity) for finding in report.findings]
