"""A run from end to end: claim the plan, take up its journal, check, execute, report."""

import time
import uuid
from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from msgspec import structs

from ....checkers.steps import check_plan, parse_plan
from ....checkers.steps.analysis import Analysed, analyse_plan
from ....checkers.steps.check import Plan
from ....checkers.steps.formats import outline_of
from ....checkers.steps.graph import Graph
from ....core.finding import Finding, Report
from ....db.connections import NO_DRIVER
from ....db.urls import Database, parse_url
from ....spec.errors import CannotCheck
from ....spec.steps import StepPlan, step_id
from ..history import Past, fold
from ..ports import StepId
from .backend import PAUSE, Backend, SqlError
from .execution import execute
from .identity import default_journal, plan_key, plan_tag, probe_tag
from .jobs import RealClock
from .journal_file import Header, JournalFile, StoredJournal, read_journal
from .obstacles import obstacles
from .outside import OutsideWorld
from .probes import LiveProbes
from .reports import RunResult, outcome_report, refusal_report, rehearsal_report, scrubbed
from .resuming import lost_work, other_database, other_plan
from .secrets import Secrets
from .settings import Settings
from .sqlite import Sqlite

# A half-run plan no longer fits the schema. The configuration, though, may have changed since.
_RULES_ON_RESUME = ("unknown-tool", "protected-target")
_RULES_OF_THE_GRAPH = ("duplicate-step", "unknown-dependency", "dependency-cycle")


def run_plan(
    plan: Plan, db: str | Database, settings: Settings | None = None, *, path: str | None = None
) -> Report[RunResult]:
    """Check a plan and run it, or resume it. `path` names the plan's file, if it has one.

    Raises `CannotCheck` where the command would exit with 2.
    """
    database = parse_url(db) if isinstance(db, str) else db
    parsed = parse_plan(plan, name=path or "plan")
    secrets, settings = Secrets(database, parsed), settings or Settings()
    try:
        with ExitStack() as stack:
            backend = stack.enter_context(closing(_backend(database, settings.protected)))
            run = _PlanRun(parsed, path, backend, settings, secrets, stack)
            return scrubbed(run.carry_out(plan), secrets)
    except (CannotCheck, SqlError, OSError) as error:
        raise CannotCheck(secrets.scrub(str(error))) from None


def _backend(database: Database, protected: Sequence[str]) -> Backend:
    if database.dialect == "sqlite":
        return Sqlite(database, protected)
    if not find_spec("psycopg"):
        raise CannotCheck(NO_DRIVER)
    from .postgres import Postgres

    return Postgres(database, protected)


