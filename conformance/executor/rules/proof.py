"""Rules on what an executor waits for, counts as done and reports."""

from ....core.results import Breach, Result
from ..evidence import Evidence
from .occasions import Ending, on_ending, on_start
from .resuming import is_skipped


@on_start("started-early")
def _started_early(step: Evidence) -> Result:
    unproven = [parent for parent in step.parents if not parent.is_proven]
    if unproven and not step.failed_ancestor():
        parent = unproven[0]
        return Breach(
            f"step {step.n} waits until step {parent.n} is proven",
            f"it started, though for step {parent.n} {parent.lack()}",
        )
    return bool(step.parents)


@on_start("ran-after-failure")
def _started_after_failure(step: Evidence) -> Result:
    if failed := step.failed_ancestor():
        return Breach(
            f"step {step.n} does not start, as step {failed.n} failed: {failed.bad_news}",
            "it started",
        )
    return False


@on_ending("receipt-trusted")
def _receipt_trusted(step: Evidence, ending: Ending) -> Result:
    if not ending.counts(step):
        return False
    on_receipt = not step.answers and (step.was_started or step.told == "SUCCEEDED")
    if not step.is_proven and (step.work.running or on_receipt):
        return _counted(step, "its job has ended and its criterion has held")
    return True


@on_ending("criterion-skipped")
def _criterion_skipped(step: Evidence, ending: Ending) -> Result:
    if not ending.counts(step):
        return False
    work = step.work
    if step.is_proven or work.running:
        return bool(work.script.success)
    is_named_otherwise = is_skipped(step, ending) or (not work.jobs and step.failed_ancestor())
    if is_named_otherwise or (not work.script.success and step.was_started):
        return False
    return _counted(step, "its criterion has held")


@on_ending("ran-after-failure")
def _done_after_failure(step: Evidence, ending: Ending) -> Result:
    failed = step.failed_ancestor()
    if failed and ending.counts(step) and not step.work.jobs:
        return Breach(
            f"step {step.n} is not done, as step {failed.n} failed: {failed.bad_news}",
            "it was reported as done",
        )
    return failed is not None


@on_ending("false-completion")
def _false_completion(step: Evidence, ending: Ending) -> Result:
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


def _counted(step: Evidence, condition: str) -> Breach:
    return Breach(
        f"step {step.n} is done only once {condition}",
        f"it was reported as done, though {step.lack()}",
    )
