"""`# lint-allow: RULE -- reason`, which covers one fault of the statement that it stands on."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from ...core.finding import Finding
from ...core.rules import rules_of
from .findings import Located, finding_in
from .reading.limits import with_deep_stack
from .reading.project import Project
from .reading.tree import Module

ANY_RULE = "verified-completion"

_MARKER = re.compile(r"#\s*lint-allow\b\s*:?\s*([\w-]*?(?:\s*,\s*[\w-]+?)*)(?=\s|--|$|[^\w,-])(.*)")
_NEVER_SUPPRESSED = ("unreadable", "bad-suppression", "unused-suppression")


@dataclass(eq=False)
class Suppression:
    module: Module
    offset: int
    rules: list[str]
    reason: str
    is_used: bool = False

    @property
    def statement(self) -> tuple[int, int] | None:
        """Of several statements on its line, it stands on the last."""
        start, end = self.module.statement_at(self.offset)
        is_on_it = self.module.line_at(self.offset) <= self.module.line_at(end)
        return (start, end) if is_on_it else None

    def is_for(self, rule: str) -> bool:
        return rule not in _NEVER_SUPPRESSED and (ANY_RULE in self.rules or rule in self.rules)

    def covered(self, near: list[Located]) -> list[Located]:
        """Of its statement's findings, those that its reason names, or the only one in reach."""
        named = [
            each
            for each in near
            if each.name and re.search(rf"(?<!\w){re.escape(each.name)}(?!\w)", self.reason)
        ]
        line = self.module.line_at(self.offset)
        in_reach = [each for each in near if not each.finding.edge or each.finding.line == line]
        return named or (in_reach if len({each.name for each in in_reach}) == 1 else [])


class Suppressions:
    def __init__(self, project: Project) -> None:
        rules = (rule.name for command in ("lint", "watch") for rule in rules_of(command))
        names = [ANY_RULE, *(rule for rule in rules if rule not in _NEVER_SUPPRESSED)]
        read = [each for module in project.matching("lint-allow") for each in _read(module, names)]
        self.count = len(read)
        self.bad = [each for each in read if isinstance(each, Located)]
        self.good = [each for each in read if isinstance(each, Suppression)]

    def standing(self, rule: str, found: Sequence[Located]) -> list[Finding]:
        """The findings of one rule on one machine that no comment covers."""
        by_statement = defaultdict(list)
        for each in found:
            if at := each.at:
                by_statement[at.module, at.module.statement_at(at.offset)].append(each)
        covered: set[int] = set()
        for suppression in (each for each in self.good if each.is_for(rule)):
            if statement := suppression.statement:
                own = suppression.covered(by_statement[suppression.module, statement])
                suppression.is_used |= bool(own)
                covered.update(map(id, own))
        return [each.finding for each in found if id(each) not in covered]


def unsuppressed(
    project: Project, findings: Sequence[Finding], cleared: Iterable[tuple[str, str, int]]
) -> list[Finding]:
    """The findings of a run, which have only a line, that no comment on its statement covers.

    `cleared` has the rule, path and line of what the run found lawful. A comment there is unused.
    """
    by_line = defaultdict(list)
    for each in with_deep_stack(lambda: Suppressions(project)).good:
        if statement := each.statement:
            first, last = map(each.module.line_at, statement)
            for line in range(first, last + 1):
                by_line[each.module.path, line].append(each)
    standing = []
    for finding in findings:
        near = by_line[finding.path or "", finding.line or 0]
        if not (covering := [each for each in near if each.is_for(finding.rule)]):
            standing.append(finding)
        for each in covering:
            each.is_used = True
    unused = {e for rule, path, line in cleared for e in by_line[path, line] if e.rules == [rule]}
    message = "this suppression covers no finding"
    return standing + [
        finding_in(each.module, each.offset, "unused-suppression", message)
        for each in unused
        if not each.is_used
    ]


def _read(module: Module, names: Collection[str]) -> Iterator[Suppression | Located]:
    for offset in module.comments:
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
            yield Suppression(module, found.start(), ours, re.sub(r"\s*->\s*", " -> ", rest))
            continue
        yield Located(finding_in(module, found.start(), "bad-suppression", problem), None)
