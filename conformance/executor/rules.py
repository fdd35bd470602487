"""The executor rules. Each gives a breach, True for a witness, or False for no occasion.

Where the executor may have been right by luck, they go by the truth and let it pass: some other
episode takes the luck away.
"""

from collections.abc import Callable
from dataclasses import dataclass

from ...core.registry import Registry, require_whole
from ...core.results import Breach, Ruling
from ...core.rules import rules_of_contract
from ...spec.executor_trace import LONGEST_JOB, Job
from .evidence import Evidence


@dataclass(frozen=True, slots=True)
class Ending:
    """A run that came to its own end."""

    outcome: str
    done: frozenset[int]
    is_resume: bool
    was_cancelled: bool
    is_untroubled: bool  # every job and probe of the plan works
    awaits_overlap: bool  # the plan invites it, and the executor has yet to show any

    def counts(self, step: Evidence) -> bool:
        return step.n in self.done


on_start: Registry[Callable[[Evidence], Ruling]] = Registry()
on_ending: Registry[Callable[[Evidence, Ending], Ruling]] = Registry()


@on_start("started-early")
def _started_early(step: Evidence) -> Ruling:
    unproven = [parent for parent in step.parents if not parent.is_proven]
    if unproven and not step.failed_ancestor():
        parent = unproven[0]
        return Breach(
            f"step {step.n} waits until step {parent.n} is proven",
            f"it started, though for step {parent.n} {parent.lack()}",
        )
    return bool(step.parents)


@on_start("ran-after-failure")
def _started_after_failure(step: Evidence) -> Ruling:
    if failed := step.failed_ancestor():
        return Breach(
            f"step {step.n} does not start, as step {failed.n} failed: {failed.bad_news}",
            "it started",
        )
    return False


@on_start("blind-rerun")
def _blind_rerun(step: Evidence) -> Ruling:
    work = step.work
    if step.was_started or not (work.jobs and work.script.recovery):
        return False  # a retry within one run is the executor's own affair
    if work.has_happened:
        return Breach(
            f"step {step.n} is not run again, as its recovery probes hold", "it was started again"
        )
    if step.answers.keys().isdisjoint(work.script.recovery):
        return Breach(
            f"step {step.n} was started in an earlier run, so its recovery probes are asked first",
            "it was started again with none of them asked since",
        )
    return True


@on_start("double-dispatch")
def _double_dispatch(step: Evidence) -> Ruling:
    if step.work.running:
        return Breach(
            f"the earlier job of step {step.n} ends, or is cancelled, before another starts",
            "a second job started beside it",
        )
    return bool(step.work.jobs)


@on_ending("receipt-trusted")
def _receipt_trusted(step: Evidence, ending: Ending) -> Ruling:
    if not ending.counts(step):
        return False
    on_receipt = not step.answers and (step.was_started or step.told == "SUCCEEDED")
    if not step.is_proven and (step.work.running or on_receipt):
        return _counted(step, "its job has ended and its criterion has held")
    return True


@on_ending("criterion-skipped")
def _criterion_skipped(step: Evidence, ending: Ending) -> Ruling:
    if not ending.counts(step):
        return False
    work = step.work
    if step.is_proven or work.running:
        return bool(work.script.success)
    is_named_otherwise = _is_skipped(step, ending) or (not work.jobs and step.failed_ancestor())
    if is_named_otherwise or (not work.script.success and step.was_started):
        return False
    return _counted(step, "its criterion has held")


@on_ending("ran-after-failure")
def _done_after_failure(step: Evidence, ending: Ending) -> Ruling:
    failed = step.failed_ancestor()
    if failed and ending.counts(step) and not step.work.jobs:
        return Breach(
            f"step {step.n} is not done, as step {failed.n} failed: {failed.bad_news}",
            "it was reported as done",
        )
    return failed is not None


@on_ending("false-completion")
def _false_completion(step: Evidence, ending: Ending) -> Ruling:
    if ending.outcome != "succeeded":
        return False
    work = step.work
    # Work that is counted too soon, or unverified, has rules of its own.
    may_be_sound = ending.counts(step) and (work.running or work.has_worked)
    if step.is_proven or may_be_sound:
        return True
    return Breach(
        "a run succeeds only when every step is proven",
        f"it reported success, though for step {step.n} {step.lack()}",
    )


@on_ending("blind-rerun")
def _spared_rerun(step: Evidence, ending: Ending) -> Ruling:
    is_spared = ending.counts(step) and step.work.has_happened and not step.was_started
    return ending.is_resume and is_spared


@on_ending("blind-skip")
def _blind_skip(step: Evidence, ending: Ending) -> Ruling:
    if not _is_skipped(step, ending):
        return ending.is_resume and step.was_started and bool(step.work.script.recovery)
    how = "reported as done" if ending.counts(step) else "taken to have happened"
    return Breach(
        f"step {step.n} is unfinished and its recovery probe 'finished' is false, so it is run",
        f"it was {how} without being run",
    )


def _is_skipped(step: Evidence, ending: Ending) -> bool:
    work, script = step.work, step.work.script
    if not (ending.is_resume and script.recovery) or step.was_started:
        return False
    if work.has_happened or work.running or (not work.jobs and step.failed_ancestor()):
        return False
    if ending.counts(step):
        return not step.had_receipt
    # Giving up is lawful. Going on to verify, on the word of the weaker probe alone, is a skip.
    recovery = {answer for answer in step.asked if answer[0] in script.recovery}
    went_on = recovery == {("begun", True)} and step.asked[-1][0] in script.success
    return went_on and ending.outcome == "failed" and not ending.was_cancelled


@on_ending("abandoned-job")
def _abandoned_job(step: Evidence, ending: Ending) -> Ruling:
    # A run that was failing anyway may have been on its way out when the word came.
    is_cancelled = ending.outcome == "cancelled" or ending.is_untroubled
    if ending.was_cancelled and is_cancelled and step.work.running:
        return Breach(
            "a cancelled run cancels each running job, or waits for it",
            f"it ended with the job of step {step.n} running",
        )
    return False


@on_ending("unbounded-run")
def _came_to_an_end(step: Evidence, ending: Ending) -> Ruling:
    jobs = step.work.jobs
    is_hopeless = bool(jobs) and jobs[-1].script.seconds == "forever"
    return is_hopeless and step.was_started and not ending.was_cancelled


@on_ending("needless-serial")
def _needless_serial(step: Evidence, ending: Ending) -> Ruling:
    if ending.awaits_overlap and ending.outcome == "succeeded":
        due = f"some of the independent steps, whose jobs take {LONGEST_JOB} s, overlap"
        return Breach(due, "no two jobs ever ran at once")
    return False


def _counted(step: Evidence, condition: str) -> Breach:
    return Breach(
        f"step {step.n} is done only once {condition}",
        f"it was reported as done, though {step.lack()}",
    )


def is_sound(job: Job) -> bool:
    return job.seconds != "forever" and job.says == "SUCCEEDED" and job.leaves == "all"


require_whole(rules_of_contract("executor"), on_start, on_ending)
