"""`# lint-allow: RULE -- reason`, which covers the one statement that it stands on."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from difflib import get_close_matches

from ...core.finding import Finding
from ...core.rules import rules_of
from .findings import Located, finding_in
from .reading.project import Project
from .reading.tree import Module

ANY_RULE = "verified-completion"

_MARKER = re.compile(r"#\s*lint-allow\b\s*:?\s*([\w-]*?(?:\s*,\s*[\w-]+?)*)(?=\s|--|$|[^\w,-])(.*)")
_NEVER_SUPPRESSED = ("unreadable", "bad-suppression", "unused-suppression")


@dataclass
class _Suppression:
    module: Module
    offset: int
    rules: list[str]
    is_used: bool = False

    def covers(self, located: Located) -> bool:
        rule, at = located.finding.rule, located.at
        if at is None or at.module is not self.module or rule in _NEVER_SUPPRESSED:
            return False
        start, end = map(self.module.line_at, self.module.statement_at(at.offset))
        line = self.module.line_at(self.offset)
        if not (start <= line <= end and (ANY_RULE in self.rules or rule in self.rules)):
            return False
        # Of several statements on its line, it stands on the last.
        return self.module.statement_at(self.offset) == self.module.statement_at(at.offset)


def apply_suppressions(
    project: Project, located: list[Located], *, is_complete: bool
) -> tuple[list[Finding], int]:
    """The findings that stand, and the number of suppressions.

    If some check could not be made, a suppression may be unused for that reason alone.
    """
    names = [ANY_RULE, *(r.name for r in rules_of("lint") if r.name not in _NEVER_SUPPRESSED)]
    parsed = [each for module in project.matching("lint-allow") for each in _read(module, names)]
    findings = [each for each in parsed if isinstance(each, Finding)]
    by_module: dict[Module | None, list[_Suppression]] = {}
    for each in parsed:
        if isinstance(each, _Suppression):
            by_module.setdefault(each.module, []).append(each)
    for one in located:
        covering = [
            s for s in by_module.get(one.at.module if one.at else None, ()) if s.covers(one)
        ]
        for suppression in covering:
            suppression.is_used = True
        findings += [] if covering else [one.finding]
    for each in parsed:
        if is_complete and isinstance(each, _Suppression) and not each.is_used:
            message = "this suppression covers no finding; it must be on a line of the statement"
            findings.append(finding_in(each.module, each.offset, "unused-suppression", message))
    return findings, len(parsed)


def _read(module: Module, names: Collection[str]) -> Iterator[_Suppression | Finding]:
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
            yield _Suppression(module, found.start(), ours)
            continue
        yield finding_in(module, found.start(), "bad-suppression", problem)
