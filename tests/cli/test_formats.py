"""Each output format, by a reader that is not ours."""

import json
import os
import re
import shutil
from html.parser import HTMLParser

import jsonschema
import junitparser
import pytest
import yaml
from programs import PLANGATE, ROOT, plangate, require, run, tool_file
from shop import CONFIG, WRITER, git, shop, write

from plangate.cli.main import main
from plangate.cli.render.html import as_html
from plangate.cli.reporting import FORMATS
from plangate.core.diagram import Diagram, DiagramNode
from plangate.core.finding import Finding, FlowStep, Report

NASTY = "a,b: 100% <script>&\"'\x1b[31m\x00\n::error::é"
HOSTILE = Report(
    summary=NASTY,
    unchecked=[NASTY],
    diagrams={NASTY: Diagram([DiagramNode("a", NASTY)], [])},
    findings=[
        Finding(
            rule="sole-writer",
            message=NASTY,
            path=NASTY,
            line=1,
            source=NASTY,
            flow=[FlowStep(NASTY, 1, NASTY)],
            story=[NASTY],
            notes={"why": NASTY},
        )
    ],
)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    top = tmp_path_factory.mktemp("top")
    git(top, "init")
    conform = '[tool.plangate.conform]\nengine = "engine:Engine"\nsteps = 300\n'
    folder = write(shop(top / "my app", CONFIG + conform), {"shop/admin.py": WRITER})
    shutil.copy(ROOT / "examples/broken/engine.py", folder)
    return folder


def output(project, name):
    done = plangate("--output-format", name, cwd=project / "shop")
    assert done.returncode == 1
    return done.stdout


@pytest.mark.parametrize("name", ["gate", "lint", "check", "conform", "replay", "audit", "run"])
def test_every_checking_command_has_every_format(name):
    (option,) = [each for each in main.commands[name].params if each.name == "output_format"]
    assert list(option.type.choices) == ["full", "concise", "json", "github", "sarif", "junit"]


def test_sarif_is_valid(project):
    schema = json.loads(tool_file("SARIF_SCHEMA").read_text())
    log = json.loads(output(project, "sarif"))
    for each in (log, json.loads(FORMATS["sarif"](HOSTILE))):
        jsonschema.validate(each, schema)
    place = log["runs"][0]["results"][0]["locations"][0]["physicalLocation"]
    assert place["artifactLocation"]["uri"] == "my%20app/shop/admin.py"
    assert place["region"]["startLine"] == 5


def test_junit_is_read_by_junitparser(project):
    suites = junitparser.JUnitXml.fromstring(output(project, "junit").encode())
    failed = [(s.name, case.name) for s in suites for case in s if case.is_failure]
    assert failed == [("lint", "sole-writer"), ("conform", "missing-verdict")]
    assert (suites.failures, suites.skipped) == (2, 5)
    hostile = junitparser.JUnitXml.fromstring(FORMATS["junit"](HOSTILE).encode())
    assert (hostile.failures, hostile.errors) == (1, 1)


def test_annotations_are_on_the_right_line_from_the_repositorys_root(project):
    first = output(project, "github").splitlines()[0]
    assert first.startswith(
        "::error title=plangate (sole-writer),file=my app/shop/admin.py,line=5,"
    )


def test_users_text_cannot_add_an_annotation():
    lines = FORMATS["github"](HOSTILE).splitlines()
    assert [line.split()[0] for line in lines] == ["::error", "::error", "::notice"]
    assert "file=a%2Cb%3A 100%25" in lines[0]


@pytest.mark.parametrize("name", ["json", "github", "sarif", "junit"])
def test_a_check_that_did_not_happen_shows_in_every_format(name, tmp_path):
    done = plangate("lint", "--output-format", name, cwd=tmp_path)
    assert (done.returncode, "plangate init" in done.stdout) == (2, True)


def test_users_text_adds_no_element_to_the_page():
    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.append(tag)
    parser.feed(as_html(HOSTILE))
    assert "script" not in tags and tags.count("article") == 1


def test_the_page_shows_in_a_browser(project, tmp_path):
    require("chromium")
    plangate("--report", tmp_path / "report.html", cwd=project)
    assert not re.search(r"(src|href)=|url\(", (tmp_path / "report.html").read_text())
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    sandbox = ["--no-sandbox"] * (os.geteuid() == 0)
    options = ["--headless", "--disable-gpu", "--no-first-run", f"--user-data-dir={tmp_path}/c"]
    page = (tmp_path / "report.html").as_uri()
    dom = run("chromium", *options, *quiet, *sandbox, "--dump-dom", page, cwd=tmp_path).stdout
    assert "EVALUATING to COMPLETED: taken" in dom
    assert "EVALUATING to EXECUTING: never taken" in dom
    assert "<li>6. judge_error" in dom and "<code>partial-pass</code>" in dom


def test_the_workflow_and_its_action_pass_actionlint(tmp_path):
    git(tmp_path, "init")
    shutil.copytree(ROOT / "ci/github", tmp_path / "vendor/plangate/ci/github")
    write(tmp_path, {".github/workflows/gate.yml": (ROOT / "ci/github/workflow.yml").read_text()})
    done = run(tool_file("ACTIONLINT"), cwd=tmp_path)
    assert (done.returncode, done.stdout) == (0, "")


def test_the_ci_templates_last_steps_fail_the_job_and_leave_their_files(project):
    action = yaml.safe_load((ROOT / "ci/github/action.yml").read_text())["runs"]["steps"][-1]["run"]
    job = yaml.safe_load((ROOT / "ci/gitlab/plangate.yml").read_text())["plangate"]
    for script in (action, job["script"][-1]):
        script = script.replace("plangate ", f"{PLANGATE} ", 1).replace("$REPORT", "a.html")
        assert run("bash", "-c", script, cwd=project).returncode == 1
    files = [*job["artifacts"]["paths"], job["artifacts"]["reports"]["junit"], "a.html"]
    assert all((project / name).exists() for name in files)
