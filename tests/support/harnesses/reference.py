"""plangate's own reference engine, on its SQLite store."""

import shutil
import sqlite3
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

from plangate import Harness, action, effect
from plangate.reference_impl import Engine, Refused, Verdict, Work, open_store

CRITERION = "shows the currency"


class Plans(Harness):
    """The plan awaits its judge. Each action opens its own engine."""

    machine = "plan"
    needs = "judged"
    resting = ("PENDING_REVIEW", "EVALUATING")

    def setup(self):
        self.temporary = tempfile.TemporaryDirectory()
        self.folder = Path(self.temporary.name)
        with self.engine("start.db") as engine:
            engine.submit("invoices", [CRITERION], [Work("render", ("invoice.txt",))])
            engine.review("invoices", 0, approve=True)
            self.build(engine, "render")
            self.build(engine, 0)

    @contextmanager
    def engine(self, file="engine.db"):
        with open_store(self.folder / file) as store:
            yield Engine(store, workspaces=self.folder / "workspaces")

    def build(self, engine, task):
        for path in engine.brief("invoices", 0, task).artifacts:
            file = engine.workspace("invoices") / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text("total: 12 EUR\n")
        engine.record_test_run("invoices", 0, task, command="pytest", passed=True)
        engine.hand_in("invoices", 0, task, author="ada", reviewer="bo", tool_calls=3)

    def fresh(self):
        shutil.copy(self.folder / "start.db", self.folder / "engine.db")

    def status(self):
        with closing(sqlite3.connect(self.folder / "engine.db")) as db:
            return dict(db.execute("SELECT id, status FROM plans"))

    def judge(self, outcome):
        def verdicts(session):
            evidence = session.read("invoice.txt")
            effect("judged" if outcome == "met" else "rejected")
            return [Verdict(criterion=CRITERION, outcome=outcome, evidence=evidence)]

        with self.engine() as engine:
            engine.judge("invoices", 0, 0, verdicts)

    @action(refuses=Refused)
    def judge_met(self):
        self.judge("met")

    @action(refuses=Refused)
    def judge_unmet(self):
        self.judge("unmet")

    @action(refuses=Refused)
    def replan(self):
        with self.engine() as engine:
            engine.replan("invoices", 0, [Work("again", ("invoice.txt",))])

    @action(refuses=Refused)
    def cancel(self):
        with self.engine() as engine:
            engine.cancel("invoices")

    @action(auto=True)
    def recompute(self):
        with self.engine() as engine:
            engine.recompute()
