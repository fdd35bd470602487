"""`plangate check` and `plangate graph PLAN`, as users call them."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import jsonschema
import pydantic
import pytest
from click.testing import CliRunner
from step_plan_builders import plan, sql, tool

from plangate.checkers.steps import parse_plan
from plangate.cli.main import main
from plangate.spec.steps_schema import plan_schema, structured_output_schema

ROOT = Path(__file__).parents[3]


@pytest.fixture(autouse=True)
def settlement(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples/settlement", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def run(*arguments, **options):
    return CliRunner().invoke(main, arguments, catch_exceptions=False, **options)


def report(*arguments, **options):
    result = run("check", "--output-format", "json", *arguments, **options)
    return result.exit_code, json.loads(result.stdout)


def test_the_configured_plan_passes_every_rule_from_any_folder(monkeypatch):
    Path("sub").mkdir()
    monkeypatch.chdir("sub")
    code, result = report()
    assert (code, result["findings"]) == (0, [])
    assert [rule["rule"] for rule in result["rules"] if rule["result"] != "pass"] == [
        "done-too-early"
    ]


def test_the_broken_plan_names_the_missing_load_and_its_line():
    code, result = report("broken.json")
    [finding] = [each for each in result["findings"] if each["rule"] == "missing-producer"]
    assert (code, finding["step"], finding["path"], finding["line"]) == (1, 2, "broken.json", 13)
    assert "staging.vendor_invoice_202603" in finding["message"]


def test_several_plans_make_one_report_and_an_unreadable_one_is_no_pass():
    code, result = report("repaired.json", "broken.json")
    assert (code, result["summary"]) == (1, "2 plans, 9 steps")
    [producer] = [rule for rule in result["rules"] if rule["rule"] == "missing-producer"]
    assert (producer["result"], producer["witnesses"]) == ("fail", 8)
    code, result = report("repaired.json", "nope.json")
    assert (code, result["unchecked"]) == (2, ["nope.json: No such file or directory"])


def test_a_fenced_reply_is_read_from_standard_input():
    reply = f"Sure!\n```json\n{Path('broken.json').read_text()}```\n"
    code, result = report("-", "--select", "missing-producer", input=reply)
    assert (code, [(f["path"], f["line"]) for f in result["findings"]]) == (1, [("<stdin>", 15)])


def test_fix_keeps_the_byte_order_mark_line_endings_and_mode():
    path = Path("broken.json")
    path.write_bytes(before := b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    path.chmod(0o640)
    result = run("check", "--fix", "broken.json")
    assert "step 3 now depends on step 2" in result.stderr
    assert "missing-dependency" not in result.stdout
    lines = path.read_bytes().split(b"\r\n")
    assert [line for line in lines if b"depends_on" not in line] == before.split(b"\r\n")
    assert path.stat().st_mode & 0o777 == 0o640


def test_a_sqlite_database_gives_the_world_and_the_dialect_and_is_not_changed():
    with closing(sqlite3.connect("a.db")) as database:
        database.executescript("create table T (a); create view v as select a from t;")
    before = Path("a.db").read_bytes()
    steps = plan(sql('select "A" from v', effect="read"), sql("select b from v", effect="read"))
    code, result = report("-", "--db", "sqlite:///a.db", input=json.dumps(steps))
    assert (code, [each["step"] for each in result["findings"]]) == (1, [2])
    assert Path("a.db").read_bytes() == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--schema", "schema.sql", "--db", "a.db"], "not both"),
        (["--db", "a.db", "--dialect", "mysql"], "is a sqlite database, not mysql"),
        (["--db", "schema.sql"], "not a database"),
        (["--schema", "nope.sql"], "No such file"),
        (["--fix", "-"], "cannot take standard input"),
    ],
)
def test_bad_usage_is_exit_2(arguments, message):
    result = run("check", *arguments)
    assert result.exit_code == 2
    assert message in result.stderr


def test_a_pattern_that_matches_nothing_is_no_pass():
    Path("repaired.json").unlink()
    assert report() == (
        2,
        report()[1] | {"unchecked": ["tool.plangate.check.plans: nothing matches 'repaired.json'"]},
    )


def test_no_password_is_printed(tmp_path):
    url = f"postgresql://u:hunter2@/d?host={tmp_path}"
    steps = plan(tool(writes=[url]), tool(reads=[url]), "create role r password 'hunter2'", url)
    Path("p.json").write_text(json.dumps(steps, indent=1))
    for arguments in (["p.json"], ["p.json", "--db", url], ["p.json", "--schema", url], [url]):
        for command in (["check"], ["check", "--output-format", "json"], ["graph"]):
            output = run(*command, *arguments).output
            assert output and "hunter2" not in output


def test_the_graph_dots_recovered_edges_and_boxes_what_can_run_side_by_side():
    broken, repaired = (run("graph", f"{name}.json").stdout for name in ("broken", "repaired"))
    assert (broken.count("-.->"), broken.count("-->")) == (2, 0)
    assert (repaired.count("-.->"), repaired.count("-->")) == (1, 4)  # the view needs the backfill
    assert "missing-producer" in broken
    first_box = repaired.split("subgraph")[1]
    assert "side by side" in first_box and "load_export" in first_box and "alter table" in first_box
    assert repaired.count("side by side") == 1


@pytest.mark.parametrize(("which", "name"), [("full", "plan"), ("strict", "plan.strict")])
def test_the_published_schemas_are_current(which, name):
    printed = json.loads(run("check", "--json-schema", which).stdout)
    jsonschema.Draft202012Validator.check_schema(printed)
    assert printed == json.loads((ROOT / f"docs/{name}.schema.json").read_text())


def test_the_full_schema_takes_real_plans_and_refuses_a_misspelt_key():
    validator = jsonschema.Draft202012Validator(plan_schema())
    for line in (ROOT / "tests/checkers/steps/cases/plans.jsonl").read_text().splitlines():
        validator.validate(json.loads(line)["plan"])
    assert not validator.is_valid(
        {"steps": [{"n": 1, "tool": "t", "effect": "read", "depends-on": []}]}
    )


def test_a_tools_schema_keeps_its_references_inside_the_strict_schema():
    def arguments(kind):
        options = pydantic.create_model("Options", value=(kind, None))
        return pydantic.create_model("Arguments", options=options).model_json_schema()

    validator = jsonschema.Draft202012Validator(
        structured_output_schema({"count": arguments(int), "other": arguments(str)})
    )
    keys = {"reads": [], "writes": [], "success": [], "recovery": []}
    for options, fits in ({"value": "a"}, True), ({"value": 1}, False), ({}, False):
        steps = plan(tool(args={"options": options}, **keys))
        assert validator.is_valid(json.loads(json.dumps(steps))) == fits


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n", "Git LFS pointer"),
        (b"PGDMP\x01\x0e\x00", "pg_restore"),
        (b"SQLite format 3\x00\xff", "goes after --db"),
        (b"SET a = 1;\nINSERT INTO t VALUES (1);", "no CREATE statement"),
        (b"\\i tables.sql\n", "no CREATE statement"),
        (b"create table t (a int);\n\\ir triggers.sql\n", "schema.sql:2: includes another file"),
        (b"-- to come\n", "the schema is empty"),
    ],
)
def test_a_file_that_holds_no_schema_is_named_as_such(content, cause):
    Path("schema.sql").write_bytes(content)
    result = run("check")
    assert result.exit_code and cause in result.output


def test_the_strict_schema_closes_every_object_and_what_fits_it_is_a_plan():
    args = {"type": "object", "properties": {}, "required": [], "additionalProperties": False}
    schema = structured_output_schema({"other": args})

    def check_object(node):
        if "properties" in node:
            assert node["required"] == list(node["properties"])
            assert node["additionalProperties"] is False
        return node

    json.loads(json.dumps(schema), object_hook=check_object)
    probes = [{"sql": "select 1", "equals": 1}, {"http": "https://example.test", "status": 200}]
    file = {"file": "a", "min_bytes": None, "min_lines": 2, "contains": None}
    keys = {"success": probes, "recovery": [file, {"job": "DONE"}]}
    steps = plan(sql("select 1", **keys), tool(1, args={}, reads=[], writes=[], **keys))
    jsonschema.validate(json.loads(json.dumps(steps)), schema)
    assert len(parse_plan(steps).steps) == 2
