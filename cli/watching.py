"""Joins `watch` with what only lint knows: the source's files, its writes and its suppressions."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from ..checkers.source.declared import write_sites
from ..checkers.source.job import LintJob, open_project
from ..checkers.source.machine import whole_machine
from ..checkers.source.names.references import References
from ..checkers.source.reading.limits import with_deep_stack
from ..checkers.source.reading.tree import Node, qualified
from ..checkers.source.suppressions import unsuppressed
from ..core.finding import Report
from ..machine.configured import configured_machine
from ..machine.declared import WriteSite
from ..spec.errors import CannotCheck
from ..watch.project import Watched, WatchedProject, is_application
from ..watch.recording import Recording
from .config import Config
from .render.watch import with_table

# An UPDATE, a bare assignment to any attribute, or any assignment to the column's.
_PLAIN_WRITE = (
    r"\b(?:a?update|execute)\b|^\s*[\w.]+\.\w+ *= *[\w.'\"]+\s*(?:#|$)|\.{column}\b[\w., ]*=(?!=)"
)


class Watching:
    """One run: start processes with `recording.environment()`, and then ask for the report."""

    def __init__(self, config: Config) -> None:
        job = LintJob(config.options, config.root, config.path)
        if not any(machine.column for machine in config.options.machines.values()):
            raise CannotCheck(
                'no machine in [tool.plangate] has a `column`, such as "jobs.status";'
                " `plangate init` proposes one"
            )
        self._references = open_project(job)
        self._project = with_deep_stack(lambda: _project(config, job, self._references))
        self.recording = Recording(self._project)

    def report(self, failure: str | None) -> Report:
        from ..watch.check import check_run  # sqlglot stays out of pytest's process until the end

        recorded, standing = self.recording.read(), partial(unsuppressed, self._references.project)
        return with_table(check_run(self._project, recorded, failure=failure, standing=standing))


def _project(config: Config, job: LintJob, references: References) -> WatchedProject:
    machines = {name: each for name, each in config.options.machines.items() if each.column}
    modules = {
        file.path: file.names
        for file in references.project.files
        if is_application(config.root / file.path, file.names[0] if file.names else "")
    }
    watched = []
    for name, options in machines.items():
        listed = None if options.is_in_source else configured_machine(name, options)
        read = whole_machine(job, references, name)
        sites = [site for site in write_sites(read) if site.path in modules]
        if options.writers is None:  # nobody has sorted lint's guesses into writes and `readers`
            column = re.escape((options.column or "").rpartition(".")[2])
            plain = re.compile(_PLAIN_WRITE.format(column=column).encode(), re.IGNORECASE)
            sites = [site for site in sites if plain.search(_text_of(config.root, site))]
        writers = None if options.writers is None else _defined(references, options.writers)
        reopens = _defined(references, options.reopens)
        watched.append(Watched(listed or read.model, writers, reopens, sites))
    return WatchedProject(config.root, modules, watched)


def _defined(references: References, names: Sequence[str]) -> list[str]:
    """A frame knows its function by where it is defined, and not by who re-exports it."""

    def defined(name: str) -> str:
        found = references.names.dotted(name)
        nodes = (e for e in found if isinstance(e, Node) and e.kind in ("def", "class"))
        return next(map(qualified, nodes), name)

    return list(map(defined, names))


def _text_of(root: Path, site: WriteSite) -> bytes:
    return b" ".join((root / site.path).read_bytes().splitlines()[site.line - 1 : site.end_line])
