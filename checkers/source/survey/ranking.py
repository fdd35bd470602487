"""Orders a project's machines by how much of its code uses each, without parsing that code."""

import math
import re
from collections import Counter
from itertools import takewhile

from ..names.words import words
from ..reading.files import SourceFile
from ..reading.project import Project
from ..writes.vocabulary import nouns
from .candidates import Candidate
from .guesses import FAILING, UNDER_WAY, done_state

_GENERATED_PATH = re.compile(r"_pb2\.py$|generated|(?:^|/)_?gen/")
_GENERATED_HEAD = re.compile(rb"(?i)(?:auto-?|@)generated|generated (?:by|from|with)|do not edit")
_ASIDE = re.compile(r"(?:^|[._])(?:compat|legacy|deprecated|vendor(?:ed)?|examples?|demos?)[._]")


def ranked(project: Project, candidates: list[Candidate]) -> list[Candidate]:
    uses = _uses(project, candidates)

    def weight(candidate: Candidate) -> tuple[bool, float]:
        states = candidate.states.by_name
        virtues = [
            any(map(FAILING.search, states)),
            any(map(UNDER_WAY.search, states)),
            _has_names(candidate),
            candidate.table is not None,
            candidate.column is not None,
            not is_generated(project, candidate),
            not _ASIDE.search(candidate.place),
        ]
        if done_state(candidate) is None:
            return False, uses[candidate]
        fame = math.log(8 + _records_named(project, candidate))
        return True, (1 + uses[candidate]) * fame * 2 ** sum(virtues)

    return sorted(candidates, key=weight, reverse=True)


def _records_named(project: Project, candidate: Candidate) -> int:
    """The files that speak of a `run_id`, for a `RunStatus`."""
    noun = [word for word in words(candidate.name) if word in nouns(candidate.name)][-1:]
    return len(project.holders(f"{noun[0]}_id")) if noun else 0


def is_generated(project: Project, candidate: Candidate) -> bool:
    file = _home(project, candidate)
    return file is not None and _is_generated(project, file)


def _is_generated(project: Project, file: SourceFile) -> bool:
    head = project.data(file)[:400]
    return bool(_GENERATED_PATH.search(file.path) or _GENERATED_HEAD.search(head))


def _home(project: Project, candidate: Candidate) -> SourceFile | None:
    parts = candidate.place.split(".")
    modules = (".".join(parts[:depth]) for depth in range(len(parts), 0, -1))
    return next(filter(None, map(project.file_of, modules)), None)


def _uses(project: Project, candidates: list[Candidate]) -> dict[Candidate, float]:
    """Ten uses in one file count for less than one in each of ten."""
    namesakes: dict[str, list[Candidate]] = {}
    for candidate in filter(done_state, candidates):
        namesakes.setdefault(candidate.name, []).append(candidate)
    uses = dict.fromkeys(candidates, 0.0)
    for word, rivals in namesakes.items():
        rivals.sort(key=lambda each: is_generated(project, each))  # the first wins a tie
        patterns = {each: _naming(each) for each in rivals}
        for file in (each for each in project.holders(word) if not _is_generated(project, each)):
            data = project.data(file)
            counts = Counter({each: len(patterns[each].findall(data)) for each in rivals})
            if using := list(+counts):
                origin = _origin(word, file, data) if len(using) > 1 else ""
                meant = max(using, key=lambda each: _nearness(each, origin))
                uses[meant] += math.sqrt(counts[meant])
    return uses


def _has_names(candidate: Candidate) -> bool:
    states = candidate.states
    return bool(states.enum) or any(e.constant or e.outside for e in states.by_name.values())


def _naming(candidate: Candidate) -> re.Pattern[bytes]:
    """`Status.DONE`, or the bare `"done"` of states that have no names of their own."""
    names = "|".join(map(re.escape, candidate.states.by_name))
    if _has_names(candidate):
        owner = re.escape(candidate.place.rpartition(".")[2]) if candidate.states.enum else ""
        before = f"{owner}\\." if candidate.states.symbol else r"\b"  # a module's are imported bare
        return re.compile(rf"{before}(?:{names})\b".encode(errors="replace"))
    return re.compile(rf"""["'](?:{names})["']""".encode(errors="replace"))


def _origin(word: str, file: SourceFile, data: bytes) -> str:
    """The module from which a file imports a name, or else its own."""
    imports = rf"from (\w[\w.]*) import (?:\([^)]*|.*)\b{re.escape(word)}\b(?! as)"
    found = re.search(imports.encode(), data)
    return found[1].decode() if found else "".join(file.names[:1])


def _nearness(candidate: Candidate, origin: str) -> int:
    pairs = zip(candidate.place.split("."), origin.split("."), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