class _PlanRun:
    def __init__(
        self,
        plan: StepPlan,
        source: str | None,
        backend: Backend,
        settings: Settings,
        secrets: Secrets,
        stack: ExitStack,
    ) -> None:
        self.plan, self.source, self.backend = plan, source, backend
        self.settings, self.secrets, self.stack = settings, secrets, stack
        self.key, self.identity = plan_key(plan), backend.identity()
        self.path = settings.journal or default_journal(source, self.key, self.identity.place)
        self.journal: JournalFile | None = None
        self.rerun = _steps_named(plan, settings.rerun, "--rerun")
        self.mark_done = _steps_named(plan, settings.mark_done, "--mark-done")
        if both := self.rerun & self.mark_done:
            raise CannotCheck(f"--rerun and --mark-done both name step {both.pop()}")

    def carry_out(self, written: Plan) -> Report[RunResult]:
        settings, backend = self.settings, self.backend
        stored = self._take_over()
        pasts = stored.pasts if stored else fold(())
        done = {n for n, past in pasts.items() if past.done} - self.rerun
        world, tools, protected = backend.world(), settings.permitted_tools, settings.protected
        name = self.source or "plan"
        checked = check_plan(written, world, tools=tools, protected=protected, name=name)
        if stored:
            checked = _on_resume(checked, done, is_edited=stored.header.plan != self.key)
        if checked.exit_code:
            absent = "" if backend.exists() else f"; there is no database {backend.database}"
            return refusal_report(checked, f"{checked.summary}{absent}; nothing was run")
        graph = Graph(outline_of(self.plan))
        steps = analyse_plan(self.plan, graph, world)
        probes = self._probes(steps, pasts, stored.header.plan if stored else self.key)
        if not settings.trust_journal and (why := lost_work(pasts, steps, graph, probes, done)):
            raise CannotCheck(f"{self.path}: {why}")
        for n in self.rerun:
            pasts[n].done = False
        left = [each for each in steps if each.step.n not in done]
        problems = list(
            dict.fromkeys(obstacles(left, settings.tools, probes.outside, world.grammar))
        )
        if settings.dry_run:
            return rehearsal_report(checked, steps, pasts, problems)
        if not settings.allow_destructive:
            problems += [
                f"step {each.step.n} is destructive; pass --allow-destructive to let it run"
                for each in left
                if each.step.effect == "destructive" and each.step.n not in self.mark_done
            ]
        if problems:
            raise CannotCheck("\n".join([*problems, "nothing was run"]))
        journal, header = self._open_journal(steps, stored)
        outcome = execute(self.plan, probes, journal, header, settings)
        return outcome_report(checked, outcome, steps, journal)

    def _take_over(self) -> StoredJournal | None:
        """Shut out other runs, see off what dead ones left running, and find the run to resume."""
        settings = self.settings
        if not settings.dry_run:
            self.backend.claim(self.key)
            self.journal = self._lock_journal() if self.path.exists() else None
        old = read_journal(self.path)
        stored = None if old is None or settings.restart or old.is_blank() else old
        identity, overruled = self.identity, self.rerun | self.mark_done
        if stored and (
            why := other_database(stored, identity, is_trusted=settings.trust_journal)
            or other_plan(stored, self.plan, overruled, is_edited=stored.header.plan != self.key)
        ):
            raise CannotCheck(f"{self.path}: {why}")
        if not settings.dry_run:
            if old and old.header.plan != self.key and old.header.database == identity.place:
                self._outlast(old.header.plan)
            self._outlast(self.key)
        return stored

    def _outlast(self, key: str) -> None:
        """A statement whose client was killed runs on, and meanwhile no probe can be believed."""
        began, is_told = time.monotonic(), False
        while found := self.backend.sessions(plan_tag(key)):
            self.backend.interrupt(plan_tag(key), only_undoable=True)
            waited = time.monotonic() - began
            what = f"an earlier run's statement is running in server process {found[0]}"
            if waited > self.settings.limits.deadline:
                raise CannotCheck(f"{what}; let it finish, or end it, and try again")
            if waited > 1 and not is_told:
                is_told = True
                self.settings.progress(f"waiting: {what}")
            time.sleep(PAUSE * (10 if is_told else 1))

    def _probes(
        self, steps: Sequence[Analysed], pasts: Mapping[StepId, Past], key: str
    ) -> LiveProbes:
        folders = [Path(each).resolve() for each in self.settings.allow_folders]
        probes = LiveProbes(
            steps={each.step.n: each for each in steps},
            backend=self.backend,
            outside=OutsideWorld(folders, self.settings.allow_hosts),
            clock=RealClock(),
            tag=probe_tag(key),
            scrub=self.secrets.scrub,
            started={n for n, past in pasts.items() if past.attempts},
            half_done={
                step.n
                for step in self.plan.steps
                if step.sql and (pasts[step.n].handle or pasts[step.n].earlier)
            },
        )
        return self.stack.enter_context(closing(probes))

    def _lock_journal(self) -> JournalFile:
        return self.stack.enter_context(closing(JournalFile(self.path, self.secrets.scrub_data)))

    def _open_journal(
        self, steps: Sequence[Analysed], stored: StoredJournal | None
    ) -> tuple[JournalFile, Header]:
        journal = self.journal or self._lock_journal()
        if not self.settings.journal:  # journals hold rows, and belong to one machine's runs
            self.path.with_name(".gitignore").write_text("*\n")
        if stored:
            journal.resume(stored)
            self.settings.progress(
                f"resuming on {self.backend.database}, from the journal {self.path}"
            )
            is_edited = stored.header.plan != self.key
            return journal, _for_edited_plan(stored.header, steps) if is_edited else stored.header
        self.backend.create()
        header = Header(
            run=uuid.uuid4().hex,
            plan=self.key,
            database=self.identity.place,
            instance=self.backend.identity().instance,
            repeatable=[each.step.n for each in steps if _is_repeatable(each)],
        )
        old = read_journal(self.path)
        journal.begin(header, keep_old=old is not None and not old.is_blank())
        self.settings.progress(f"running on {self.backend.database}, with the journal {self.path}")
        return journal, header


def _on_resume(checked: Report, done: Collection[StepId], *, is_edited: bool) -> Report:
    def applies(finding: Finding) -> bool:
        if finding.rule in (*_RULES_ON_RESUME, *_RULES_OF_THE_GRAPH):
            return True
        # What was edited has never been checked. Inputs are looked for as each step starts.
        return is_edited and finding.step not in done and finding.rule != "missing-producer"

    rules = [each for each in checked.rules if each.result == "inconclusive"]
    return replace(checked, findings=list(filter(applies, checked.findings)), rules=rules)


def _steps_named(plan: StepPlan, given: Collection[StepId], flag: str) -> set[StepId]:
    known = {str(step.n) for step in plan.steps}
    if unknown := [n for n in map(str, given) if n not in known]:
        raise CannotCheck(f"{flag}: the plan has no step {unknown[0]!r}")
    return set(map(step_id, given))


def _is_repeatable(each: Analysed) -> bool:
    step, footprint = each.step, each.footprint
    if step.sql is None or footprint.unreadable:
        return step.effect == "read"
    # A recovery probe is its author's word that a second run could do harm that we cannot see.
    return footprint.rerun.verdict == "same" and not (footprint.unknown_calls and step.recovery)


def _for_edited_plan(header: Header, steps: Sequence[Analysed]) -> Header:
    """A half-run schema can make a write look harmless, so it must have been so before too."""
    trusted = {*header.repeatable, *(each.step.n for each in steps if each.step.effect == "read")}
    still = [each.step.n for each in steps if each.step.n in trusted and _is_repeatable(each)]
    return structs.replace(header, repeatable=still)
