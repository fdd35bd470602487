"""The pre-push hook, under a real `git push`."""

import sys

import pytest
import yaml
from programs import PLANGATE, ROOT, plangate, run
from shop import WRITER, commit, git, shop, write

ROGUE = {"shop/admin.py": WRITER}


@pytest.fixture
def repository(tmp_path):
    git(tmp_path, "init", "--bare", "remote")
    folder = shop(tmp_path / "it's mine", config="")
    git(folder, "init", "--initial-branch=main")
    git(folder, "remote", "add", "origin", tmp_path / "remote")
    commit(folder)
    return folder


def push(folder, *refs):
    done = git(folder, "push", "origin", *(refs or ["main"]))
    return done.returncode == 0, done.stdout + done.stderr


def install(folder):
    assert plangate("init", "--hook", cwd=folder).returncode == 0


def test_init_configures_and_the_hook_blocks_a_new_writer(repository):
    install(repository)
    assert push(repository)[0]
    commit(repository, ROGUE)
    went, output = push(repository)
    assert (went, "shop/admin.py:5" in output) == (False, True)


def test_the_commit_is_judged_and_not_the_working_tree(repository):
    install(repository)
    commit(repository)
    write(repository, ROGUE)
    assert push(repository)[0]
    commit(repository, {".gitattributes": "shop/admin.py export-ignore\n"})
    (repository / "shop/admin.py").unlink()
    status = git(repository, "status", "--short").stdout
    assert not push(repository)[0]
    assert git(repository, "status", "--short").stdout == status


def test_every_pushed_ref_is_judged_and_a_deletion_is_not(repository):
    install(repository)
    commit(repository)
    assert push(repository, "main:old")[0]
    git(repository, "switch", "-c", "side")
    commit(repository, ROGUE)
    git(repository, "tag", "-am", "one", "v1")
    git(repository, "switch", "main")
    assert [push(repository, *refs)[0] for refs in (["main", "side"], ["v1"], [":old"])] == [
        False,
        False,
        True,
    ]


@pytest.mark.parametrize(
    "script",
    [
        '#!/bin/sh\ncat > "seen-by-$(basename "$0" | cut -c1-8)"\nexit 1\n',
        f"#!{sys.executable}\nopen('seen-by-pre-push', 'w').write(input())\nraise SystemExit(1)\n",
    ],
    ids=["shell", "python"],
)
def test_an_existing_hook_under_hooks_path_still_runs_and_can_refuse(script, repository):
    git(repository, "config", "core.hooksPath", "my hooks")
    write(repository, {"my hooks/pre-push": script})
    (repository / "my hooks/pre-push").chmod(0o755)
    install(repository)
    install(repository / "shop")
    went, output = push(repository)
    assert (went, output.count("passed: refs/heads/main")) == (False, 1)
    assert (repository / "seen-by-pre-push").read_text().startswith("refs/heads/main ")


def test_a_project_in_a_subfolder_is_found(repository):
    project = shop(repository / "services" / "planner")
    install(project)
    commit(project, ROGUE)
    went, output = push(repository)
    assert (went, "services/planner/shop/admin.py:5" in output) == (False, True)


def test_the_pre_commit_hook_blocks_a_push(repository):
    assert plangate("init", cwd=repository).returncode == 0
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    # From this environment: the wheel's own test covers installing.
    hook |= {"language": "system", "entry": hook["entry"].replace("plangate", PLANGATE)}
    config = {"repos": [{"repo": "local", "hooks": [hook]}]}
    commit(repository, {".pre-commit-config.yaml": yaml.dump(config)})
    run(sys.executable, "-m", "pre_commit", "install", "-t", "pre-push", cwd=repository)
    assert push(repository)[0]
    commit(repository, ROGUE)
    assert not push(repository)[0]


def test_the_starting_adapter_overwrites_nothing(tmp_path):
    write(tmp_path, {"adapter.py": "mine"})
    assert plangate("init", "--adapter", cwd=tmp_path).returncode == 2
    assert (tmp_path / "adapter.py").read_text() == "mine"
