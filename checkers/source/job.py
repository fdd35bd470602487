"""What a run is given, and the project that it opens."""

from dataclasses import dataclass
from pathlib import Path

from ...core.options.lint import LintOptions
from ...spec.errors import CannotCheck
from .names.references import References
from .names.resolver import Resolver
from .reading.cache import Cache
from .reading.files import source_files
from .reading.project import Project

_TESTS_BESIDE_SRC = ("/tests/", "/test/", "/test_*.py", "/conftest.py")


@dataclass(frozen=True, slots=True)
class LintJob:
    options: LintOptions
    root: Path
    path: Path | None = None  # the file that the options are from
    use_cache: bool = True


def open_project(job: LintJob, *, may_be_empty: bool = False) -> References:
    source, exclude = job.options.source, job.options.exclude
    if source is None and (job.root / "src").is_dir():
        source, exclude = (".", "src"), (*_TESTS_BESIDE_SRC, *exclude)
    elif source is None:
        source = (".",)
    if not (files := source_files(job.root, source, exclude)) and not may_be_empty:
        raise CannotCheck(f"there is no Python file in {', '.join(source) or 'source = []'}")
    cache = Cache(job.root / ".plangate" / "cache") if job.use_cache else None
    return References(Resolver(Project(files, cache)))
