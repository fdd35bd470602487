import pytest


@pytest.fixture(params=["sqlite", "postgres"])
def db(request, tmp_path):
    """An empty database of each kind."""
    is_file = request.param == "sqlite"
    return str(tmp_path / "app.db") if is_file else request.getfixturevalue("postgres_url")


@pytest.fixture
def sqlite_file(tmp_path):
    return str(tmp_path / "app.db")


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PLANGATE_DB", raising=False)
