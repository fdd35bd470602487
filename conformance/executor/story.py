"""Tells an executor trace as lines that a person can follow: the plan, then each run's calls."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from ...spec.executor_trace import Job, Reset, Run, ScriptedStep
from ..driver.outcome import Trace
from .call_handler import HandledCall, Transcript

_FIRST_LINES, _LAST_LINES = 24, 8
_LEAVES = {
    "nothing": "does nothing",
    "half": "does half its work",
    "wrong": "does its work wrongly",
    "all": "does its work",
}


def tell(trace: Trace, replies: Sequence[Transcript] = ()) -> list[str]:
    lines = []
    for number, command in enumerate(trace, start=1):
        if command["op"] == "reset":
            lines.append(f"{number}. reset")
            details = [_step(step) for step in Reset.model_validate(command).steps]
        else:
            run = Run.model_validate(command)
            verb = "run" if trace[number - 2]["op"] == "reset" else "resume"
            lines.append(f"{number}. {verb}" + (f" {run.pause} s later" if run.pause else ""))
            details = _calls(replies[number - 1]) if replies else list(_intended(run))
        lines += [f"     {detail}" for detail in details]
    return lines


def _step(step: ScriptedStep) -> str:
    facts = [f"waits on {', '.join(map(str, step.depends_on))}"] if step.depends_on else []
    for role, probes, errors in (
        ("success", step.success, step.success_errors),
        ("recovery", step.recovery, step.recovery_errors),
    ):
        raising = f" (raises {errors}{'' if errors == 'always' else 'x'})" if errors else ""
        facts.append(f"{role} [{', '.join(probes)}]{raising}")
    facts.append("its job " + "; the next ".join(map(_job, step.jobs or [Job()])))
    return f"step {step.n}: {'; '.join(facts)}"


def _job(job: Job) -> str:
    early = ", which shows from the start," if job.early else ""
    if job.seconds == "forever":
        return f"{_LEAVES[job.leaves]}{early} and never ends" if early else "never ends"
    when = f"after {job.seconds} s" if job.seconds else "at once"
    return f"{_LEAVES[job.leaves]}{early} and says {job.says} {when}"


def _intended(run: Run) -> Iterator[str]:
    for name, point in (("cancellation", run.cancel), ("crash", run.crash)):
        if point:
            yield f"{name} at call {point.call} about step {point.step}"


def _calls(transcript: Transcript) -> list[str]:
    lines = []
    for is_waiting, events in groupby(transcript.events, _is_waiting):
        if is_waiting:  # polls of several jobs take turns
            polls = list(events)
            lines += [_repeated(each, polls.count(each)) for each in dict.fromkeys(polls)]
        else:
            lines += [_repeated(each, len(list(same))) for each, same in groupby(events)]
    if (left_out := len(lines) - _FIRST_LINES - _LAST_LINES) > 1:
        lines[_FIRST_LINES:-_LAST_LINES] = [f"({left_out:,} more lines)"]
    return [*lines, f"=> {transcript.ending}"]


def _is_waiting(event: HandledCall) -> bool:
    return (event.call, event.answer) == ("poll", "RUNNING")


def _repeated(event: HandledCall, times: int) -> str:
    line = f"{event.call} {event.subject} -> {event.answer}" if event.answer else event.call
    return f"{line} ({times:,} times)" if times > 1 else line
