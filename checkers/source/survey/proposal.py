"""Guesses each machine's configuration, switching on only the rules that hold today."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from ....core.options.lint import LintOptions, MachineOptions
from ....machine.table import no_exit, reachable, starts
from ..declared import writer_of
from ..job import LintJob, open_project
from ..machine import source_machine
from ..names.references import References
from ..names.words import words
from ..reading.files import source_files
from ..reading.limits import with_deep_stack
from ..tables.reader import SourceTable
from ..writes.subject import Subject
from ..writes.vocabulary import is_status, nouns
from .candidates import Candidate, candidates

_DONE = re.findall(
    r"\w+",
    "completed complete done succeeded success successful finished delivered fulfilled published "
    "resolved shipped paid approved accepted passed submitted closed",
)
_FAILING = re.compile(
    "(?i)fail|err|cancel|abort|reject|crash|expire|time|supersed|abandon|forgot|delet|kill|dead"
)
_TESTS = {
    "tests/": r"(^|/)tests/",
    "test/": r"(^|/)test/",
    "test_*.py": r"(^|/)test_[^/]*$",
    "*_test.py": r"_test\.py$",
    "tests.py": r"(^|/)tests\.py$",
    "conftest.py": r"(^|/)conftest\.py$",
}
_TOOLING = re.compile(r"(setup|noxfile|tasks|manage)\.py$|(docs?|examples?|benchmarks?)/")


@dataclass(frozen=True, slots=True)
class Writer:
    name: str
    path: str
    line: int
    is_certain: bool


@dataclass
class ProposedMachine:
    name: str
    keys: dict[str, str | list[str]]  # without `done`, if no state looks like one
    states: list[str]
    writers: list[Writer] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Proposal:
    source: list[str]
    exclude: list[str]
    machines: list[ProposedMachine]
    notes: list[str]


def propose(root: Path) -> Proposal:
    return with_deep_stack(lambda: _propose(root))


def _propose(root: Path) -> Proposal:
    files = {file.path: Path(file.location) for file in source_files(root, ["."], [])}
    paths = list(files)
    source = _source(paths)
    inside = [path for path in paths if "." in source or path.startswith(tuple(source))]
    exclude: list[str] = []
    for pattern, matches in _TESTS.items():
        matched = {path for path in inside if re.search(matches, path)}
        if any(_is_test(files[path]) for path in matched):
            exclude, inside = [*exclude, pattern], [path for path in inside if path not in matched]
    options = LintOptions.model_validate({"source": source, "exclude": exclude})
    references = open_project(LintJob(options, root, use_cache=False))
    found, notes = candidates(references)
    machines = [_machine(references, *each) for each in zip(_names(found), found, strict=True)]
    for path, error in references.project.unparsable.items():
        notes.append(f"{path}:{error.line} cannot be read: {error}")
    return Proposal(source, exclude, machines, notes)


def _is_test(path: Path) -> bool:
    with suppress(OSError):
        return bool(re.search(rb"def test|pytest|unittest|django\.test", path.read_bytes()))
    return False


def _source(paths: list[str]) -> list[str]:
    tests = re.compile("|".join(_TESTS.values()))
    code = [path for path in paths if not tests.search(path) and not _TOOLING.match(path)]
    tops = {found[0] if (found := re.match(r"(?:[^/]+/)*?src(?=/)", p)) else "." for p in code}
    return sorted(tops) or ["."]


def _names(found: list[Candidate]) -> list[str]:
    def short(candidate: Candidate) -> str:
        parts = [w for w in words(candidate.name) if w not in ("abstract", "transitions", "enum")]
        is_suffixed = len(parts) > 1 and parts[-1] in ("status", "state", "statuses", "states")
        return "-".join(parts[:-1] if is_suffixed else parts) or "machine"

    counts = Counter(map(short, found))
    names: list[str] = []
    for candidate in found:
        name = short(candidate)
        path = (candidate.states_at or candidate.table_at or "").split(".")[:-1]
        rivals = [(c.states_at or c.table_at or "").split(".") for c in found if short(c) == name]
        if counts[name] > 1:
            # The part of its path that the fewest namesakes share.
            own = min(path, key=lambda part: sum(part in rival for rival in rivals), default="")
            is_shared = all(own in rival for rival in rivals)
            name = "-".join(dict.fromkeys([*words("" if is_shared else own), *name.split("-")]))
        names.append(f"{name}-{len(names) + 1}" if name in names else name)
    return names


def _machine(references: References, name: str, candidate: Candidate) -> ProposedMachine:
    if candidate.states_at and _bypasses_done(candidate):
        candidate = replace(candidate, table=None, table_at=None)
    places = {"states": candidate.states_at, "transitions": candidate.table_at}
    keys: dict[str, str | list[str]] = {key: place for key, place in places.items() if place}
    proposed = ProposedMachine(name, keys, list(candidate.states.by_name))
    if (done := _done(candidate)) is None:
        return proposed
    keys["done"] = done
    if candidate.table:
        _add_edge_rules(proposed, candidate.table, done)
    if column := _column(references, name, candidate, done):
        keys["column"] = column
    options = MachineOptions.model_validate(keys | {"writers": []})
    machine, problems = source_machine(references, name, options)
    proposed.notes += [f"lint will report that {problem}" for _, problem in problems]
    if machine is None:
        return proposed
    faults = (each.fault for judged in machine.judged.values() for each in judged)
    proposed.notes += [f"lint will report that {fault}" for fault in faults if fault]
    for write in machine.writes:
        site = write.site
        proposed.writers.append(
            Writer(writer_of(site), site.module.path, site.line, write.is_certain)
        )
    keys["writers"] = sorted({writer.name for writer in proposed.writers})
    return proposed


def _bypasses_done(candidate: Candidate) -> bool:
    """Whether a table is some other map of states: it leaves out most, the done one among them."""
    named = {state for edge in (candidate.table.edges if candidate.table else ()) for state in edge}
    done = _done(replace(candidate, table=None))
    return done is not None and done not in named and len(named) * 2 < len(candidate.states.by_name)


def _done(candidate: Candidate) -> str | None:
    by_word = {name.casefold(): name for name in candidate.states.by_name}
    ends = candidate.table.machine().ends() if candidate.table else frozenset()
    likely = [by_word[word] for word in _DONE if word in by_word]
    likely += [
        name
        for word in _DONE[:8]
        for name in by_word.values()
        if words(name)[-1:] == (word,) and words(name)[0] in ("status", "state")
    ]
    ways_in = Counter(target for _, target in (candidate.table.edges if candidate.table else ()))
    good_ends = [
        s for s in by_word.values() if s in ends and ways_in[s] == 1 and not _FAILING.search(s)
    ]
    return next(iter([s for s in likely if s in ends] or likely or good_ends), None)


def _add_edge_rules(proposed: ProposedMachine, table: SourceTable, done: str) -> None:
    keys, plain = proposed.keys, table.machine(done)
    ends = plain.in_order(plain.ends())
    entered = {target for source, target in table.edges if source != target}
    roots = [state for state in table.states.by_name if state not in entered and state not in ends]
    if len(reachable(plain)) < len(plain.states) and roots and not table.initial:
        keys["initial"] = roots[0] if len(roots) == 1 else roots
    elif not table.initial:
        keys["initial"] = starts(plain)[0]
    before = [source for source, target in table.edges if target == done and source != done]
    if before:
        keys["done-from"] = before[0] if len(before) == 1 else sorted(before)
    if len(before) > 1:
        proposed.notes.append(f"{done} has {len(before)} ways in; one is safer")
    if ends:
        keys["terminal"] = ends
    free = tuple(state for state in table.states.by_name if _FAILING.search(state))
    trapped = [e.state for e in no_exit(replace(plain, unconditional=frozenset(free))) if e.fault]
    if free and not trapped:
        keys["unconditional"] = list(free)
    elif free:
        proposed.notes.append(f"no-exit is off: {', '.join(trapped)} cannot simply fail")


def _column(references: References, name: str, candidate: Candidate, done: str) -> str | None:
    """The one column of a model that holds the states, or else of a table named like them."""
    states, project = candidate.states, references.project
    subject = Subject(references.names, states, states.by_name[done], name, None, ())
    columns = set()
    for module in (
        project.matching("__tablename__|db_table", states.symbol.text) if states.symbol else ()
    ):
        for model in (node for node in module.nodes if node.kind == "class"):
            fields = (
                s.kids[0].text for s in model.kids[-1].kids if s.kind in ("assign", "declare")
            )
            for table in list(subject.tables_of(model))[:1]:
                tied = (f for f in fields if is_status(f) and subject.field_ties(model, f))
                columns |= {f"{table}.{each.lstrip('_')}" for each in tied}
    for file in [] if columns else project.files:
        creates = rb"(?is)create table (?:if not exists )?(\w+)\s*\(([^;]{0,2000})"
        for table, body in re.findall(creates, project.data(file)):
            column = re.search(rb"(?i)\b(status|state)\s+\w", body.split(b"CREATE")[0])
            if column and nouns(table.decode()) == nouns(name):
                columns.add(f"{table.decode()}.{column[1].decode()}")
    return columns.pop() if len(columns) == 1 else None
