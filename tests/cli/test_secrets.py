"""No report or error shows a secret, or lets users' text pose as a line of its own."""

import json
import re
from dataclasses import dataclass

import pytest
from programs import PLANGATE, plangate, run
from run_plans import journal_of, run_here
from shop import write

from plangate.cli.render.html import as_html
from plangate.cli.reporting import FORMATS
from plangate.core.diagram import Diagram, DiagramNode
from plangate.core.finding import Finding, FlowStep, Report, RuleResult
from plangate.db.secrets import masked, masked_data

RENDERERS = pytest.mark.parametrize("render", [*FORMATS.values(), as_html], ids=[*FORMATS, "html"])


@dataclass
class Own:
    said: list[str]


def saying(text):
    where = {"path": text, "line": 1, "source": text, "flow": [FlowStep(text, 1, text)]}
    told = {"story": [text], "notes": {"why": text}, "trace": [{"op": text}], "entity": text}
    return Report(
        summary=text,
        findings=[Finding(rule="sole-writer", message=text, **where, **told)],
        rules=[RuleResult("no-exit", "waived", reason=text)],
        unchecked=[text],
        details=[text],
        diagrams={text: Diagram([DiagramNode("a", text)], [])},
        result=Own([text]),
    )


@pytest.mark.parametrize(
    "text",
    [
        "redis://:Hunter2pw@cache/0",
        "host=db password=Hunter2pw",
        "{user: app, password: Hunter2pw}",
        '{"api_key": "Hunter2pw"}',
        r'"{\"password\": \"Hunter2pw\"}"',
        "{'Authorization': 'Bearer Hunter2pw'}",
        "Authorization: Bearer Hunter2pw",
        "serve --db-password Hunter2pw --port 1",
        "GET /jobs?access_token=Hunter2pw&page=2",
        "https://Hunter2pw_0123456789abcdef@example.invalid/a.git",
        'SECRET_KEY = "a Hunter2pw',
    ],
)
def test_a_secret_is_masked(text):
    assert "Hunter2pw" not in masked(text)


@pytest.mark.parametrize(
    "text",
    [
        "UPDATE jobs SET status = 'DONE' WHERE owner_token = ? AND token=$2",
        "unexpected token: SELECT",
        "token = job.lease_token",
        "postgresql://app@db/jobs",
    ],
)
def test_other_text_stays(text):
    assert masked(text) == text


@RENDERERS
def test_no_field_of_a_report_shows_a_password(render):
    assert "Hunter2pw" not in render(saying("postgresql://app:Hunter2pw@db/t"))


@pytest.mark.parametrize("name", ["full", "concise"])
def test_a_line_break_forges_no_line(name):
    shown = FORMATS[name](saying("::error::a\npassed: b\n::warning::c ##[error]d"))
    assert not re.search(r"^passed|^\s*::|##\[", shown, re.MULTILINE)


def test_braces_are_no_placeholders_in_sarif():
    (result,) = json.loads(FORMATS["sarif"](saying("{0}")))["runs"][0]["results"]
    assert result["message"]["text"].startswith("{{0}}")


def test_a_secret_of_the_environment_is_masked_where_it_stands_alone(tmp_path):
    write(tmp_path, {"adapter.py": "import os\nraise ValueError('bad ' + os.environ['APP_TOKEN'])"})
    command = (PLANGATE, "conform", "--engine", "adapter:Adapter")
    done = run("env", "APP_TOKEN=Hunter2pw", *command, cwd=tmp_path)
    assert ": bad ***" in done.stdout + done.stderr


def test_a_usage_error_shows_no_password(tmp_path):
    done = plangate("run", "plan.json", "postgresql://app:Hunter2pw@db/t", cwd=tmp_path)
    assert "app:***@db" in done.stderr


@pytest.mark.parametrize("name", ["pwd", "db-pwd", "smtp_pass", "accessToken", "aws-access-key"])
def test_reports_and_journals_know_the_same_names(tmp_path, name):
    assert masked_data({name: "Hunter2pw"}) == {name: "***"}

    def log_in(**given):
        return {name: "made-by-the-tool", "log": f"sent {given[name]}, got secret: Swordfish9"}

    step = {"n": 1, "tool": "log_in", "effect": "read", "args": {name: "Hunter2pw"}}
    assert run_here(tmp_path, tmp_path / "app.db", step, tools={"log_in": log_in}).exit_code == 0
    assert not re.search("Hunter2pw|made-by|Swordfish9", journal_of(tmp_path).read_text())
