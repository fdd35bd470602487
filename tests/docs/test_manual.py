"""The manual's commands and snippets run, its configurations load, and its links lead somewhere.

A command must exit 0, unless its line ends in a comment such as `# exit 1`. What a page supposes
its reader to have, beyond the shop, is in `files/PAGE/`.
"""

import json
import re
import shlex
import shutil
import sqlite3
import sys
import tomllib
from contextlib import closing
from pathlib import Path
from textwrap import dedent

import pytest
import yaml
from programs import PLANGATE, ROOT, plangate, require, run
from shop import CONFIG, git, shop, write

from plangate.core.options.root import Options
from plangate.reference_impl import Engine, Work, open_store

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("examples/*/*.md"))]
ON_PUBLISHED_PACKAGES = [path.parent.name for path in ROOT.glob("examples/*/requirements.txt")]
FENCE = re.compile(r"^( *)```(\w+)\n(.*?)^\1```", re.MULTILINE | re.DOTALL)

# The files and names that the manual supposes a reader to have.
STEP = {"n": 1, "tool": "run_sql", "effect": "read", "args": {"q": "select 1"}}
PLAN = json.dumps({"steps": [STEP]})
FILES = {
    "plan.json": PLAN,
    "reply.md": f"```json\n{PLAN}\n```\n",
    "schema.sql": "create table t (a int);",
}
SHORT_RUNS = '[tool.plangate.check]\nplans = ["plan.json"]\n[tool.plangate.conform]\nsteps = 300\n'
ADAPTERS = {
    "lifecycle": "from engines.base import Engine as Adapter\n",
    "executor": "from plangate.reference_impl.executor.adapter import Adapter\n",
}
NAMES = f"""
from unittest.mock import Mock
ddl, PlanStatus, warehouse, fetch_rate = "create table t (a int);", Mock(), Mock(), Mock()
plan = Mock() if "lint" in __name__ else {PLAN!r}
def test_the_snippets_ran(): assert ddl
"""


def blocks(page, *languages):
    found = FENCE.findall(page.read_text(encoding="utf-8"))
    return [dedent(text) for _, language, text in found if language in languages]


def pages_with(*languages, but=()):
    pages = [page for page in PAGES if blocks(page, *languages) and page.parent.name not in but]
    return pytest.mark.parametrize("page", pages, ids=[str(p.relative_to(ROOT)) for p in pages])


@pytest.fixture(scope="module")
def delivered(tmp_path_factory):
    folder = tmp_path_factory.mktemp("delivered") / "out"
    run(sys.executable, ROOT / "examples/delivery/deliver.py", folder, cwd=ROOT)
    return folder / "engine.db"


@pytest.fixture
def project(page, tmp_path):
    folder = write(shop(tmp_path / "project", CONFIG + SHORT_RUNS), FILES)
    write(folder, {"adapter.py": ADAPTERS["executor" if "executor" in page.name else "lifecycle"]})
    shutil.copytree(ROOT / "examples", folder / "examples")
    shutil.copytree(ROOT / "examples/javascript", folder, dirs_exist_ok=True)
    shutil.copy(ROOT / "examples/broken/engine.py", folder)
    shutil.copy(ROOT / "examples/executor/executor.mjs", folder)
    if (own := Path(__file__).parent / "files" / page.stem).is_dir():
        shutil.copytree(own, folder, dirs_exist_ok=True)
    git(folder, "init")
    return folder


def commands_of(page):
    shown = [
        line[2:]
        for text in blocks(page, "console")
        for line in re.findall(r"^\$ .*", text, re.MULTILINE)
    ]
    return shown + [line for text in blocks(page, "sh") for line in text.splitlines()]


