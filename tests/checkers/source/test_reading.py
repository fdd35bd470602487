"""Which files are read, and what happens to those that are hard to read."""

import ast
import codecs
from pathlib import Path

import pytest
from lint_projects import found, lint, over_base, rules, write

from plangate.checkers.source.reading import lower, project
from plangate.checkers.source.reading.tree import Module
from plangate.spec.errors import CannotCheck

IMPORT = "from app.enums import PlanStatus\n"
WRITE = "def run(plan):\n    plan.status = PlanStatus.COMPLETED\n"
GUILTY = IMPORT + WRITE


@pytest.mark.parametrize(
    "data",
    [
        codecs.BOM_UTF8 + f"# é\n{GUILTY}".replace("\n", "\r\n").encode(),
        f"# é\n{GUILTY}".replace("\n", "\r").encode(),
        f"# coding: latin-1\n{GUILTY}# é".encode("latin-1"),
        f"# \f\u2028\n{GUILTY}".replace("    ", "\t").rstrip().encode(),
        f"x = '\\d\\ud800'\n{GUILTY}".encode(),
    ],
)
def test_a_file_is_read_however_it_was_saved(tmp_path, data):
    report = lint(over_base(tmp_path, {"src/app/admin.py": data}), use_cache=True)
    assert found(report) == [("src/app/admin.py", 4, "sole-writer")]


@pytest.mark.parametrize(
    "code",
    [
        "def f(x):\n    if x: pass\n"
        + "    elif x: s = PlanStatus.COMPLETED\n" * 500
        + "    f(s)\n",
        "x = " + " + ".join(["PlanStatus.COMPLETED", *"a" * 500]) + "\n",
        "x = y" + ".filter(status=PlanStatus.COMPLETED)" * 500 + "\n",
        "x = " + "[" * 150 + "PlanStatus.COMPLETED" + "]" * 150 + "\n",
        "x = [" + "1 + 1, " * 5000 + "]\n",
    ],
    ids=["elifs", "terms", "calls", "brackets", "items"],
)
def test_deep_code_is_checked(tmp_path, code):
    over_base(tmp_path, {"src/app/admin.py": IMPORT + code + WRITE})
    for _ in ("cold", "warm"):
        assert [f.rule for f in lint(tmp_path, use_cache=True).findings] == ["sole-writer"]


@pytest.mark.parametrize(
    ("code", "why"),
    [
        ("x = " + " + ".join("1" * 20_000), "limit of 3,000"),
        ("x = (" + " +\n".join("1" * 20_000) + ")", "limit of 3,000"),
        ("x = " + "-" * 20_000 + "1", "limit of 3,000"),
        ("x = " + "lambda a, b: " * 20_000 + "1", "limit of 3,000"),
        ("x = " + "(" * 5_000 + ")" * 5_000, "brackets nest deeper"),
        ("x = f'{" + "(" * 5_000 + ")" * 5_000 + "}'", "brackets nest deeper"),
        ("if x: pass\n" + "elif x: pass\n" * 20_000, "limit of 3,000"),
        ("".join(" " * n + "if x:\n" for n in range(1_100)), "indented by more"),
        ("#" * 5_000_001, "larger than the limit"),
        ("x = 'a' b'b'", "syntax error"),
        ("x = '\\N{no such}'", "syntax error"),
        ("x = '\udce9'", "not UTF-8"),
    ],
    ids=lambda value: value[:20].encode("ascii", "replace").decode(),
)
def test_a_file_that_cannot_be_parsed_is_unreadable_and_the_rest_is_checked(tmp_path, code, why):
    data = f"{GUILTY}{code}\n".encode(errors="surrogateescape")
    report = lint(over_base(tmp_path, {"src/app/a.py": data, "src/app/b.py": GUILTY}))
    unreadable, other = report.findings
    assert (unreadable.rule, unreadable.path) == ("unreadable", "src/app/a.py")
    assert why in unreadable.message
    assert (other.rule, other.path) == ("sole-writer", "src/app/b.py")


