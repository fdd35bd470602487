"""Proposes each machine's configuration, switching on only what has something to hold."""

from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import Path

from ....core.finding import Finding
from ....core.options.lint import LintOptions, MachineOptions
from ....core.progress import progress_bar
from ..declared import writer_of
from ..job import LintJob, open_project
from ..machine import source_machine
from ..names.references import References
from ..names.words import word_set, words
from ..reading.limits import with_deep_stack
from ..rules import on_machine
from ..tables.evaluation.values import TooCostly
from .candidates import Candidate, Survey, add_literal_fields, add_types
from .columns import add_columns
from .guesses import Keys, bypasses_done, done_state, edge_keys, ending_keys
from .ranking import is_generated, ranked
from .sources import source_and_exclude
from .tables import add_tables

# Following a word as common as "success" can take for ever, so each machine has an allowance.
MOST_FOLLOWED = 12
_LEAST_STEPS = 3_000
_BYTES_PER_STEP = 1_000
_MAIN_SHARES = 6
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
        references.project.on_parse = bar.update
        machines = with_deep_stack(lambda: _machines(survey))
    for path, error in references.project.unparsable.items():
        survey.unread[f"{path}:{error.line}"] = str(error)
    return Proposal(source, exclude, machines, survey.unread)


def _machines(survey: Survey) -> list[ProposedMachine]:
    references, project = survey.references, survey.references.project
    add_types(survey)
    if not any(map(done_state, survey.candidates)):
        add_literal_fields(survey)
    add_tables(survey)
    add_columns(survey)
    found = ranked(project, survey.candidates)
    steps = _LEAST_STEPS + sum(len(project.data(each)) for each in project.files) // _BYTES_PER_STEP
    machines: list[ProposedMachine] = []
    for name, candidate in zip(_names(found), found, strict=True):
        if any(each.keys.get("column") == candidate.column for each in machines):
            candidate.column = None
        machine, is_main = _guessed(name, candidate), not machines
        if "done" not in machine.keys:
            machine.why_off = "no state looks like the done one"
        elif is_generated(project, candidate) and not is_main:
            machine.why_off = "it is generated"
        elif sum("writers" in each.keys for each in machines) >= MOST_FOLLOWED:
            machine.why_off = "others are used more"
        else:
            _follow(references, machine, steps * _MAIN_SHARES if is_main else steps)
            has_use = "transitions" in machine.keys or (is_main and candidate.column)
            if not (machine.why_off or machine.writers or has_use):
                machine.why_off = "nothing was seen to write its done state"
        machines.append(machine)
    return machines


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


def _follow(references: References, proposed: ProposedMachine, steps: int) -> None:
    """Add today's writers, and what lint will report all the same."""
    options = MachineOptions.model_validate(proposed.keys)
    machine, problems = source_machine(references, proposed.name, options)
    if machine is None or problems:
        proposed.why_off = str(problems[0].error)
        return
    machine.subject.steps_left = steps
    try:
        writes = machine.writes
        checks = [check(machine) for check in on_machine.values()] if writes else []
    except TooCostly:
        proposed.why_off = "its done state takes too long to follow"
        proposed.keys["writers"] = []
        return
    proposed.findings = [each.finding for check in checks if check for each in check.found]
    faults = (each.fault for judged in machine.judged.values() for each in judged)
    proposed.notes += [f"lint will report that {fault}" for fault in faults if fault]
    proposed.writers = [
        Writer(writer_of(each.site), each.site.module.path, each.site.line, each.is_certain)
        for each in writes
    ]
    proposed.keys["writers"] = sorted({writer.name for writer in proposed.writers})
