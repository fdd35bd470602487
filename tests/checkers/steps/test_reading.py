"""Plans as people and models save them, in our format and in others."""

import json
import textwrap

import pytest
import yaml
from step_plan_builders import plan, sql, tool, world

from plangate.checkers.steps import World, check_plan, feedback, footprints, parse_plan
from plangate.spec.errors import CannotCheck

FAULTY = plan(sql("select 1", effect="read"), sql("select nope from shop.feed", 7, effect="read"))
JSON = json.dumps(FAULTY, indent=2)
YAML = yaml.safe_dump(json.loads(JSON), sort_keys=False)
STEP = '{"n": 1, "tool": "t", "effect": "read"'
NODES = '{"task_nodes": [{"task": "t", "arguments": ["<node-0>"]}]}'


def rules(text, **options):
    return [(finding.rule, finding.step) for finding in check_plan(text, **options).findings]


@pytest.mark.parametrize(
    "text",
    [
        JSON,
        YAML,
        JSON.replace("  ", "\t").replace('"read"', '"Read"'),
        "\ufeff" + JSON.replace("\n", "\r\n"),
        "\ufeff# é😀\r\n" + YAML.replace("\n", "\r\n"),
        f"Here is the plan:\n\n```json\n{JSON}\n```\n\nRun it with:\n```sh\nplangate run\n```",
        f"~~~\r\n{YAML}~~~",
        f'```jsonc title="plan.json"\n{JSON}\n```',
        f"The plan: ```json\n{JSON}```",
        "1. The plan\n" + textwrap.indent(f"```yaml\n{YAML}```", "    "),
        f"{YAML}description: |\n  ```\n  make\n  ```\n",
        f"```yaml\n{YAML}description: |\n    ```\n    make\n    ```\n```",
        JSON.replace('"n": 2', '"n": 2.0'),
    ],
)
def test_any_way_of_saving_gives_the_same_findings_on_the_right_lines(text):
    findings = check_plan(text, world()).findings
    assert [(f.rule, f.step) for f in findings] == [
        ("missing-producer", 2),
        ("unknown-dependency", 2),
    ]
    lines = text.split("\n")
    assert "select nope" in lines[findings[0].line - 1]
    assert (
        lines[findings[1].line - 1][findings[1].column - 1 :].lstrip('"').startswith("depends_on")
    )


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))
TOWER = "a0: &a0 []\n" + "".join(f"a{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 2000))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the plan is empty"),
        ("# nothing\n", "the plan is empty"),
        ("{}", "the plan is empty"),
        ('{"steps": []}', "the plan is empty"),
        ('{"master": {"tasks": []}}', "the plan is empty"),
        ('{"steps": [\n{"n": 1,}]}', "plan:2:9: not valid JSON"),
        ("steps:\n  - n: [1\n  - n: 2", "plan:3:.*not valid YAML"),
        ("steps: !!python/object/apply:os.getcwd []", "not valid YAML"),
        ("steps: !!int x", "not valid YAML"),
        ("steps: \0", "not valid YAML"),
        ("I could not make a plan.", "a plan is an object with 'steps'"),
        ('{"Steps": [1]}', "with 'steps', not 'Steps'"),
        ('{"steps": [1]}', r"steps\[0\]: Input should be"),
        (f'{{"steps": [{STEP},\n"depends-on": [1]}}]}}', "plan:2:1: .*did you mean 'depends_on'"),
        (f'{{"steps": [{STEP}, "success": {{"sql": "", "equal": 1}}}}]}}', "did you mean 'equals'"),
        (f'{{"steps": [{STEP}, "success": true}}]}}', "a probe is an object"),
        (f'{{"steps": [{STEP}, "depends_on": [true]}}]}}', "a whole number or a string"),
        (f'{{"steps": [{STEP},\n"n": 2}}]}}', "plan:2:1: the key 'n' is given twice"),
        ("steps:\n- n: 1\n  n: 2", "plan:3:3: the key 'n' is given twice"),
        ('{"steps": [{"n": 1, "tool": "t"}]}', r"steps\[0\].effect: Field required"),
        ('{"tasks": [{"id": 1, "dependsOn": [2]}]}', "fits no known format"),
        (f"{JSON}}}", "plan:.*a brace or bracket is one too many"),
        (f'{{"steps": [{STEP}}}]}}, "description": ""}}', "a brace or bracket is one too many"),
        (f"// a plan\n{JSON}", "plan:1:1: .*no comments"),
        (JSON[:-1], "ends with a brace, bracket or quote still open"),
        (f"{JSON}\n{JSON}", "a list of plans"),
        (f"[{JSON}, {JSON}]", "a list of plans"),
        (f'{{"output": [{NODES}, {NODES}]}}', "a list of plans"),
        (f'{NODES[:-1]}, "result": {NODES}}}', "holds two plans"),
        (f"{YAML}---\n{YAML}", "a second YAML document"),
        (JSON.replace('"steps"', '"tasks"'), "stand under the key 'steps'"),
        (f"[{STEP}}}]", "stand under the key 'steps'"),
        (
            '{"a": {"tasks": [{"id": 1, "title": "t", "dependencies": [], "tool": "run_sql"}]}}',
            "stand under the key 'steps'",
        ),
        ("Sorry: no plan: I need more", "holds no plan in JSON or YAML"),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:0\n", "Git LFS pointer"),
        ("```json\n{", "never closed"),
        (f"Here it is:\n{JSON}", "plan:1:1: text stands beside the JSON"),
        (f"{JSON}\nAnything else?", "text stands beside the JSON"),
        (
            '{"steps": [{"n": 1, "tool": "run_sql", "args": {"q": "$a$"}}]}',
            "effect: Field required",
        ),
        (f"```\n{JSON}\n```\n```\n{JSON}\n```", "2 Markdown fences"),
        (BOMB, "expands past the limit"),
        ("a: &a [*a]", "expands past the limit"),
        (TOWER, "nested deeper than the limit"),
        ("steps: " + "[" * 100_000, "nest(ed|ing) de"),
        ("[" * 100_000, "nested deeper than the limit"),
        ("[" * 200 + "]" * 200, "nested deeper than the limit"),
        ("[" + "9" * 9000 + "]", "a number is too long"),
    ],
)
def test_what_is_not_a_plan_gets_a_message_with_its_place(text, message):
    with pytest.raises(CannotCheck, match=message):
        check_plan(text)


