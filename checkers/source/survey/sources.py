"""Guesses which folders hold a project's own code, and which files in them are tests."""

import re
from contextlib import suppress
from pathlib import Path

from ..reading.files import source_files

_TESTS = {
    "tests/": r"(^|/)tests/",
    "test/": r"(^|/)test/",
    "test_*.py": r"(^|/)test_[^/]*$",
    "*_test.py": r"_test\.py$",
    "tests.py": r"(^|/)tests\.py$",
    "conftest.py": r"(^|/)conftest\.py$",
}
_TOOLING = re.compile(r"(setup|noxfile|tasks|manage)\.py$|(docs?|examples?|benchmarks?)/")
_BUILT = "build/lib/"  # where setuptools leaves a copy of each package


def source_and_exclude(root: Path) -> tuple[list[str], list[str]]:
    files = {file.path: Path(file.location) for file in source_files(root, ["."], [])}
    paths = [path for path in files if not path.startswith(_BUILT)]
    source = _source(paths)
    inside = [path for path in paths if "." in source or path.startswith(tuple(source))]
    exclude = [_BUILT] if "." in source and len(paths) < len(files) else []
    for pattern, matches in _TESTS.items():
        matched = set(filter(re.compile(matches).search, inside))
        if any(_is_test(files[path]) for path in matched):
            exclude, inside = [*exclude, pattern], [path for path in inside if path not in matched]
    return source, exclude


def _is_test(path: Path) -> bool:
    with suppress(OSError):
        return bool(re.search(rb"def test|pytest|unittest|django\.test", path.read_bytes()))
    return False


def _source(paths: list[str]) -> list[str]:
    tests = re.compile("|".join(_TESTS.values()))
    code = [path for path in paths if not tests.search(path) and not _TOOLING.match(path)]
    tops = {found[0] if (found := re.match(r"(?:[^/]+/)*?src(?=/)", p)) else "." for p in code}
    return sorted(tops) or ["."]
