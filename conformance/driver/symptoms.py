"""Tells one fault from another under the same rule, so that a known one hides no new one."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from ...core.results import Breach
from .outcome import Breaches, Trace

_ASIDE = re.compile(r"\(.*?\)|\[.*?\]|(?<!\w)'.*?'(?!\w)")
_PLAIN_WORD = re.compile(r"(?<!\S)[a-z]+(?=[,:;]?(?:\s|$))")


class Symptom(NamedTuple):
    """How a fault shows. A saved trace gives it anew in each run, so it is never stored."""

    rule: str
    wording: frozenset[str]
    op: str


def symptom_of(rule: str, breach: Breach, trace: Trace) -> Symptom:
    return Symptom(rule, _wording(breach), trace[-1]["op"])


@lru_cache(maxsize=1_024)
def _wording(breach: Breach) -> frozenset[str]:
    """Without the names, numbers and statuses that differ from one occasion to the next."""
    return frozenset(_PLAIN_WORD.findall(_ASIDE.sub(" ", f"{breach.due} {breach.happened}")))


@dataclass(frozen=True, slots=True)
class Excuses:
    """What is judged but not reported, so that the other rules go on being judged behind it."""

    waived: Collection[str] = ()
    known: Collection[Symptom] = ()

    def cover(self, symptom: Symptom, earlier: Collection[Symptom]) -> bool:
        """What an excused fault left wrong `earlier` in the episode shows at any later command."""
        if symptom.rule in self.waived or symptom in self.known:
            return True
        return any((each.rule, each.wording) == (symptom.rule, symptom.wording) for each in earlier)


NO_EXCUSES = Excuses()


class Blamed:
    """What has been reported: each rule once, but one with a known failure once a symptom."""

    def __init__(self, excuses: Excuses) -> None:
        self._known_rules = {symptom.rule for symptom in excuses.known}
        self._told: set[str | Symptom] = set()

    def news(self, trace: Trace, breaches: Breaches) -> list[str]:
        """The rules of which this failure says something new."""
        return [rule for rule in breaches if self._key(rule, trace, breaches) not in self._told]

    def add(self, trace: Trace, breaches: Breaches) -> None:
        self._told.update(self._key(rule, trace, breaches) for rule in breaches)

    def _key(self, rule: str, trace: Trace, breaches: Breaches) -> str | Symptom:
        return symptom_of(rule, breaches[rule], trace) if rule in self._known_rules else rule
