import pytest
from click.testing import CliRunner

from plangate.cli.main import main


@pytest.fixture
def plangate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".git").mkdir()
    return lambda *arguments: CliRunner().invoke(main, arguments, catch_exceptions=False)
