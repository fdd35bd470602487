"""Python runs this as it starts, since `watch` puts this folder on PYTHONPATH.

The package is loaded under a name of its own, and without its __init__: the interpreter may have
another plangate, or none.
"""

import os
import sys
from importlib.machinery import PathFinder, SourceFileLoader
from types import CodeType, ModuleType

_HERE = os.path.dirname(os.path.abspath(__file__))
_FOLDER = os.environ.get("PLANGATE_WATCH_FOLDER", "")
_NAME = f"_{os.path.basename(_FOLDER)}"


def _unnamed(code: CodeType) -> CodeType:
    """Under a name that coverage tools take for no file, so that their totals stay the same."""
    inner = [_unnamed(each) if isinstance(each, CodeType) else each for each in code.co_consts]
    name = f"<plangate {os.path.basename(code.co_filename)}>"
    return code.replace(co_filename=name, co_consts=tuple(inner))


class _Loader(SourceFileLoader):
    def get_code(self, fullname: str) -> "CodeType | None":
        code = super().get_code(fullname)
        return code and _unnamed(code)


class _Finder:
    def find_spec(
        self, name: str, path: "list[str] | None" = None, target: object = None
    ) -> object:
        spec = PathFinder.find_spec(name, path) if name.startswith(f"{_NAME}.") else None
        if spec is not None:
            spec.loader = _Loader(name, spec.origin or "")
        return spec


def _run_the_one_that_this_hides() -> None:
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != _HERE]
    ours = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ModuleNotFoundError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, ours)


if os.path.isdir(_FOLDER):
    for _function in (_unnamed, _Loader.get_code, _Finder.find_spec):
        _function.__code__ = _unnamed(_function.__code__)
    sys.modules[_NAME] = ModuleType(_NAME)
    sys.modules[_NAME].__path__ = [os.path.normpath(f"{_HERE}/../../..")]
    sys.meta_path.insert(0, _Finder())  # type: ignore[arg-type]
    __import__(f"{_NAME}.watch.recorder.start", fromlist=["start"]).start(_HERE, _FOLDER)
if __name__ == "sitecustomize":
    _run_the_one_that_this_hides()
