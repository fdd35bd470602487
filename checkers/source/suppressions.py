"""`# lint-allow: RULE -- reason`, which covers the one statement that it stands on."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from difflib import get_close_matches

from ...core.rules import rules_of
from .findings import Located, finding_in
from .reading.project import Project
from .reading.tree import Module

ANY_RULE = "verified-completion"

_MARKER = re.compile(r"#\s*lint-allow\b\s*:?\s*([\w-]*?(?:\s*,\s*[\w-]+?)*)(?=\s|--|$|[^\w,-])(.*)")
_NEVER_SUPPRESSED = ("unreadable", "bad-suppression", "unused-suppression")


@dataclass
class Suppression:
    module: Module
    offset: int
    rules: list[str]
    is_used: bool = False


class Suppressions:
    def __init__(self, project: Project) -> None:
        names = [ANY_RULE, *(r.name for r in rules_of("lint") if r.name not in _NEVER_SUPPRESSED)]
        read = [each for module in project.matching("lint-allow") for each in _read(module, names)]
        self.count = len(read)
        self.bad = [each for each in read if isinstance(each, Located)]
        self.good = [each for each in read if isinstance(each, Suppression)]
        self._by_statement: dict[tuple[Module, int], list[Suppression]] = {}
        for each in self.good:
            # Of several statements on its line, it stands on the last.
            start, end = each.module.statement_at(each.offset)
            if each.module.line_at(each.offset) <= each.module.line_at(end):
                self._by_statement.setdefault((each.module, start), []).append(each)

    def excuse(self, located: Located) -> bool:
        rule, at = located.finding.rule, located.at
        if at is None or rule in _NEVER_SUPPRESSED:
            return False
        near = self._by_statement.get((at.module, at.module.statement_at(at.offset)[0]), ())
        covering = [each for each in near if ANY_RULE in each.rules or rule in each.rules]
        for each in covering:
            each.is_used = True
        return bool(covering)


def _read(module: Module, names: Collection[str]) -> Iterator[Suppression | Located]:
    for offset in module.summary.comments:
        end = module.text.find("\n", offset)
        if not (
            found := _MARKER.search(module.text, offset, end if end >= 0 else len(module.text))
        ):
            continue
        rules, rest = [name.strip() for name in found[1].split(",")], found[2].strip()
        nearest = {name: get_close_matches(name.casefold(), names, 1, 0.75) for name in rules}
        ours = [name for name in rules if name in names]
        if typos := [name for name in rules if name not in names and nearest[name]]:
            problem = f"there is no rule {typos[0]!r}; did you mean {nearest[typos[0]][0]!r}?"
        elif refused := [name for name in rules if name in _NEVER_SUPPRESSED]:
            problem = f"{refused[0]} cannot be suppressed"
        elif not found[1]:
            problem = f"a suppression names a rule: # lint-allow: {ANY_RULE} -- <reason>"
        elif not ours:
            continue  # another tool's
        elif not (rest.startswith("--") and re.search(r"\w", rest.partition(" #")[0])):
            problem = f"a suppression needs a reason: # lint-allow: {ours[0]} -- <reason>"
        else:
            yield Suppression(module, found.start(), ours)
            continue
        yield Located(finding_in(module, found.start(), "bad-suppression", problem), None)
