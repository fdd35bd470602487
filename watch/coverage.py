"""Joins what lint found in the source with what a run did: the paths that no test has seen."""

import os
import tempfile
from collections.abc import Iterator, Mapping
from collections.abc import Set as AbstractSet
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from coverage import CoverageData

from ..core.finding import Finding, OwnResult, Report
from ..core.options.conform import CoverageOptions
from ..core.results import Unwitnessed, rule_results
from ..machine.builtin import LIFECYCLE
from ..machine.declared import DeclaredMachine, LintResult, WriteSite
from ..machine.model import Edge, Machine
from ..spec.errors import CannotCheck, did_you_mean

Lines = Mapping[Path, AbstractSet[int]]

_NO_WRITE = "lint found no write; give a machine `writers`"


@dataclass(frozen=True, slots=True)
class Reach:
    machines: Mapping[str, DeclaredMachine]
    root: Path  # that their paths are relative to
    options: CoverageOptions
    data: Path  # a folder for coverage's data

    @property
    def python_arguments(self) -> list[str]:
        """Put these before `-m MODULE` to measure it. Only files with a write are traced."""
        names = {Path(write.path).name for _, write in self._writes()}
        include = ",".join(f"*/{name}" for name in sorted(names)) or "*/none"
        files = [f"--rcfile={os.devnull}", f"--data-file={self.data / 'lines'}"]
        return ["-m", "coverage", "run", "-p", *files, f"--include={include}"]

    def joined(
        self, run: Report[OwnResult], taken: Mapping[str, AbstractSet[Edge]]
    ) -> Report[OwnResult]:
        """The run's report, with a finding for each edge and write that it left untouched."""
        if run.unchecked:
            return run
        edges = [
            finding
            for name, machine in LIFECYCLE.items()
            for finding in self._untaken(machine, taken.get(name, set()))
        ]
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
            rules += rule_results(
                [rule],
                failed={each.rule for each in missed},
                witnesses={rule: len(checked)},
                unwitnessed=Unwitnessed("inconclusive" if enforced else "unsupported", _NO_WRITE),
            )
            counts.append(f"{len(checked) - len(missed)} of {len(checked)} {words}")
        found = replace(run, findings=findings, root=self.root).relative_to(run.root).findings
        return replace(
            run,
            summary=f"{run.summary}; {', '.join(counts)}",
            findings=[*run.findings, *found],
            rules=[*run.rules, *rules],
        )

    def _writes(self) -> list[tuple[str, WriteSite]]:
        return [(name, write) for name, each in self.machines.items() for write in each.writes]

    def _untaken(self, machine: Machine, taken: AbstractSet[Edge]) -> Iterator[Finding | None]:
        for edge, path, line in self._declared(machine):
            source, target = map(self._status, edge)
            if source == target:
                continue  # the ledger has no row for it
            message = f"{machine.name}: {edge[0]} -> {edge[1]} was never taken"
            if unknown := [each for each in (source, target) if each not in machine.states]:
                message += f"; say what {unknown[0]} is reported as, in coverage.statuses"
            finding = Finding(rule="untaken-edge", message=message, path=path, line=line)
            yield None if (source, target) in taken else finding

    def _declared(self, machine: Machine) -> list[tuple[Edge, str | None, int | None]]:
        """The edges of the user's own table with their places, or else the contract's."""
        name = getattr(self.options, machine.name)
        if name is not None and name not in self.machines:
            hint = did_you_mean(name, self.machines)
            raise CannotCheck(f"coverage.{machine.name}: there is no machine {name!r}{hint}")
        if (own := self.machines.get(name or machine.name)) and own.edges:
            return [((edge.source, edge.target), edge.path, edge.line) for edge in own.edges]
        return [(edge, None, None) for edge in sorted(machine.edges or ())]

    def _status(self, state: str) -> str:
        reported = {own.upper(): status for own, status in self.options.statuses.items()}
        return reported.get(state.upper(), state).upper()

    def _executed_lines(self) -> Lines:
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

    def _unexecuted(self, machine: str, write: WriteSite, lines: Lines) -> Finding | None:
        executed = lines.get((self.root / write.path).resolve(), set())
        if not executed.isdisjoint(range(write.line, write.end_line + 1)):
            return None
        done = self.machines[machine].done
        message = f"{machine}: this write of {done}, in {write.writer}, was never executed"
        message += "" if executed else "; the engine never imported this file"
        return Finding(rule="unexecuted-write", message=message, path=write.path, line=write.line)


@contextmanager
def measuring(lint: Report[LintResult], options: CoverageOptions) -> Iterator[Reach]:
    if unread := [each for each in lint.findings if each.rule == "unreadable"]:
        raise CannotCheck(f"coverage needs lint to read the source: {unread[0].message}")
    if lint.unchecked and "unexecuted-write" in options.enforce:
        raise CannotCheck(f"coverage needs lint to find every write: {lint.unchecked[0]}")
    with tempfile.TemporaryDirectory(prefix="plangate-") as folder:
        yield Reach(lint.result.machines if lint.result else {}, lint.root, options, Path(folder))