@pages_with("sh", "console", but=ON_PUBLISHED_PACKAGES)
def test_commands_run(page, project, delivered, request):
    shutil.copy(delivered, project)
    export_tables(delivered, project / "exports")
    (project / ".plangate/traces").mkdir(parents=True)
    trace = ROOT / "tests/conformance/traces/version-1.json"
    shutil.copy(trace, project / ".plangate/traces/missing-verdict-7eacbdb6.json")
    folder, url = project, None
    for line in commands_of(page):
        words = shlex.split(line, comments=True)
        if not words or words[0] not in ("cd", "plangate", "python", "psql"):
            continue  # ci/check-install covers installing
        if words[0] == "cd":
            folder = project / words[1]
            continue
        if words[0] == "python" and words[1].startswith("ci/"):
            continue  # a benchmark
        if "node " in line:
            require("node")
        if "postgresql://" in line or "$URL" in line:
            url = url or request.getfixturevalue("postgres_url")
            line = re.sub(r'postgresql://[^\s"]+|\$URL', url, line)
            if words[1] == "audit":
                with open_store(url) as store:
                    Engine(store).submit("a", [], [Work("w", ("out.md",))])
        line = line.replace("PLAN ", "invoices/1 ")
        setup = f'PATH={shlex.quote(str(Path(PLANGATE).parent))}:"$PATH"'
        if words[:2] == ["plangate", "init"]:  # on a project that lacks what init writes
            setup += '; cd "$(mktemp -d ../new.XXX)"; git init -q; cp -r ../project/shop .'
        done = run("bash", "-c", f"{setup}; {line}", cwd=folder)
        is_only_short = done.returncode == 2 and "--steps" in done.stdout  # see SHORT_RUNS
        stated = re.search(r"#.*\bexits? (\d)", line)
        expected = int(stated[1]) if stated else 0
        assert done.returncode == expected or is_only_short, line + done.stdout + done.stderr


def export_tables(database, folder):
    folder.mkdir()
    with closing(sqlite3.connect(database)) as db:
        db.row_factory = sqlite3.Row
        for table in ("plans", "lifecycle_transitions", "initiative_evaluation_report"):
            rows = db.execute(f"select * from {table}")
            write(folder, {f"{table}.jsonl": "".join(json.dumps(dict(r)) + "\n" for r in rows)})


@pages_with("python")
def test_snippets_run(page, project):
    name = f"test_{page.stem.replace('-', '_')}.py"
    write(project, {name: NAMES + "\n".join(blocks(page, "python"))})
    done = run(sys.executable, "-m", "pytest", name, "--plangate-steps=600", cwd=project)
    assert done.returncode == 0, done.stdout


@pages_with("toml", "json", "yaml")
def test_data_is_in_form(page):
    for text in blocks(page, "toml"):
        assert Options.model_validate(tomllib.loads(text)["tool"]["plangate"])
    for text in blocks(page, "json"):
        rest = text.strip()
        while rest:  # some show several lines of a protocol
            rest = rest[json.JSONDecoder().raw_decode(rest)[1] :].strip()
    assert all(yaml.safe_load(text) for text in blocks(page, "yaml"))


def test_the_readme_shows_what_the_queue_example_prints(tmp_path):
    shutil.copytree(ROOT / "examples/queue", tmp_path, dirs_exist_ok=True)
    done = plangate("explore", "harness:Jobs", "--quick", cwd=tmp_path)
    assert blocks(ROOT / "README.md", "text")[0] in done.stdout


def test_the_manual_stays_short():
    pages = [page for page in PAGES if "examples" not in page.relative_to(ROOT).parts]
    assert sum(len(page.read_text(encoding="utf-8").split()) for page in pages) <= 20_000


def test_the_rule_reference_is_the_catalogues():
    generated = run(sys.executable, "ci/rule_reference.py", cwd=ROOT).stdout
    assert (ROOT / "docs/rules.md").read_text(encoding="utf-8") == generated


def test_every_link_leads_to_a_file_and_a_heading():
    broken = []
    for page in PAGES:
        for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", page.read_text(encoding="utf-8")):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {link}")
    assert broken == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", each.lower()).replace(" ", "-") for each in headings}
