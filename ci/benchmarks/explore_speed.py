"""`explore` beside frontrun, beside the same actions unscheduled, and over a long run."""

import time

from explore_packages import workplace

SYSTEMS = {"rq": ("harness:Jobs", "work"), "a2a": ("harness:Tasks", "send")}
UNSCHEDULED = ("unscheduled", "with status() as often", "and a thread for each sync action")


def timed(run, *command):
    """Of the whole process, imports and all."""
    began = time.monotonic()
    found = run(*command)
    return f"{'' if found else 'not found in '}{time.monotonic() - began:.1f} s"


if __name__ == "__main__":
    print("| System | Measure | explore | Peer |\n|---|---|--:|--:|")
    for package, (harness, action) in (
        SYSTEMS | {"procrastinate": ("harness:Jobs", "work")}
    ).items():
        with workplace(package) as run:
            if package in SYSTEMS:
                ours = timed(run, "python", "measure.py", "first_finding", harness)
                theirs = timed(run, "frontrun", "python", "under_frontrun.py", f"on_{package}")
                print(f"| {package} | the first race | {ours} | frontrun: {theirs} |")
            *peers, scheduled = run("python", "measure.py", "overhead", harness, action)
            for peer, plain in zip(UNSCHEDULED, peers, strict=True):
                cost = f"{scheduled * 1000:.1f} ms, {scheduled / plain:.2f} times"
                print(f"| {package} | one execution | {cost} | {peer}: {plain * 1000:.1f} ms |")
            if package == "rq":
                early, late = run("python", "measure.py", "memory", harness, "100")
                print(f"| rq | 1,000 executions | {late:.0f} MB | at 100: {early:.0f} MB |")
