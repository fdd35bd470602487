"""The pre-push hook, under a real `git push`."""

import json
import sys

import pytest
import yaml
from programs import PLANGATE, ROOT, plangate, require, run
from shop import CONFIG, WRITER, commit, git, shop, write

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


def test_a_configuration_that_is_lost_or_moved_blocks_until_the_hook_follows(repository):
    install(shop(repository / "backend"))
    commit(repository)
    assert push(repository)[0]
    git(repository, "mv", "backend", "server")
    commit(repository)
    went, output = push(repository, "main:renamed")
    assert (went, "no [tool.plangate]" in output) == (False, True)
    install(repository / "server")
    assert push(repository)[0]
    commit(repository, {"server/pyproject.toml": ""})
    assert not push(repository)[0]


def test_a_second_project_leaves_the_first_guarded(repository):
    install(shop(repository / "a"))
    commit(repository)
    git(repository, "branch", "before-b")
    install(shop(repository / "b"))
    commit(repository)
    assert push(repository, "main", "before-b")[0]
    commit(repository / "a", ROGUE)
    assert not push(repository)[0]


def test_refs_that_hold_no_source_go_through(repository):
    install(repository)
    commit(repository)
    blob = git(repository, "hash-object", "-w", "pyproject.toml").stdout.strip()
    git(repository, "tag", "key", blob)
    git(repository, "switch", "--orphan", "pages")
    commit(repository, {"index.html": "", "downloads/example.py": ""})
    git(repository, "switch", "main")
    assert push(repository, "key", "pages")[0]


def test_a_push_that_switches_a_rule_off_says_so(repository):
    commit(repository, {"pyproject.toml": CONFIG})
    install(repository)
    assert "weakened-gate" not in push(repository)[1]
    commit(repository, ROGUE | {"pyproject.toml": CONFIG.partition("writers")[0]})
    assert "switches sole-writer off" in push(repository, "main:new")[1]


def test_a_submodule_is_judged_at_its_pushed_commit(repository, tmp_path):
    library = write(tmp_path / "library", {"finish.py": WRITER})
    git(library, "init")
    commit(library)
    install(repository)
    git(repository, "-c", "protocol.file.allow=always", "submodule", "add", library, "shop/extra")
    commit(repository)
    went, output = push(repository)
    assert (went, "shop/extra/finish.py:5" in output) == (False, True)


def test_a_schema_in_git_lfs_is_read(repository):
    require("git-lfs")
    git(repository, "lfs", "install", "--local", "--skip-repo")
    git(repository, "lfs", "track", "schema.sql")
    step = {"n": 1, "tool": "run_sql", "effect": "read", "args": {"q": "select a from t"}}
    check = '[tool.plangate.check]\nplans = ["plan.json"]\nschema = "schema.sql"\n'
    files = {"schema.sql": "create table t (a int);", "plan.json": json.dumps({"steps": [step]})}
    commit(repository, files | {"pyproject.toml": check})
    install(repository)
    assert push(repository)[0]


def test_a_hook_that_repositories_share_guards_only_those_that_asked(repository, tmp_path):
    other = shop(tmp_path / "other")
    git(other, "init", "--initial-branch=other")
    git(other, "remote", "add", "origin", tmp_path / "remote")
    for each in (repository, other):
        git(each, "config", "core.hooksPath", tmp_path / "hooks")
    install(repository)
    for each in (repository, other):
        commit(each, ROGUE)
    assert (push(repository)[0], push(other, "other")[0]) == (False, True)


def test_the_hook_outlives_a_new_install_of_pre_commit(repository):
    commit(repository, {".pre-commit-config.yaml": "repos: []\n"})
    pre_commit = (sys.executable, "-m", "pre_commit", "install", "-t", "pre-push")
    run(*pre_commit, cwd=repository)
    install(repository)
    run(*pre_commit, cwd=repository)
    commit(repository, ROGUE)
    went, output = push(repository)
    assert (went, "sole-writer" in output) == (False, True)


def test_under_husky_the_block_goes_in_the_file_that_is_kept(repository):
    calls = '#!/bin/sh\nexec sh -e .husky/pre-push "$@"\n'
    write(repository, {".husky/_/h": "", ".husky/_/pre-push": calls, ".husky/pre-push": "true\n"})
    (repository / ".husky/_/pre-push").chmod(0o755)
    git(repository, "config", "core.hooksPath", ".husky/_")
    install(repository)
    commit(repository, ROGUE)
    assert (repository / ".husky/_/pre-push").read_text() == calls
    assert PLANGATE not in (repository / ".husky/pre-push").read_text()
    assert "sole-writer" in push(repository)[1]


def test_an_engine_imports_the_pushed_code_and_inherits_no_repository(repository, tmp_path):
    adapter = "import os, lib\nraise SystemExit(f'{lib.SAYS} {os.environ.get(\"GIT_DIR\")}')\n"
    config = '[tool.plangate]\npre-push = ["conform"]\nconform.engine = "adapter:Adapter"\n'
    files = {"adapter.py": adapter, "src/lib.py": "SAYS = 'pushed'", "pyproject.toml": config}
    commit(repository, files)
    install(repository)
    git(repository, "worktree", "add", "-b", "side", tmp_path / "side")
    write(tmp_path / "side", {"src/lib.py": "SAYS = 'edited'"})
    assert "pushed None" in push(tmp_path / "side", "side")[1]
