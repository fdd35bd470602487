"""Joins `watch` with what only lint knows: the source's files, its writes and its suppressions."""

import re
from functools import partial
from pathlib import Path

from ..checkers.source.declared import write_sites
from ..checkers.source.job import LintJob, open_project
from ..checkers.source.suppressions import unsuppressed
from ..core.finding import Report
from ..machine.declared import WriteSite
from ..spec.errors import CannotCheck
from ..watch.project import Project, Watched, is_application
from ..watch.recording import Recording
from .config import Config
from .machines import machine_named
from .render.watch import with_table

_PLAIN_WRITE = re.compile(rb"(?i)\b(?:a?update|execute)\b|^\s*[\w.]+\.\w+ = [\w.'\"]+\s*(?:#|$)")


class Watching:
    """One run: start processes with `recording.environment()`, and then ask for the report."""

    def __init__(self, config: Config) -> None:
        self._job = LintJob(config.options, config.root, config.path)
        self._project = _project(config, self._job)
        self.recording = Recording(self._project)

    def report(self, failure: str | None) -> Report:
        from ..watch.check import check_run  # sqlglot stays out of pytest's process until the end

        recorded, standing = self.recording.read(), partial(unsuppressed, self._job)
        return with_table(check_run(self._project, recorded, failure=failure, standing=standing))


def _project(config: Config, job: LintJob) -> Project:
    machines = {name: each for name, each in config.options.machines.items() if each.column}
    if not machines:
        raise CannotCheck(
            'no machine in [tool.plangate] has a `column`, such as "jobs.status";'
            " `plangate init` proposes one"
        )
    modules = {
        file.path: file.names
        for file in open_project(job).project.files
        if is_application(config.root / file.path, file.names[0] if file.names else "")
    }
    watched = []
    for name, options in machines.items():
        machine = machine_named(config, name)
        sites = [site for site in write_sites(job, name) if site.path in modules]
        if options.writers is None:  # nobody has sorted lint's guesses into writes and `readers`
            sites = [site for site in sites if _is_plain_write(config.root, site)]
        watched.append(Watched(machine, options.writers, options.reopens, sites))
    return Project(config.root, modules, watched)


def _is_plain_write(root: Path, site: WriteSite) -> bool:
    lines = (root / site.path).read_bytes().splitlines()[site.line - 1 : site.end_line]
    return bool(_PLAIN_WRITE.search(b" ".join(lines)))
