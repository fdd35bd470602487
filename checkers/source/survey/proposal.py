"""Proposes each machine's configuration, switching on only what has something to hold."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import Path

from ....core.finding import Finding
from ....core.options.lint import LintOptions, MachineOptions
from ....core.progress import progress_bar
from ..declared import writer_of
from ..job import LintJob, open_project
from ..machine import SourceMachine, source_machine
from ..names.words import word_set, words
from ..reading.limits import with_deep_stack
from ..rules import on_machine
from ..tables.evaluation.values import TooCostly
from ..writes.subject import Subject
from .candidates import Candidate, Survey, add_literal_fields, add_types, imported_types
from .columns import add_columns
from .guesses import Keys, bypasses_done, done_state, edge_keys, ending_keys
from .ranking import is_generated, ranked
from .sources import source_and_exclude
from .tables import add_tables

# Following a word as common as "success" can lead through the whole project, so each machine has an
# allowance of steps. A share takes about half as long as parsing the whole project.
_LEAST_SHARE = 3_000
_BYTES_PER_STEP_OF_A_SHARE = 1_000
_BYTES_PARSED_PER_STEP = 200
_MAIN_SHARES, _OTHER_SHARES = 4, 5  # the other machines have one each, of these
_NO_PART_OF_A_NAME = word_set("abstract choices enum transitions")
_STATUS_WORDS = word_set("state states status statuses")


@dataclass(frozen=True, slots=True)
class Writer:
    name: str
    path: str
    line: int
    is_certain: bool


@dataclass
class ProposedMachine:
    name: str
    place: str
    keys: Keys  # without `done`, if no state looks like one
    states: list[str]
    why_off: str | None = None
    writers: list[Writer] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)  # that no configuration licenses
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Proposal:
    source: list[str]
    exclude: list[str]
    machines: list[ProposedMachine]  # the main one first
    unread: dict[str, str]  # why, by dotted name or path

    @property
    def switched_on(self) -> list[ProposedMachine]:
        return [machine for machine in self.machines if machine.why_off is None]


def propose(root: Path) -> Proposal:
    source, exclude = source_and_exclude(root)
    options = LintOptions.model_validate({"source": source, "exclude": exclude})
    references = open_project(LintJob(options, root, use_cache=False), may_be_empty=True)
    survey = Survey(references)
    with progress_bar("files") as bar:
        machines = with_deep_stack(lambda: _Proposer(survey, bar.update).machines())
    for path, error in references.project.unparsable.items():
        survey.unread[f"{path}:{error.line}"] = str(error)
    return Proposal(source, exclude, machines, survey.unread)


class _Proposer:
    def __init__(self, survey: Survey, count_file: Callable[[], object]) -> None:
        self._survey, self._count_file = survey, count_file
        self._project = project = survey.references.project
        size = sum(len(project.data(file)) for file in project.files)
        self._share = _LEAST_SHARE + size // _BYTES_PER_STEP_OF_A_SHARE
        self._spare: float = _OTHER_SHARES * self._share
        self._subject: Subject | None = None
        project.on_parse = self._on_parse

    def _on_parse(self, size: int) -> None:
        self._count_file()
        if self._subject:
            self._subject.steps_left -= size / _BYTES_PARSED_PER_STEP

    def machines(self) -> list[ProposedMachine]:
        survey = self._survey
        add_types(survey)
        for each in filter(done_state, imported_types(survey)):
            survey.add(each)
        if not any(map(done_state, survey.candidates)):
            add_literal_fields(survey)
        add_tables(survey)
        add_columns(survey)
        found = ranked(self._project, survey.candidates)
        machines: list[ProposedMachine] = []
        for name, candidate in zip(_names(found), found, strict=True):
            if any(each.keys.get("column") == candidate.column for each in machines):
                candidate.column = None
            machine = _guessed(name, candidate)
            machine.why_off = self._why_off(machine, candidate, is_main=not machines)
            machines.append(machine)
        return machines

    def _why_off(
        self, proposed: ProposedMachine, candidate: Candidate, *, is_main: bool
    ) -> str | None:
        if "done" not in proposed.keys:
            return "no state looks like the done one"
        if is_generated(self._project, candidate) and not is_main:
            return "it is generated"
        if self._spare <= 0:
            return "the machines above took all the time"
        options = MachineOptions.model_validate(proposed.keys)
        machine, problems = source_machine(self._survey.references, proposed.name, options)
        if machine is None or problems:
            return str(problems[0].error)
        subject = self._subject = machine.subject
        subject.steps_left = allowance = self._share * (_MAIN_SHARES if is_main else 1)
        try:
            _add_writers_and_findings(proposed, machine)
        except TooCostly:
            return "its done state takes too long to follow"
        finally:
            if not is_main:  # the search for its name costs something too
                self._spare -= allowance - subject.steps_left + (self._share - _LEAST_SHARE) / 8
        has_use = (
            proposed.writers or "transitions" in proposed.keys or (is_main and candidate.column)
        )
        return None if has_use else "nothing was seen to write its done state"


def _names(found: list[Candidate]) -> list[str]:
    """The first of some namesakes has the plain name, and the others take a part of their path."""
    names: dict[str, Candidate] = {}
    for candidate in found:
        parts = [word for word in words(candidate.name) if word not in _NO_PART_OF_A_NAME]
        name = "-".join(takewhile(lambda word: word not in _STATUS_WORDS, parts))
        name = name or "-".join(parts) or "status"
        if first := names.get(name):
            path = (p for p in candidate.place.split(".")[:-1] if p not in first.place.split("."))
            name = "-".join(dict.fromkeys([*words(next(path, "")), *name.split("-")]))
        names[f"{name}-{len(names) + 1}" if name in names else name] = candidate
    return list(names)


def _guessed(name: str, candidate: Candidate) -> ProposedMachine:
    if candidate.states_at and bypasses_done(candidate):
        candidate = replace(candidate, table=None, table_at=None)
    states = list(candidate.states.by_name)
    places = {
        "states": candidate.states_at or (None if candidate.table else states),
        "transitions": candidate.table_at,
    }
    keys: Keys = {key: place for key, place in places.items() if place}
    proposed = ProposedMachine(name, candidate.place, keys, states)
    if (done := done_state(candidate)) is not None:
        keys["done"] = done
        keys |= edge_keys(candidate.table, done, proposed.notes) if candidate.table else {}
        keys |= ending_keys(candidate, done)
        keys |= {"column": candidate.column} if candidate.column else {}
    return proposed


def _add_writers_and_findings(proposed: ProposedMachine, machine: SourceMachine) -> None:
    writes = machine.writes
    checks = [check(machine) for check in on_machine.values()] if writes else []
    proposed.findings = [each.finding for check in checks if check for each in check.found]
    faults = (each.fault for judged in machine.judged.values() for each in judged)
    proposed.notes += [f"lint will report that {fault}" for fault in faults if fault]
    proposed.writers = [
        Writer(writer_of(each.site), each.site.module.path, each.site.line, each.is_certain)
        for each in writes
    ]
    proposed.keys["writers"] = sorted({writer.name for writer in proposed.writers})