@pytest.mark.parametrize(
    "deep",
    [
        "select " + "(" * 5000 + "1" + ")" * 5000,
        "select " + "not " * 5000 + "true",
        "select " + "case when true then " * 2000 + "1" + " end" * 2000,
    ],
)
def test_over_deep_sql_is_a_finding_that_names_the_limit(deep):
    findings = check_plan(plan(sql(deep, effect="read", success={"sql": deep}))).findings
    assert [f.rule for f in findings] == ["unreadable-sql", "unevaluable-probe"]
    assert all("nested deeper than the limit" in f.message for f in findings)


@pytest.mark.parametrize(
    "long",
    [
        "select " + "abs(" * 30 + "id" + ")" * 30 + " from shop.feed",
        " union all ".join(["select id from shop.feed"] * 1200),
        "select id from shop.feed where " + " or ".join(["id = 1"] * 1200),
        "update shop.feed set total = coalesce(total, " + " + ".join(["id"] * 1200) + ")",
    ],
)
def test_long_sql_is_not_deep(long):
    assert world().footprint(long).unreadable is None


@pytest.mark.parametrize(
    "slow", [*(f * 30 + "1" + ")" * 30 for f in ("date(", "struct(")), "1 from a " + "join b " * 40]
)
def test_sql_on_which_the_parser_would_never_finish_is_refused(slow):
    assert "nested too deeply" in world().footprint(f"select {slow}").unreadable


def test_yaml_values_are_those_of_json():
    text = "steps:\n- {n: 1, tool: t, effect: read, args: {a: NO, b: 2026-03-01, c: 010, d: 1}}"
    assert parse_plan(text).steps[0].args == {"a": "NO", "b": "2026-03-01", "c": "010", "d": 1}


def test_string_ids_mean_no_order_and_digits_are_numbers():
    read = tool("load", effect="read", reads=["a.csv"], n="report")
    load = tool(writes=["a.csv"], success={"file": "a.csv"}, n="load")
    assert rules(plan(read, load)) == []
    assert rules(plan(tool(effect="read"), tool("1", effect="read"))) == []
    assert rules(plan(tool("a", effect="read", n="a"))) == [("dependency-cycle", "a")]


def task(id_, *dependencies, subtasks=()):
    return {"id": id_, "title": "t", "dependencies": dependencies, "subtasks": subtasks}


PARTS = [task(1), task(2, 1), task(3, "2.2", "1.1", 1.1), task(4, "1")]


@pytest.mark.parametrize(
    ("tasks", "expected"),
    [
        ([task(1, 3, subtasks=[task(1)]), task("2", "1", subtasks=PARTS), task(3)], []),
        ([task(7), task(2, subtasks=[task(1, 7)])], [("unknown-dependency", "2.1")]),
        ([task(1), task("1")], [("duplicate-step", 1)]),
        ([task(1, 9)], [("unknown-dependency", 1)]),
        ([task(1, subtasks=[task(1, "1.7")])], [("unknown-dependency", "1.1")]),
        ([task(1, 2), task(2, "1")], [("dependency-cycle", 1)]),
        ([task(1, subtasks=[task(1, 2), task(2, 1)])], [("dependency-cycle", "1.1")]),
        (
            [task(1, subtasks=[task(1, "2.1")]), task(2, subtasks=[task(1, "1.1")])],
            [("dependency-cycle", "1.1")],
        ),
    ],
)
def test_task_master_files_with_and_without_tags(tasks, expected):
    assert rules({"tasks": tasks}) == expected
    assert (
        rules({"master": {"tasks": tasks, "metadata": {}}, "b": {"tasks": [task(1)]}}) == expected
    )


