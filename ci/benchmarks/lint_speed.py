"""CPU time and memory of `plangate lint` on Prefect, beside ast.parse and ast-grep.

Exits 1 if a cold run costs more than ast.parse, or ten times the files cost over ten times as much.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from init_packages import PARSE, measure
from published import environment_with, source_of

RUNS = 5
CONFIG = """
[tool.plangate.machines.client]
states = "prefect.client.schemas.objects.StateType"
done = "COMPLETED"
writers = []

[tool.plangate.machines.server]
states = "prefect.server.schemas.states.StateType"
done = "COMPLETED"
writers = []
"""
LINT = [Path(sys.executable).with_name("plangate"), "lint"]


def lint(folder, *, is_cold):
    if is_cold:
        shutil.rmtree(folder / ".plangate", ignore_errors=True)
    output, *cost = measure(LINT, folder)
    if "error[sole-writer]" not in output:
        sys.exit(f"lint found no writer:\n{output}")
    return cost


def main():
    ast_grep = environment_with("ast-grep-cli==0.51.3", plangate=False) / "ast-grep"
    search = [ast_grep, "run", "-l", "py", "-p", "StateType.COMPLETED", "prefect"]
    only_python = shutil.ignore_patterns("*.js", "*.map", "*.css", "*.pyc")
    with tempfile.TemporaryDirectory() as temporary:
        folder, prefect = Path(temporary), source_of("prefect==3.9.9") / "prefect"
        shutil.copytree(prefect, folder / "prefect", ignore=only_python)
        (folder / "pyproject.toml").write_text(CONFIG)
        tools = {
            "ast.parse of every file": lambda: measure([sys.executable, "-c", PARSE], folder)[1:],
            "plangate, cold": lambda: lint(folder, is_cold=True),
            "plangate, warm": lambda: lint(folder, is_cold=False),
            "ast-grep 0.51.3, one pattern": lambda: measure(search, folder)[1:],
        }
        # In turns, so that a busy spell slows all alike.
        turns = [{name: run() for name, run in tools.items()} for _ in range(RUNS)]
        best = {name: min(turn[name] for turn in turns) for name in tools}
        for copy in range(9):  # they import the first copy's states, so mentions grow too
            shutil.copytree(folder / "prefect", folder / f"copy{copy}")
        best["plangate, cold, 10 times the files"] = lint(folder, is_cold=True)
    parse, cold, *_, tenfold = (seconds for seconds, _ in best.values())
    print("| Tool | CPU seconds | Times ast.parse | Peak MB |\n|---|--:|--:|--:|")
    for name, (seconds, megabytes) in best.items():
        print(f"| {name} | {seconds:.2f} | {seconds / parse:.2f} | {megabytes:.0f} |")
    return int(cold > parse or tenfold > 10 * cold)


if __name__ == "__main__":
    sys.exit(main())
