"""What a run is given, and the project that it opens."""

from dataclasses import dataclass
from pathlib import Path

from ...core.options.lint import LintOptions
from ...spec.errors import CannotCheck
from .names.references import References
from .names.resolver import Resolver
from .reading.cache import Cache
from .reading.files import default_source, source_files
from .reading.project import Project


@dataclass(frozen=True, slots=True)
class LintJob:
    options: LintOptions
    root: Path
    path: Path | None = None  # the file that the options are from
    use_cache: bool = True


def open_project(job: LintJob) -> References:
    options, root = job.options, job.root
    source = default_source(root) if options.source is None else options.source
    if not (files := source_files(root, source, options.exclude)):
        raise CannotCheck(f"there is no Python file in {', '.join(source) or 'source = []'}")
    cache = Cache(root / ".plangate" / "cache") if job.use_cache else None
    return References(Resolver(Project(files, cache)))
