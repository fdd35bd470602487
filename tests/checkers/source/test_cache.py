"""The cache never changes a result."""

import os
import pickle
import subprocess
import sys

import pytest
from lint_projects import lint, over_base, rules, write

from plangate.checkers.source.reading import lower

ADMIN = "from app.names import END\ndef run(plan):\n    plan.status = END\n"
NAMES = "from app.enums import PlanStatus\nEND = PlanStatus.{}\n"


@pytest.fixture
def root(tmp_path):
    files = {"src/app/admin.py": ADMIN, "src/app/names.py": NAMES.format("COMPLETED")}
    assert rules(lint(over_base(tmp_path, files), use_cache=True)) == {"sole-writer"}
    return tmp_path


@pytest.fixture
def parsed(monkeypatch):
    texts, summarise = [], lower.summarise
    monkeypatch.setattr(lower, "summarise", lambda text: texts.append(text) or summarise(text))
    return texts


def entries(root):
    return sorted((root / ".plangate/cache").glob("[!.]*"))


def test_a_warm_run_parses_nothing(root, parsed):
    warm = lint(root, use_cache=True)
    assert parsed == []
    assert warm == lint(root)


def test_an_edit_to_an_imported_module_is_seen_though_its_size_and_time_stay(root):
    path = root / "src/app/names.py"
    before = path.stat()
    path.write_text(NAMES.format("EXECUTING"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert lint(root, use_cache=True).findings == []


def test_an_edit_to_the_configuration_is_seen(root):
    config = (root / "pyproject.toml").read_text().replace('"app.evaluate"', '"app"')
    assert lint(write(root, {"pyproject.toml": config}), use_cache=True).findings == []


def test_another_python_parses_again(root, parsed, monkeypatch):
    monkeypatch.setattr(sys, "version", "99")
    lint(root, use_cache=True)
    assert ADMIN in parsed


class _Trap:
    def __reduce__(self):
        return pytest.fail, ("the cache was unpickled",)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data.replace(b"COMPLETED", b"EXECUTING"),
        lambda data: pickle.dumps(_Trap()),
    ],
)
def test_a_corrupt_entry_is_replaced(root, spoil):
    sound = [entry.read_bytes() for entry in entries(root)]
    for entry in entries(root):
        entry.write_bytes(spoil(entry.read_bytes()))
    assert lint(root, use_cache=True) == lint(root)
    assert [entry.read_bytes() for entry in entries(root)] == sound


def test_entries_that_cannot_be_written_are_done_without(root):
    for entry in entries(root):
        entry.unlink()
        (entry / "in the way").mkdir(parents=True)
    assert lint(root, use_cache=True) == lint(root)
    assert all(entry.is_dir() for entry in entries(root))


def test_a_folder_that_cannot_be_made_is_done_without(tmp_path):
    over_base(tmp_path, {".plangate": "a file"})
    assert lint(tmp_path, use_cache=True) == lint(tmp_path)


def test_runs_can_share_a_cache(root):
    for entry in entries(root):
        entry.unlink()
    command = [sys.executable, "-c", "from plangate.cli.main import main; main()", "lint"]
    runs = [subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE) for _ in range(2)]
    first, second = (run.communicate()[0] for run in runs)
    assert first == second
    assert b"error[sole-writer]" in first
    assert lint(root, use_cache=True) == lint(root)


def test_no_cache_leaves_nothing(tmp_path):
    lint(over_base(tmp_path, {}))
    assert not (tmp_path / ".plangate").exists()
