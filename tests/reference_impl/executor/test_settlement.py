"""The example plan on a real server, under the executor and under a plain loop."""

import json
import runpy
import shutil
from contextlib import nullcontext
from types import SimpleNamespace

import psycopg
import pytest
from programs import ROOT, plangate
from run_plans import query, value

EXAMPLE = ROOT / "examples/settlement"


@pytest.fixture
def ledger(postgres_url):
    for name in ("schema.sql", "charges.sql"):
        query(postgres_url, (EXAMPLE / name).read_text())
    return postgres_url


def test_the_repaired_plan_runs_and_the_broken_one_is_refused(tmp_path, ledger):
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)
    refused = plangate("run", "broken.json", "--db", ledger, cwd=tmp_path)
    assert refused.returncode == 1
    assert "missing-producer" in refused.stdout
    assert len(query(ledger, "select * from ledger.charges limit 1")[0]) == 3

    done = plangate(
        "run", "repaired.json", "--db", f"{ledger}?options=-clock_timeout%3D100", cwd=tmp_path
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "[5/5] step 4 (update_view) done" in done.stderr
    assert value(ledger, "select count(settlement_currency) from reports.march_recon") == 61_400


def test_a_plain_loop_dies_on_the_lock_timeout(ledger):
    """Its run_sql hands back a receipt for the UPDATE, as a warehouse does for long statements."""
    steps = json.loads((EXAMPLE / "repaired.json").read_text())["steps"]
    tools = runpy.run_path(EXAMPLE / "tools.py")
    with psycopg.connect(ledger, autocommit=True) as loop, psycopg.connect(ledger) as warehouse:
        loop.execute("set lock_timeout = 100")
        call = SimpleNamespace(connect=lambda: nullcontext(loop))

        def run_sql(q, call):
            (warehouse if q.startswith("update") else loop).execute(q)  # the job is yet to commit

        with pytest.raises(psycopg.errors.LockNotAvailable):
            for step in steps:
                (tools | {"run_sql": run_sql})[step["tool"]](**step["args"], call=call)
    assert step["args"]["q"].startswith("create index")
