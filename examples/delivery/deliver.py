"""Takes one initiative through the reference engine: python deliver.py NEW_FOLDER

The engine, the files and the test runs are real. The workers, the planner and the judge are
scripts that stand where your agents would.
"""

import shutil
import subprocess
import sys
from pathlib import Path

from plangate.reference_impl import Engine, Refused, TaskStatus, Verdict, Work, open_store

HERE = Path(__file__).parent
NAME = "invoices"
ASSEMBLY = 0  # a plan's first
# Each criterion, with the test that bears on it.
CRITERIA = {
    "the invoice's total is right": "test_the_total_is_right",
    "the invoice shows its currency": "test_the_currency_is_shown",
}


def part(module):
    return Work(module, (f"{module}.py", f"test_{module}.py"))


def run_tests(engine, plan, task, *modules):
    """The tool that runs a command records its result. No worker's word is taken for it."""
    arguments = ["-B", "-m", "unittest", "-v", *modules]
    done = subprocess.run(
        [sys.executable, *arguments],
        cwd=engine.workspace(NAME),
        capture_output=True,
        text=True,
        check=False,
    )
    command = " ".join(["python", *arguments])
    engine.record_test_run(NAME, plan, task, command=command, passed=done.returncode == 0)
    return done.stdout + done.stderr


def build(engine, plan, item, source):
    for path in item.artifacts:
        shutil.copy(HERE / source / path, engine.workspace(NAME))
    run_tests(engine, plan, item.id, f"test_{item.id}")
    engine.hand_in(NAME, plan, item.id, author="builder", reviewer="reviewer", tool_calls=3)


def assemble(engine, plan):
    """Joins the parts, runs the whole, and reports success whatever happened."""
    workspace = engine.workspace(NAME)
    shutil.copytree(HERE / "assembly", workspace, dirs_exist_ok=True)
    report, output = (workspace / path for path in engine.brief(NAME, plan, ASSEMBLY).artifacts)
    report.parent.mkdir(parents=True, exist_ok=True)
    output.write_text(run_tests(engine, plan, ASSEMBLY), encoding="utf-8")
    report.write_text("Joined totals.py and money.py in invoice.py. All done!\n", encoding="utf-8")
    try:
        engine.task(NAME, plan, ASSEMBLY, TaskStatus.COMPLETED)
    except Refused as refusal:
        say(engine, f"the assembler says that it is done; refused: {refusal}")
    after = engine.hand_in(NAME, plan, ASSEMBLY, author="joiner", reviewer="reviewer", tool_calls=4)
    assembly = after.plan.assemblies[ASSEMBLY]
    outcome = ": ".join(filter(None, (assembly.status, assembly.reason)))
    say(engine, f"the gate leaves the assembly {outcome}")


def judge(session):
    """Reads the recorded output of the whole, and not the assembler's report."""
    _, output = session.material.evidence
    lines = session.read(output).splitlines()
    verdicts = []
    for criterion in session.material.criteria:
        seen = next((line for line in lines if line.startswith(CRITERIA[criterion])), "not run")
        outcome = "met" if seen.endswith("... ok") else "unmet"
        verdicts.append(Verdict(criterion=criterion, outcome=outcome, evidence=seen))
    return verdicts


def say(engine, event):
    initiative = engine.initiative(NAME)
    print(f"plan {len(initiative.plans) - 1}  {initiative.plan.status:14}  {event}")


def deliver(engine):
    totals, money = part("totals"), part("money")
    engine.submit(NAME, list(CRITERIA), [totals, money], objective="Print an invoice's total")
    engine.review(NAME, 0, approve=True)
    say(engine, "the operator approves two parts")
    build(engine, 0, totals, "wave-1")
    build(engine, 0, money, "wave-1")
    say(engine, "each part passes its own tests and its review")
    assemble(engine, 0)

    request = engine.initiative(NAME).plan.requests[0]
    say(engine, f"the engine asks the planner, for {request.reason}")
    engine.planner(NAME, 0, 0, [money])
    say(engine, "the successor rebuilds money.py, to take cents")
    engine.review(NAME, 1, approve=True)
    build(engine, 1, money, "wave-2")
    say(engine, "the operator approves, and the part passes")
    assemble(engine, 1)
    engine.judge(NAME, 1, 0, judge)
    say(engine, "the judge's report is stored")


if __name__ == "__main__":
    if len(sys.argv) != 2 or Path(sys.argv[1]).exists():
        sys.exit("usage: python deliver.py NEW_FOLDER (one that does not exist yet)")
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True)
    with open_store(folder / "engine.db") as store:
        deliver(Engine(store, workspaces=folder / "workspaces"))