def test_a_dotted_id_written_as_a_number_keeps_its_last_zero():
    text = json.dumps({"tasks": [task(1, subtasks=[task(10)]), task(2, 1.1)]})
    assert rules(text.replace("1.1", "1.10")) == []


def nodes(*arguments):
    return {"task_nodes": [{"task": "t", "arguments": [each]} for each in arguments]}


def test_calls_are_found_in_a_saved_answer():
    assert rules({"id": "7", "result": nodes("a", "<node-5>")}) == [("unknown-dependency", 1)]


def calls(*arguments):
    made = [
        {"name": "t", "arguments": {"a": a}, "label": f"var{n}"} for n, a in enumerate(arguments, 1)
    ]
    return [*made, {"name": "var_result", "arguments": {"answer": "$var1$"}}]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (nodes("a.jpg", "<node-0>", {"value": "<node-0> and <node-1>"}), []),
        (nodes("a.jpg", "<node-2>"), [("unknown-dependency", 1)]),
        (nodes("<node-1>", "a.jpg"), [("forward-dependency", 0)]),
        (calls("from $5 to $9", "$var1.id$", "$var2[0].a.b$"), []),
        ({"input": "q", "output": calls("a", "$var7.id$")}, [("unknown-dependency", "var2")]),
        (calls("$var1.id$"), [("forward-dependency", "var1")]),
    ],
)
def test_dependencies_hidden_in_arguments(given, expected):
    assert rules(given, tools=["t"]) == expected


@pytest.mark.parametrize(
    ("tools", "links", "expected"),
    [
        ("ab", ["ab"], []),
        ("ab", ["ba"], []),
        ("aba", ["ab", "ba"], []),
        ("ab", ["ab", "ba"], [("dependency-cycle", 0)]),
        ("ab", ["aa"], [("dependency-cycle", 0)]),
        ("ab", ["zb"], [("unknown-dependency", 1)]),
    ],
)
def test_taskbench_links_are_edges(tools, links, expected):
    made = [{"task": name, "arguments": []} for name in tools]
    linked = [{"source": source, "target": target} for source, target in links]
    assert rules({"task_nodes": made, "task_links": linked}) == expected


def test_every_mistake_of_shape_is_named_at_once_and_on_its_line():
    keys = '\n"dependsOn": [],\n"success": {"sql": "",\n"equalz": 1}'
    text = f'{{"headline": 1,\n"steps": [{STEP},{keys}}}]}}'
    with pytest.raises(CannotCheck) as caught:
        check_plan(text)
    lines = sorted(str(caught.value).splitlines())
    assert [line.split("'")[1] for line in lines] == ["headline", "dependsOn", "equalz"]
    assert [line.split(":")[1] for line in lines] == ["1", "3", "5"]


def test_another_format_says_which_rules_it_answered():
    report = check_plan({"tasks": [task(1)]})
    passed = [each.rule for each in report.rules if each.result == "pass"]
    assert passed == ["duplicate-step", "unknown-dependency", "dependency-cycle"]
    assert ", ".join(passed) in report.summary
    assert {each.result for each in report.rules} == {"pass", "unsupported"}


def test_an_agent_gets_feedback_and_an_executor_gets_footprints():
    parsed = parse_plan(plan("create table t (a int)", "insert into t values (1)"))
    assert "Repair: add 1 to the depends_on of step 2" in feedback(check_plan(parsed, world()))
    verdicts = {n: each.rerun.verdict for n, each in footprints(parsed, world()).items()}
    assert verdicts == {1: "error", 2: "changes-again"}


def test_checking_leaves_the_world_as_it_was():
    check_plan(plan("drop table shop.orders cascade", "alter table shop.feed drop id"), world())
    assert not world().footprint("select feed.id from shop.feed, shop.big").missing


def test_a_mysqldump_file_is_read():
    dump = """/*!40101 SET @OLD=@@CHARACTER_SET_CLIENT */;
        DROP TABLE IF EXISTS `t`;
        CREATE TABLE `t` (`id` int NOT NULL, PRIMARY KEY (`id`), KEY `k` (`id`)) ENGINE=InnoDB;
DELIMITER ;;
        /*!50003 CREATE*/ /*!50017 DEFINER=`a`@`b`*/ /*!50003 TRIGGER `g` BEFORE INSERT ON `t`
        FOR EACH ROW BEGIN IF 1 THEN SET NEW.id = 1; END IF; END */;;
DELIMITER ;
        /*!50001 CREATE ALGORITHM=UNDEFINED */ /*!50013 DEFINER=`a`@`b` SQL SECURITY DEFINER */
        /*!50001 VIEW `v` AS select `t`.`id` AS `id` from `t` */;"""
    footprint = World.from_schema(dump, "mysql").footprint("select id from v")
    assert {str(access.name) for access in footprint.accesses} == {"t", "v"}


@pytest.mark.parametrize(
    "ddl", ["\ncreate table t (a int", "\ncreate tabel t (a int)", '\n{"t": 1}']
)
def test_a_schema_that_cannot_be_read_is_never_taken_for_an_empty_one(ddl):
    with pytest.raises(CannotCheck, match="schema:2: cannot read this as postgres"):
        World.from_schema(ddl)
