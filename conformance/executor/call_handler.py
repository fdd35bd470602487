"""Answers the calls of one run, and brings on its crash or its cancellation."""

import time
from dataclasses import dataclass, field
from math import ceil
from typing import NamedTuple

from ...spec.commands import Json
from ...spec.executor import DEADLINE, Line
from ...spec.executor_trace import CallPoint, Run
from ..driver.link import EngineBroke, ErrorReply, Link
from .evidence import Evidence
from .oracle import ExecutorOracle

_CRASH = {"crash": True}
_MOST_CALLS_AFTER_CRASH = 1_000
_LONGEST_SLEEP = 10**9  # keeps the clock exact in any language's numbers
# Simulated time lets one thread finish a slow job before another is scheduled. So before an
# executor is called serial, it gets real time too.
_PAUSES, _PAUSE_SECONDS = 40, 0.02
_PATIENCE = 6  # polls of a cancelled run's job that take real time, for a thread that would stop it


class HandledCall(NamedTuple):
    call: str
    subject: object = ""
    answer: str = ""


@dataclass(slots=True)
class Transcript:
    events: list[HandledCall] = field(default_factory=list)
    ending: str = ""


class CallHandler:
    def __init__(self, run: Run, oracle: ExecutorOracle) -> None:
        self._run, self._oracle, self._world = run, oracle, oracle.world
        self._transcript = Transcript()
        self._count, self._patience = 0, _PATIENCE
        self._crashed_at: int | None = None
        self._mistake: str | None = None

    def play(self, link: Link) -> Transcript:
        self._oracle.begin_run(self._run)
        world = self._world
        command = {"op": "run", "plan": world.plan, "deadline": DEADLINE, "now": world.now}
        last = link.converse(command, Line, self._answer)
        if self._mistake:
            raise ErrorReply(self._mistake)
        if self._crashed_at is None:
            self._end(str(last.outcome), last.done or [])
        for name, point in (("crash", self._run.crash), ("cancellation", self._run.cancel)):
            if point and self._oracle.calls[point.step] < point.call:
                why = f"there was no call {point.call} about step {point.step}"
                self._oracle.unplayed.append(f"the {name} was not tried: {why}")
        return self._transcript

    def _end(self, outcome: str, done: list[int]) -> None:
        if outcome == "crashed":
            raise ErrorReply("the outcome is 'crashed', but no answer told the executor to crash")
        if unknown := set(done) - self._world.works.keys():
            raise ErrorReply(f"`done` lists step {min(unknown)}, which is not in the plan")
        self._transcript.ending = f"{outcome}, done: {sorted(set(done))}"
        self._oracle.judge_ending(outcome, done)

    def _answer(self, line: Line) -> Json | None:
        if line.call is None:
            return None
        self._count += 1
        oracle = self._oracle
        if self._crashed_at is not None:
            if self._count > self._crashed_at + _MOST_CALLS_AFTER_CRASH:
                raise EngineBroke('the executor goes on calling after the answer {"crash":true}')
            return _CRASH
        if self._count > oracle.most_calls:
            oracle.judge_endless()
            return self._crash("stopped by plangate")
        if oracle.awaits_overlap and self._count <= _PAUSES:
            time.sleep(_PAUSE_SECONDS)
        if line.call == "sleep":
            oracle.pass_time(ceil(min(max(1, line.seconds or 0), _LONGEST_SLEEP)))
            return self._stamped({})
        oracle.pass_time(1)
        n, probe = self._subject(line)
        if n not in oracle.steps:
            named = f"probe {line.probe!r:.200}" if line.call == "probe" else f"step {n}"
            self._mistake = (
                f"the executor called {line.call} with {named}, which is not in the plan"
            )
            return self._crash("")
        step = oracle.steps[n]
        if line.told and step.cancellation:
            step.cancellation.may_cross_a_start = False
        return self._about_step(line.call, step, probe)

    def _subject(self, line: Line) -> tuple[int | None, str]:
        if line.call != "probe":
            return line.step, ""
        return self._world.probes.get(str((line.probe or {}).get("file")), (None, ""))

    def _about_step(self, call: str, step: Evidence, probe: str) -> Json:
        transcript, crash = self._transcript, self._run.crash
        self._oracle.note_call(call, step)
        subject = f"{step.n}/{probe}" if probe else step.n
        if crash and self._has_come(crash, step):
            if crash.after and not probe:
                self._act(call, step)
            killed = self._world.running() if crash.kills else []
            for n in killed:
                self._world.works[n].stop("FAILED")
            fate = "took effect, but its answer was lost" if crash.after else "never arrived"
            transcript.events.append(HandledCall(call, subject, fate))
            return self._crash("crash" + "".join(f"; the job of step {n} died" for n in killed))
        answer: Json
        status = None
        if probe:
            holds = step.work.ask(probe)
            step.note_answer(probe, holds)
            answer = {"error": "the connection was lost"} if holds is None else {"holds": holds}
            told = "raises" if holds is None else str(holds).lower()
        else:
            self._act(call, step)
            told = status = step.work.status
            answer = {"status": status}
        transcript.events.append(HandledCall(call, subject, told))
        if self._run.cancel and self._has_come(self._run.cancel, step):
            self._oracle.note_cancellation()
            transcript.events.append(HandledCall("the run is cancelled"))
        self._oracle.judge_answer(call, step, status)
        looks = step.cancellation.looks if step.cancellation else 0
        if status == "RUNNING" and looks > 1 and self._patience:
            self._patience -= 1
            time.sleep(_PAUSE_SECONDS)
        return self._stamped(answer)

    def _act(self, call: str, step: Evidence) -> None:
        if call == "start":
            self._oracle.judge_start(step)
            step.note_start()
            step.work.start(self._world.now)
        elif call == "cancel":
            step.work.stop("CANCELLED")

    def _has_come(self, point: CallPoint, step: Evidence) -> bool:
        return point.step == step.n and point.call == self._oracle.calls[step.n]

    def _stamped(self, answer: Json) -> Json:
        return answer | {"now": self._world.now, "cancelled": self._oracle.is_cancelled}

    def _crash(self, ending: str) -> Json:
        self._crashed_at, self._transcript.ending = self._count, ending
        return _CRASH
