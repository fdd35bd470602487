import pytest

from plangate.cli.config import load_config
from plangate.spec.errors import CannotCheck


def write(folder, text):
    (folder / "pyproject.toml").write_text(text, encoding="utf-8")


def test_the_nearest_configuration_is_found_from_a_subfolder(tmp_path):
    write(tmp_path, "\ufeff[tool.plangate.conform]\r\nseed = 7\r\n")
    (tmp_path / "sub").mkdir()
    write(tmp_path / "sub", "[tool.other]\n")
    config = load_config(start=tmp_path / "sub")
    assert (config.options.conform.seed, config.root) == (7, tmp_path)


def test_the_search_stops_at_the_repository_root(tmp_path):
    write(tmp_path, "[tool.plangate.conform]\nseed = 7\n")
    (tmp_path / "repo/.git").mkdir(parents=True)
    assert load_config(start=tmp_path / "repo").path is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[tool.plangate.conform]\nstep = 1", "unknown key 'step'; did you mean 'steps'"),
        ("[tool.plangate.conform.waive]\nno-exits = 'x'", "did you mean 'no-exit'"),
        ("[tool.plangate.conform.waive]\nno-exit = ' '", "conform.waive.no-exit: String should"),
        ("[tool.plangate\n", "not valid TOML.*line 1"),
        ("tool = 1", r"no \[tool.plangate\] table"),
    ],
)
def test_a_bad_configuration_names_its_fault(tmp_path, text, message):
    write(tmp_path, text)
    with pytest.raises(CannotCheck, match=message):
        load_config(tmp_path / "pyproject.toml")


def test_all_that_is_wrong_is_named_at_once(tmp_path):
    text = "[tool.plangate]\nsorce = 1\nexclud = 1\n[tool.plangate.conform]\nsted = 1\nsteps = 0\n"
    (tmp_path / "pyproject.toml").write_text(text)
    with pytest.raises(CannotCheck, match=r"(?s)'sorce'.*'exclud'.*'sted'.*conform\.steps"):
        load_config(start=tmp_path)