def test_a_broken_file_matters_only_if_a_name_leads_into_it(tmp_path):
    over_base(tmp_path, {"src/app/old.py": "print 'python 2'\n"})
    assert lint(tmp_path).findings == []
    code = f"{IMPORT}from app.old import show\nshow(PlanStatus.COMPLETED)\n"
    assert "unreadable" in rules(lint(write(tmp_path, {"src/app/admin.py": code})))


def test_environments_and_ignored_files_are_skipped(tmp_path):
    skipped = ["env/x", ".tox/x", "lib/site-packages/x", "out/x", "app/x_pb2", "app/old/x", "t/x"]
    checked = ["app/build/x", "app/kept_pb2"]
    over_base(tmp_path, {f"src/{name}.py": GUILTY for name in skipped + checked})
    config = (tmp_path / "pyproject.toml").read_text()
    write(
        tmp_path,
        {
            "src/env/pyvenv.cfg": "",
            ".gitignore": "\ufeff/src/out/\r\n*_pb2.py\r\n",
            "src/app/.gitignore": "old\n!kept_pb2.py\n",
            "pyproject.toml": config.replace("source =", 'exclude = ["src/t"]\nsource ='),
        },
    )
    (tmp_path / "src/app/loop").symlink_to(tmp_path / "src")
    assert [f.path for f in lint(tmp_path).findings] == [f"src/{name}.py" for name in checked]


@pytest.mark.parametrize("source", ['["."]', '["src/app"]', '[".", "src"]', '"src/"'])
def test_modules_keep_their_names_whichever_folder_is_the_source(tmp_path, source):
    over_base(tmp_path, {"src/app/admin.py": GUILTY})
    config = (tmp_path / "pyproject.toml").read_text().replace('["src"]', source)
    report = lint(write(tmp_path, {"pyproject.toml": config}))
    assert found(report) == [("src/app/admin.py", 3, "sole-writer")]


@pytest.mark.parametrize(
    ("source", "why"), [("gone", "does not exist"), ("empty", "no Python file")]
)
def test_no_source_is_no_pass(tmp_path, source, why):
    over_base(tmp_path, {"empty/notes.txt": ""})
    config = (tmp_path / "pyproject.toml").read_text().replace('"src"', f'"{source}"')
    with pytest.raises(CannotCheck, match=why):
        lint(write(tmp_path, {"pyproject.toml": config}))


def test_the_code_is_never_run(tmp_path):
    trap = f"open({str(tmp_path / 'ran')!r}, 'w')\n"
    over_base(tmp_path, {"src/app/__init__.py": trap})
    for name in ("enums", "plan_transitions"):
        path = tmp_path / f"src/app/{name}.py"
        path.write_text(path.read_text() + trap)
    assert lint(tmp_path).exit_code == 0
    assert not (tmp_path / "ran").exists()


def test_the_index_of_words_finds_what_scanning_finds(tmp_path, monkeypatch):
    over_base(tmp_path, {"src/app/admin.py": GUILTY})
    scanned = lint(tmp_path)
    monkeypatch.setattr(project, "_SCANS_BEFORE_INDEXING", 0)
    assert lint(tmp_path) == scanned


def test_statements_have_the_lines_that_python_gives_them():
    text = Path(ast.__file__).read_text(encoding="utf-8")[:30_000].rpartition("\n\n\n")[0]
    module = Module("m", "m.py", text, lower.summarise(text))
    bounds = [module.line_at(offset) for offset in module.summary.statements]
    simple = [
        n for n in ast.walk(ast.parse(text)) if isinstance(n, ast.Assign | ast.Expr | ast.Return)
    ]
    assert len(simple) > 100
    assert {(n.lineno, n.end_lineno) for n in simple} <= set(
        zip(bounds[::2], bounds[1::2], strict=True)
    )
