"""Each guilty system is found at its marked line, and each correct one passes."""

import re
import shutil
from pathlib import Path

import pytest

from plangate.cli.commands.explore import run_explore
from plangate.cli.config import load_config
from plangate.cli.render.text import full

HARNESSES = Path(__file__).parents[2] / "support" / "harnesses"
STORES = {"on_sqlite": "SQLite", "in_memory": "", "on_redis": "Redis", "on_postgres": "PostgreSQL"}


def systems():
    for module in STORES:
        text = (HARNESSES / f"{module}.py").read_text()
        for name in re.findall(r"^class (\w+)\((?!enum)", text, re.MULTILINE):
            marks = enumerate(re.search(rf"# {name}: (\S+)", each) for each in text.splitlines())
            due = [(mark[1], f"{module}.py", index + 1) for index, mark in marks if mark]
            yield pytest.param(module, name, due, id=f"{module}:{name}")


@pytest.mark.parametrize(("module", "name", "due"), list(systems()))
def test_the_findings_are_the_marked_lines(module, name, due, tmp_path, monkeypatch, request):
    if module == "on_redis":
        monkeypatch.setenv("REDIS_SOCKET", str(request.getfixturevalue("redis_socket")))
    if module == "on_postgres":
        monkeypatch.setenv("DATABASE_URL", request.getfixturevalue("postgres_url"))
    shutil.copy(HARNESSES / f"{module}.py", tmp_path)
    monkeypatch.chdir(tmp_path)
    report = run_explore(load_config(), [f"{module}:{name}"], seconds=300, timeout=60, quick=True)
    assert [(each.rule, each.path, each.line) for each in report.findings] == due, full(report)
    assert not report.unchecked
    assert report.exit_code == any(rule != "action-raised" for rule, *_ in due), full(report)
    assert f"on {STORES[module]}" in report.summary
