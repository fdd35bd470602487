"""Rules on what a resumed run repeats, skips, remembers and finishes."""

from ....core.results import Breach, Result
from ..evidence import Evidence
from .occasions import Ending, on_ending, on_start


@on_start("finished-rerun")
def _finished_rerun(step: Evidence) -> Result:
    if dependent := step.built_on_by():
        return Breach(
            f"step {step.n} is not run again, as it had finished and step {dependent.n}, "
            "which waits on it, had started",
            "it was started again",
        )
    return False


@on_ending("finished-rerun")
def _spared_finished(step: Evidence, ending: Ending) -> Result:
    return ending.counts(step) and not step.was_started and step.built_on_by() is not None


@on_start("blind-rerun")
def _blind_rerun(step: Evidence) -> Result:
    work = step.work
    if step.was_started or step.built_on_by() or not (work.jobs and work.script.recovery):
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


@on_ending("blind-rerun")
def _spared_rerun(step: Evidence, ending: Ending) -> Result:
    is_spared = ending.counts(step) and step.work.has_happened and not step.was_started
    return ending.is_resume and is_spared


@on_ending("blind-skip")
def _blind_skip(step: Evidence, ending: Ending) -> Result:
    if not is_skipped(step, ending):
        return ending.is_resume and step.was_started and bool(step.work.script.recovery)
    how = "reported as done" if ending.counts(step) else "taken to have happened"
    return Breach(
        f"step {step.n} is unfinished and its recovery probe 'finished' is false, so it is run",
        f"it was {how} without being run",
    )


def is_skipped(step: Evidence, ending: Ending) -> bool:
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
    return went_on and ending.outcome == "failed" and not step.cancellation


@on_ending("done-forgotten")
def _done_forgotten(step: Evidence, ending: Ending) -> Result:
    if step.was_started or not (ending.is_resume and step.is_proven):
        return False
    if ending.counts(step):
        return True
    # With no journal, a run that stops early has yet to learn of it. This one shows that it knows.
    later = (each for each in step.dependents if each.was_started or ending.counts(each))
    if ending.outcome == "succeeded":
        sign = "the run reported success"
    elif dependent := next(later, None):
        sign = f"the run went on to step {dependent.n}, which waits on it"
    else:
        return False
    due = f"`done` lists step {step.n}, which an earlier run did"
    return Breach(due, f"it was left out, though {sign}")


@on_ending("stuck-resume")
def _stuck_resume(step: Evidence, ending: Ending) -> Result:
    if not ending.must_finish or ending.outcome == "succeeded":
        return ending.must_finish
    is_next = not step.is_proven and all(parent.is_proven for parent in step.parents)
    if is_skipped(step, ending) or not (is_next or ending.is_all_proven):
        return False
    state = f"for step {step.n} {step.lack()}" if is_next else "every step was proven"
    return Breach(
        "a resume finishes an interrupted plan whose jobs and probes all work",
        f"it reported {ending.outcome!r}; {state}",
    )
