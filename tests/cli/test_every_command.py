"""Each command, once, in a project whose own modules have the names of plangate's folders.

ci/check-install runs this against fresh installs too.
"""

import json
import re
import shutil
import sys

from programs import PLANGATE, ROOT, plangate, run
from shop import WRITER, commit, git, shop, write

from plangate.cli.main import main

CLASHING = ("strategies.py", "checkers/__init__.py", "cli.py", "db.py", "spec.py", "conformance.py")
STEP = {"n": 1, "tool": "run_sql", "effect": "read", "args": {"q": "select 1"}}
COMMANDS = [
    (0, "audit out/engine.db"),
    (0, "init --hook"),
    (0, "init --adapter"),
    (0, "lint"),
    (0, "graph"),
    (0, "rule sole-writer"),
    (0, "check plan.json"),
    (0, "run plan.json --db app.db"),
    (1, "conform --engine engine:Engine --steps 300 --fail-fast --coverage --report page.html"),
    (0, "replay version-1.json --engine reference"),
    (0, "init --harness"),
    (1, "explore queue_harness:Jobs --quick"),
    (1, f"watch --config watched/pyproject.toml -- {sys.executable} -m pytest watched"),
    (0, "baseline"),
    (0, "gate"),
]


def test_every_command_runs(tmp_path):
    files = dict.fromkeys(CLASHING, "raise ImportError('not plangate')")
    project = write(
        shop(tmp_path / "mine", ""), files | {"plan.json": json.dumps({"steps": [STEP]})}
    )
    shutil.copy(ROOT / "examples/broken/engine.py", project)
    shutil.copy(ROOT / "tests/conformance/traces/version-1.json", project)
    shutil.copy(ROOT / "examples/queue/jobs.py", project)
    shutil.copy(ROOT / "examples/queue/harness.py", project / "queue_harness.py")
    shutil.copytree(ROOT / "examples/watch", project / "watched")
    run(sys.executable, ROOT / "examples/delivery/deliver.py", "out", cwd=project)
    write(project, {".gitignore": "out/\nengine.py\njobs.py\nwatched/\n"})
    git(project, "init")
    for code, line in COMMANDS:
        done = plangate(*line.split(), cwd=project)
        assert done.returncode == code, line + done.stdout + done.stderr
    git(tmp_path, "init", "--bare", "remote")
    commit(project, {"shop/admin.py": WRITER})
    pushed = git(project, "push", tmp_path / "remote", "HEAD:refs/heads/main")
    assert "sole-writer" in pushed.stdout + pushed.stderr and pushed.returncode
    assert {line.split()[0] for _, line in COMMANDS} | {"pre-push"} == set(main.commands)


def test_help_imports_no_heavy_library(tmp_path):
    done = run(sys.executable, "-X", "importtime", PLANGATE, "--help", cwd=tmp_path)
    imported = set(re.findall(r"\| +(\w+)", done.stderr))
    assert "click" in imported
    assert not imported & {"libcst", "sqlglot", "networkx", "hypothesis"}
