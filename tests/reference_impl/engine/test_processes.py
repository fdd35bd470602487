"""Four processes deliver the same events to one PostgreSQL engine, and are killed at random."""

import os
import signal
from contextlib import suppress
from itertools import count
from multiprocessing import get_context
from multiprocessing.connection import wait
from random import Random

from programs import plangate_json

from plangate.reference_impl import Engine, Refused, Settings, Verdict, Work, open_store
from plangate.reference_impl.engine.dialects import SqlConnection

NAMES = [f"launch-{number}" for number in range(8)]
ITEMS = [Work("w", ("app.py",))]
MET = [Verdict(criterion="it runs", outcome="met", evidence="exit 0")]
RUN = {"author": "ada", "reviewer": "bo", "tool_calls": 1}
PROCESSES, MOST_KILLS = 4, 60


def pass_gate(engine, name, task):
    for path in engine.brief(name, 2, task).artifacts:
        file = engine.workspace(name) / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    engine.record_test_run(name, 2, task, command="pytest", passed=True)
    engine.hand_in(name, 2, task, **RUN)


# The gate rejects plan 0, which replans itself, and plan 1, which needs a person. Plan 2 delivers.
EVENTS = [
    lambda engine, name: engine.submit(name, ["it runs"], ITEMS),
    lambda engine, name: engine.review(name, 0, approve=True),
    lambda engine, name: engine.hand_in(name, 0, "w", **RUN),
    lambda engine, name: engine.planner(name, 0, 0, ITEMS),
    lambda engine, name: engine.review(name, 1, approve=True),
    lambda engine, name: engine.hand_in(name, 1, "w", **RUN),
    lambda engine, name: engine.answer(name, 1, 0, approve=True),
    lambda engine, name: engine.planner(name, 1, 0, ITEMS),
    lambda engine, name: engine.review(name, 2, approve=True),
    lambda engine, name: pass_gate(engine, name, "w"),
    lambda engine, name: pass_gate(engine, name, 0),
    lambda engine, name: engine.verdict(name, 2, 0, MET),
]


def deliver(url, workspaces, writes_left):
    """Dies by SIGKILL at one of its writes, so mostly in the middle of a transaction."""
    execute, writes = SqlConnection.execute, count()

    def execute_or_die(database, statement, values=()):
        if statement.startswith(("INSERT", "UPDATE")) and next(writes) == writes_left:
            os.kill(os.getpid(), signal.SIGKILL)
        return execute(database, statement, values)

    SqlConnection.execute = execute_or_die
    with open_store(url) as store:
        engine = Engine(store, workspaces=workspaces, settings=Settings(max_generations=1))
        engine.recompute()
        for name in NAMES:
            for event in EVENTS:
                with suppress(Refused):  # another process was first
                    event(engine, name)


def deliver_while_killed(url, workspaces):
    random, running, kills = Random(0), {}, 0

    def start():
        writes = random.randrange(30) if kills < MOST_KILLS else None
        process = get_context("fork").Process(target=deliver, args=(url, workspaces, writes))
        process.daemon = True
        process.start()
        running[process.sentinel] = process

    for _ in range(PROCESSES):
        start()
    while running:
        ended = wait(list(running), timeout=120)
        assert ended, "the processes are deadlocked"
        for process in map(running.pop, ended):
            process.join()
            assert process.exitcode in (0, -signal.SIGKILL)
            if process.exitcode:
                kills += 1
                start()
    return kills


def test_racing_and_dying_processes_do_each_thing_once(postgres_url, tmp_path):
    assert deliver_while_killed(postgres_url, tmp_path) >= 20
    with open_store(postgres_url) as store:
        initiatives = [store.load(name) for name in NAMES]
    for initiative in initiatives:
        first, second, last = initiative.plans
        assert [plan.status for plan in initiative.plans] == [*["SUPERSEDED"] * 2, "COMPLETED"]
        assert (len(first.requests), len(first.decisions)) == (1, 0)
        assert (len(second.requests), len(second.decisions), second.notifications) == (1, 1, 1)
        assert (len(last.assemblies), len(last.judgements)) == (1, 1)
        (report,) = last.reports
        (hop,) = (hop for hop in initiative.ledger if (hop.plan, hop.to) == (2, "COMPLETED"))
        assert report.seq < hop.seq
    code, audit = plangate_json("audit", postgres_url, cwd=tmp_path)
    assert (code, audit["findings"]) == (0, [])
    assert audit["reached"]["COMPLETED"] == len(NAMES)
