import importlib
import importlib.util
import sys
import uuid
from importlib.machinery import SourceFileLoader

import pytest

from plangate.core.import_hooks import when_imported


@pytest.fixture
def name(tmp_path, monkeypatch):
    name = f"driver_{uuid.uuid4().hex}"
    (tmp_path / f"{name}.py").write_text("calls = []\n")
    monkeypatch.syspath_prepend(tmp_path)
    return name


def test_a_module_is_patched_when_it_is_imported_and_not_when_it_is_looked_for(name):
    when_imported(name, lambda module: module.calls.append("first"))
    when_imported(name, lambda module: module.calls.append("second"))
    assert importlib.util.find_spec(name) and name not in sys.modules
    module = importlib.import_module(name)
    assert module.calls == ["first", "second"]
    assert type(module.__loader__) is type(module.__spec__.loader) is SourceFileLoader


def test_a_module_that_is_imported_already_is_patched_at_once(name):
    module = importlib.import_module(name)
    when_imported(name, lambda module: module.calls.append("patched"))
    assert module.calls == ["patched"]


def test_a_missing_module_stays_missing():
    when_imported("no_such_driver", pytest.fail)
    with pytest.raises(ModuleNotFoundError):
        importlib.import_module("no_such_driver")
