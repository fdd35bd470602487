"""Joins what lint found in the source with what a run did: the paths that no test has seen."""

import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, cast

from coverage import CoverageData
from msgspec import to_builtins

from ..core.finding import Finding, Report, RuleResult
from ..core.options.conform import CoverageOptions
from ..machine.builtin import LIFECYCLE
from ..machine.model import Edge
from ..spec.commands import Json
from ..spec.errors import CannotCheck, did_you_mean


@dataclass(frozen=True, slots=True)
class Reach:
    lint: Report
    options: CoverageOptions
    data: Path  # a folder for coverage's data

    @property
    def python_arguments(self) -> list[str]:
        """Put these before `-m MODULE` to measure it. Only files with a write are traced."""
        names = {Path(write["path"]).name for _, write in self._writes()}
        include = ",".join(f"*/{name}" for name in sorted(names)) or "*/none"
        data = f"--data-file={self.data / 'lines'}"
        return [
            "-m",
            "coverage",
            "run",
            f"--rcfile={os.devnull}",
            "-p",
            data,
            f"--include={include}",
        ]

    def joined(self, run: Report, taken: Mapping[str, set[Edge]]) -> Report:
        """The run's report, with a finding for each edge and write that it left untouched."""
        if run.unchecked:
            return run
        if not taken:
            raise CannotCheck("coverage is for engines of the lifecycle contract")
        edges = list(self._edges(taken))
        lines = self._executed_lines()
        writes = [self._unexecuted(name, write, lines) for name, write in self._writes()]
        findings, rules, counts = [], [], []
        for rule, checked, words in (
            ("untaken-edge", edges, "edges taken"),
            ("unexecuted-write", writes, "writes executed"),
        ):
            enforced = rule in self.options.enforce
            missed = [replace(each, enforced=enforced) for each in checked if each]
            findings += missed
            rules.append(_result(rule, len(checked), len(missed), enforced))
            counts.append(f"{len(checked) - len(missed)} of {len(checked)} {words}")
        found = replace(self.lint, findings=findings).relative_to(run.root).findings
        return replace(
            run,
            summary=f"{run.summary}; {', '.join(counts)}",
            findings=[*run.findings, *found],
            rules=[*run.rules, *rules],
        )

    @property
    def _machines(self) -> Mapping[str, Json]:
        return cast(Mapping[str, Json], to_builtins(self.lint.result)["machines"])

    def _writes(self) -> list[tuple[str, Json]]:
        return [(name, write) for name, each in self._machines.items() for write in each["writes"]]

    def _edges(self, taken: Mapping[str, set[Edge]]) -> Iterator[Finding | None]:
        for entity, machine in LIFECYCLE.items():
            declared = self._declared(entity) or [
                {"from": origin, "to": to} for origin, to in sorted(machine.edges or ())
            ]
            for edge in declared:
                origin, to = (self._status(edge[end]) for end in ("from", "to"))
                if origin == to:
                    continue  # the ledger has no row for it
                message = f"{entity}: {edge['from']} -> {edge['to']} was never taken"
                if unknown := [each for each in (origin, to) if each not in machine.states]:
                    message += f"; say what {unknown[0]} is reported as, in coverage.statuses"
                place = {key: edge.get(key) for key in ("path", "line")}
                finding = Finding(rule="untaken-edge", message=message, **cast(Any, place))
                yield None if (origin, to) in taken.get(entity, ()) else finding

    def _declared(self, entity: str) -> Sequence[Json]:
        name = getattr(self.options, entity)
        if name is not None and name not in self._machines:
            hint = did_you_mean(name, self._machines)
            raise CannotCheck(f"coverage.{entity}: there is no machine {name!r}{hint}")
        edges: Sequence[Json] = self._machines.get(name or entity, {}).get("edges", ())
        return edges

    def _status(self, state: str) -> str:
        reported = {own.upper(): status for own, status in self.options.statuses.items()}
        return reported.get(state.upper(), state).upper()

    def _executed_lines(self) -> dict[Path, set[int]]:
        if not (files := list(self.data.iterdir())):
            raise CannotCheck("the engine left no coverage data: does it exit when it is closed?")
        lines: dict[Path, set[int]] = {}
        for file in files:
            data = CoverageData(str(file))
            data.read()
            for name in data.measured_files():
                lines.setdefault(Path(name).resolve(), set()).update(data.lines(name) or ())
            data.close()
        return lines

    def _unexecuted(self, machine: str, write: Json, lines: dict[Path, set[int]]) -> Finding | None:
        executed = lines.get((self.lint.root / write["path"]).resolve(), set())
        if executed.intersection(range(write["line"], write["end_line"] + 1)):
            return None
        done = self._machines[machine]["done"]
        message = f"{machine}: this write of {done}, in {write['writer']}, was never executed"
        message += "" if executed else "; the engine never imported this file"
        return Finding(
            rule="unexecuted-write", message=message, path=write["path"], line=write["line"]
        )


def _result(rule: str, checked: int, missed: int, enforced: bool) -> RuleResult:
    if not checked:
        reason = "lint found no write; give a machine `writers`"
        return RuleResult(rule, "inconclusive" if enforced else "unsupported", 0, reason)
    return RuleResult(rule, "fail" if missed else "pass", checked)


@contextmanager
def measuring(lint: Report, options: CoverageOptions) -> Iterator[Reach]:
    if unread := [each for each in lint.findings if each.rule == "unreadable"]:
        raise CannotCheck(f"coverage needs lint to read the source: {unread[0].message}")
    with tempfile.TemporaryDirectory(prefix="plangate-") as folder:
        yield Reach(lint, options, Path(folder))
