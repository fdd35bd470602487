"""What `plangate check` costs against sqlglot's parser, and as plans grow. Fails past a bound."""

import json
import resource
import sys
import time
from pathlib import Path

import sqlglot

from plangate.checkers.steps import World, check_plan

EXAMPLE = Path(__file__).parents[2] / "examples/settlement"
SCHEMA = "create table events (id int, v int)"


def best_seconds(jobs, rounds, repeat=1):
    """The least CPU time of each job. They take turns, so that a busy machine slows all alike."""
    best = [float("inf")] * len(jobs)
    for _ in range(rounds):
        for at, job in enumerate(jobs):
            start = time.process_time()
            for _ in range(repeat):
                job()
            best[at] = min(best[at], (time.process_time() - start) / repeat)
    return best


def against_parsing(name):
    text = (EXAMPLE / name).read_text()
    world = World.from_schema((EXAMPLE / "schema.sql").read_text())
    steps = json.loads(text)["steps"]
    queries = [step["args"]["q"] for step in steps if "q" in step["args"]]
    probes = [step.get(key, []) for step in steps for key in ("success", "recovery")]
    probes = [probe for each in probes for probe in (each if isinstance(each, list) else [each])]
    queries += [probe["sql"] for probe in probes if "sql" in probe]
    jobs = [
        lambda: check_plan(text, world),
        lambda: [sqlglot.parse(q, "postgres") for q in queries],
    ]
    return best_seconds(jobs, rounds=30, repeat=20)


def step(n, statement, probe, depends_on):
    probes = {key: {"sql": probe, "equals": 0} for key in ("success", "recovery")}
    keys = {"tool": "run_sql", "effect": "write", "args": {"q": statement}}
    return {"n": n, **keys, "depends_on": depends_on, **probes}


def tree(n):
    source = f"t{n // 2}" if n > 1 else "events"
    statement = f"create table t{n} as select id, v + {n} as v from {source}"
    return step(
        n, statement, f"select count(*) from t{n} where v is null", [n // 2] if n > 1 else []
    )


def chain(n):
    statement = f"update events set v = {n} where id = {n}"
    probe = f"select count(*) from events where id = {n} and v <> {n}"
    return step(n, statement, probe, [n - 1] if n > 1 else [])


SHAPES = {
    "a tree of new tables": tree,
    "a chain on one table": chain,
    "the same with every edge lost": lambda n: chain(n) | {"depends_on": []},
}


def main():
    rows = []
    for label, name in (("four-step plan", "broken.json"), ("repaired plan", "repaired.json")):
        ours, theirs = against_parsing(name)
        figures = f"{ours * 1000:.2f} ms against {theirs * 1000:.2f} ms to parse its SQL"
        rows.append((label, figures, ours / theirs, 4))
    world = World.from_schema(SCHEMA)
    for label, shape in SHAPES.items():
        texts = [json.dumps({"steps": [shape(n + 1) for n in range(size)]}) for size in (500, 5000)]
        # Ten small runs a turn, so that both are timed over a like stretch.
        small, large = best_seconds(
            [
                lambda texts=texts: [check_plan(texts[0], world).exit_code for _ in range(10)],
                lambda texts=texts: check_plan(texts[1], world),
            ],
            rounds=2,
        )
        figures = f"{large:.2f} s for 5,000 steps against {small / 10:.2f} s for 500"
        rows.append((label, figures, large / small * 10, 12))
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    rows.append(("peak memory", "MB, over all of the above", megabytes, 500))
    print("| Case | CPU time | Result | Bound |\n|---|---|---|---|")
    for label, figures, result, bound in rows:
        print(f"| {label} | {figures} | {result:.1f} | {bound} |")
    return any(result > bound for *_, result, bound in rows)


if __name__ == "__main__":
    sys.exit(main())
