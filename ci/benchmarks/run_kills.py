"""Runs killed with SIGKILL at random and resumed: how many end as an undisturbed run does."""

import argparse
import random
import sys
import tempfile
import uuid
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

sys.path.append(str(Path(__file__).parents[2] / "tests" / "support"))
import killed_runs
from postgres_server import postgres_server
from run_plans import query

KILLS_IN_A_RUN = (1, 1, 1, 2)


@contextmanager
def fresh(server):
    """A folder, and an empty database: on the server, or without one a file."""
    with tempfile.TemporaryDirectory() as folder:
        name = f"kills_{uuid.uuid4().hex}"
        if server:
            query(server("postgres"), f"create database {name}")
        yield Path(folder), server(name) if server else f"{folder}/app.db"
        if server:
            query(server("postgres"), f"drop database {name} with (force)")


def measure(label, server, runs, chance):
    with fresh(server) as place:
        expected, seconds = killed_runs.undisturbed(*place)
    kills, alike, hits = 0, 0, Counter()
    for _ in range(runs):
        delays = [chance.uniform(0, seconds) for _ in range(chance.choice(KILLS_IN_A_RUN))]
        with fresh(server) as (folder, db):
            code, output, hit = killed_runs.killed_and_resumed(folder, db, delays)
            if code == 0 and killed_runs.state_of(db) == expected:
                alike += 1
            else:
                print(f"{label}, killed after {delays}: exit {code}\n{output}", file=sys.stderr)
        kills += len(delays)
        hits += hit
    in_update = hits.pop(killed_runs.LONG_UPDATE, 0)
    print(f"| {label} | {runs} | {kills} | {in_update} | {hits.total()} | {alike} |", flush=True)
    return alike == runs


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgres-runs", type=int, default=12)
    parser.add_argument("--sqlite-runs", type=int, default=8)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    chance = random.Random(options.seed)
    print("| Database | Runs | Kills | Long UPDATEs cut | Other steps cut | Ended alike |")
    print("|---|--:|--:|--:|--:|--:|")
    with contextmanager(postgres_server.__wrapped__)() as server:
        is_sound = measure("PostgreSQL", server, options.postgres_runs, chance)
    sys.exit(not (measure("SQLite", None, options.sqlite_runs, chance) and is_sound))


if __name__ == "__main__":
    main()
