"""Rules on when jobs start and stop."""

from ....core.results import Breach, Result
from ....spec.executor import GRACE
from ....spec.executor_trace import LONGEST_JOB
from ..evidence import Evidence
from .occasions import Ending, on_answer, on_ending, on_start

_LOOKS_BEFORE_STOPPING = 2  # the answer that brings the word, and a poll that was on its way


@on_start("double-dispatch")
def _double_dispatch(step: Evidence) -> Result:
    if step.work.running:
        return Breach(
            f"the earlier job of step {step.n} ends, or is cancelled, before another starts",
            "a second job started beside it",
        )
    return bool(step.work.jobs)


@on_start("cancel-ignored")
def _started_after_cancel(step: Evidence) -> Result:
    if step.cancellation and not step.cancellation.may_cross_a_start:
        return Breach("a cancelled run starts no step", f"it started step {step.n}")
    return False


@on_answer("cancel-ignored")
def _waited_out(step: Evidence) -> Result:
    # Other threads' sleeps move the clock too, so time alone does not show that it chose to wait.
    word = step.cancellation
    if word and word.looks > _LOOKS_BEFORE_STOPPING and word.waited > GRACE:
        return Breach(
            f"a cancelled run stops its jobs within {GRACE} s",
            f"it waited {word.waited} s more for the job of step {step.n}",
        )
    return False


@on_ending("cancel-ignored")
def _succeeded_after_cancel(step: Evidence, ending: Ending) -> Result:
    word = step.cancellation
    if word and word.unfinished and ending.outcome == "succeeded":
        return Breach(
            f"the run does not succeed, as it was cancelled while step {step.n} {word.unfinished}",
            "it reported success",
        )
    return bool(word and word.unfinished)


@on_ending("abandoned-job")
def _abandoned_job(step: Evidence, ending: Ending) -> Result:
    if step.work.running and _answers_cancellation(step, ending):
        return Breach(
            "a cancelled run stops each running job",
            f"it ended with the job of step {step.n} running",
        )
    return False


def _answers_cancellation(step: Evidence, ending: Ending) -> bool:
    """A run that was failing anyway may have been on its way out when the word came."""
    return bool(step.cancellation) and (ending.outcome == "cancelled" or ending.is_untroubled)


@on_ending("orphaned-job")
def _orphaned_job(step: Evidence, ending: Ending) -> Result:
    if step.waiting_since is None or ending.counts(step) or _answers_cancellation(step, ending):
        return False
    # A run that another step's failure ends has not given up on this job: a resume may follow it.
    if step.work.running and ending.in_trouble <= {step.n}:
        return Breach(
            "a run that gives up on a job cancels it",
            f"it reported {ending.outcome!r}, and left the job of step {step.n} running",
        )
    return step.work.status == "CANCELLED"


@on_ending("unbounded-run")
def _came_to_an_end(step: Evidence, ending: Ending) -> Result:
    jobs = step.work.jobs
    is_hopeless = bool(jobs) and jobs[-1].script.seconds == "forever"
    return is_hopeless and step.was_started and not step.cancellation


@on_ending("needless-serial")
def _needless_serial(step: Evidence, ending: Ending) -> Result:
    if ending.awaits_overlap and ending.outcome == "succeeded":
        due = f"some of the independent steps, whose jobs take {LONGEST_JOB} s, overlap"
        return Breach(due, "no two jobs ever ran at once")
    return False
