"""Which files are read, and what happens to those that are hard to read."""

import ast
import codecs
import shutil
import subprocess
from pathlib import Path

import pytest
from lint_projects import found, lint, marked, over_base, rules, write

from plangate.checkers.source.reading import limits, lower, project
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


def git(root, *arguments):
    subprocess.run(["git", *arguments], cwd=root, check=True, capture_output=True)


def paths(root):
    return [finding.path for finding in lint(root).findings]


def configure(root, old, new):
    config = (root / "pyproject.toml").read_text()
    return write(root, {"pyproject.toml": config.replace(old, new)})


def test_environments_and_untracked_ignored_files_are_skipped(tmp_path):
    skipped = ["env/x", ".tox/x", "lib/site-packages/x", "out/x", ".notes/x", "app/old/x", "t/x"]
    checked = [".ci/x", "app/build/x", "app/new"]
    over_base(tmp_path, {f"src/{name}.py": GUILTY for name in skipped + checked})
    git(tmp_path, "init")
    git(tmp_path, "add", "src/.ci", "src/app/build")
    ignores = {".gitignore": "/src/out/\nbuild/\n", "src/app/.gitignore": "old\n"}
    write(tmp_path, {"src/env/pyvenv.cfg": "", **ignores})
    configure(tmp_path, "source =", 'exclude = ["src/t"]\nsource =')
    (tmp_path / "src/app/loop").symlink_to(tmp_path / "src")
    assert paths(tmp_path) == [f"src/{name}.py" for name in checked]


def test_nothing_is_ignored_in_an_export_whatever_repository_the_hook_is_in(tmp_path, monkeypatch):
    export = over_base(tmp_path / "export", {"src/app/build/x.py": GUILTY, ".gitignore": "build/"})
    write(export, {"src/.deps/x.py": GUILTY, "src/.deps/x-1.dist-info/RECORD": ""})
    (export / ".git").mkdir()
    git(write(tmp_path / "pushing", {"x": ""}), "init")
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "pushing/.git"))
    assert paths(export) == ["src/app/build/x.py"]


def test_the_default_source_has_the_scripts_beside_src_but_not_the_tests(tmp_path):
    script = f"#!/usr/bin/env python3\n{GUILTY}"
    files = {"scripts/fill.py": GUILTY, "bin/fill": script, "NOTES": GUILTY, "tests/x.py": GUILTY}
    configure(over_base(tmp_path, files), 'source = ["src"]', "")
    assert paths(tmp_path) == ["bin/fill", "scripts/fill.py"]


@pytest.mark.parametrize("source", ['["."]', '["new", "old"]'])
def test_of_two_packages_with_one_name_each_imports_itself(tmp_path, source):
    over_base(tmp_path, {"src/app/admin.py": GUILTY})
    shutil.copytree(tmp_path / "src", tmp_path / "old")
    (tmp_path / "src").rename(tmp_path / "new")
    messages = [each.message for each in lint(configure(tmp_path, '["src"]', source)).findings]
    assert messages
    assert all("is ambiguous, as new/app/" in each for each in messages)
    assert paths(configure(tmp_path, '"app.', '"new.app.')) == ["new/app/admin.py"]


def test_a_thread_that_cannot_start_is_told_in_a_sentence(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "_STACK_BYTES", 1 << 60)
    with pytest.raises(CannotCheck, match="ulimit -v"):
        lint(over_base(tmp_path, {}))


NEWER = """\
from app.enums import PlanStatus
from app.store import db
type End[
    T
] = PlanStatus
class Box[T = int]:
    def run[
        U,
    ](self, plan, row):
        print(f"{row["é"]!r:>{row["width"]}} {{" f'{"\\n".join(  # a comment
            row
        )}', t"{f"{f"{row}"}"}\\"")
        try:
            db.execute(f"UPDATE plans SET status = 'completed' WHERE id = {row["id"]}")  #!
        except KeyError, TypeError:
            plan.status = PlanStatus.COMPLETED  #! sole-writer, fallback-done
"""


def test_the_syntax_of_newer_pythons_is_read_and_keeps_its_lines(tmp_path):
    files = {"src/app/admin.py": NEWER}
    assert found(lint(over_base(tmp_path, files))) == marked(files)


def test_a_column_counts_characters(tmp_path):
    code = f"{IMPORT}def run(plan):\n    é = 'é'; plan.status = PlanStatus.COMPLETED\n"
    wide, plain = (
        lint(over_base(tmp_path, {"src/app/admin.py": each})).findings[0].column
        for each in (code, code.replace("é", "e"))
    )
    assert wide == plain


@pytest.mark.parametrize("source", ['["."]', '["src/app"]', '[".", "src"]', '"src/"'])
def test_modules_keep_their_names_whichever_folder_is_the_source(tmp_path, source):
    over_base(tmp_path, {"src/app/admin.py": GUILTY})
    report = lint(configure(tmp_path, '["src"]', source))
    assert found(report) == [("src/app/admin.py", 3, "sole-writer")]


@pytest.mark.parametrize(
    ("source", "why"), [("gone", "does not exist"), ("empty", "no Python file")]
)
def test_no_source_is_no_pass(tmp_path, source, why):
    over_base(tmp_path, {"empty/notes.txt": ""})
    with pytest.raises(CannotCheck, match=why):
        lint(configure(tmp_path, '"src"', f'"{source}"'))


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
    bounds = [module.line_at(offset) for offset in module.statements]
    simple = [
        n for n in ast.walk(ast.parse(text)) if isinstance(n, ast.Assign | ast.Expr | ast.Return)
    ]
    assert len(simple) > 100
    assert {(n.lineno, n.end_lineno) for n in simple} <= set(
        zip(bounds[::2], bounds[1::2], strict=True)
    )
