"""The executor's core, in a played world with a simulated clock."""

import itertools

import pytest

from plangate.reference_impl.executor import Answer, Ended, Executor, Limits, Running, lost
from plangate.spec.steps import StepPlan


class Crash(BaseException):
    pass


def plan_of(edges, **fields):
    def step(n, parents):
        success = [{"job": "SUCCEEDED"}, {"file": str(n)}]
        given = {"success": success, "recovery": {"file": f"{n}.finished"}} | fields
        return {"n": n, "tool": "work", "effect": "write", "depends_on": parents, **given}

    return StepPlan.model_validate({"steps": [step(*each) for each in edges.items()]})


DIAMOND = plan_of({0: [], 1: [0], 2: [0], 3: [1, 2]})


class Played:
    """All four ports. A job takes ten seconds, and outlives the executor that started it."""

    def __init__(self, **manners):
        self.time, self.calls, self.log, self.jobs, self.starts = 0, 0, [], {}, []
        self.manner = {n: manner for manner, steps in manners.items() for n in steps}
        self.at_call = {}

    def run(self, plan=DIAMOND, **options):
        ports = dict.fromkeys(("tools", "probes", "clock", "journal"), self)
        self.executor = Executor(plan, **ports, **options)
        return self.executor.run()

    def tick(self):
        self.calls += 1
        self.at_call.get(self.calls, lambda: None)()

    def crash(self):
        raise Crash

    def effects(self, n):
        if self.manner.get(n) in ("lies", "fails"):
            return 0
        return sum(step == n and end <= self.time for (step, _), end in self.jobs.items())

    def start(self, attempt):
        self.tick()
        n = attempt.step.n
        self.starts.append((n, self.time))
        self.jobs[n, attempt.number] = self.time + (1e9 if self.manner.get(n) == "hangs" else 10)
        self.tick()
        if self.manner.get(n) == "drops_reply":
            raise ConnectionError("reset")
        return Running()

    def poll(self, attempt):
        self.tick()
        end = self.jobs.get((attempt.step.n, attempt.number))
        if end is None or end > self.time:
            return lost() if end is None else Running()
        manner = self.manner.get(attempt.step.n)
        if manner == "fails":
            return Ended(ok=False, status="FAILED")
        return Ended(ok=True, trace="applied" if manner == "misses" else "unknown")

    def cancel(self, attempt):
        key = attempt.step.n, attempt.number
        if self.jobs.get(key, 0) > self.time:
            del self.jobs[key]

    def repeatable(self, step):
        return False

    def ask(self, step, probe):
        self.tick()
        if self.manner.get(step.n) == "unreachable":
            raise ConnectionError("no route")
        return Answer(self.effects(step.n) > 0 and self.manner.get(step.n) != "misses")

    def missing_inputs(self, step):
        return ["its table"] if self.manner.get(step.n) == "starved" else []

    def now(self):
        return self.time

    def sleep(self, seconds):
        self.time += seconds

    def events(self):
        return list(self.log)

    def append(self, event):
        self.tick()
        self.log.append(event)
        self.tick()


def states(outcome):
    return [step.state for step in outcome.steps.values()]


def test_branches_overlap_and_a_join_waits_for_both():
    world = Played()
    assert world.run().succeeded
    assert world.starts == [(0, 0), (1, 10), (2, 10), (3, 20)]


def test_the_limit_on_parallel_steps_holds():
    world = Played()
    assert world.run(limits=Limits(parallel=1)).succeeded
    assert world.starts == [(0, 0), (1, 10), (2, 20), (3, 30)]


@pytest.mark.parametrize(
    ("manner", "reason"),
    [
        ("lies", "its success probe 2 is false"),
        ("fails", "its job ended FAILED"),
        ("hangs", "past the deadline"),
        ("unreachable", "recovery probe could not be evaluated: no route"),
        ("starved", "does not exist: its table"),
    ],
)
def test_a_failed_step_stops_its_dependents(manner, reason):
    world = Played(**{manner: [2]})
    outcome = world.run()
    assert states(outcome) == ["done", "done", "failed", "not-started"]
    assert reason in outcome.steps[2].detail
    assert not outcome.succeeded
    assert all(end <= world.time for end in world.jobs.values())


def test_a_call_that_raises_after_it_got_through_is_followed():
    world = Played(drops_reply=[1])
    assert world.run().succeeded
    assert world.effects(1) == 1


def test_after_a_crash_at_any_call_each_effect_happens_once():
    for call in itertools.count(1):
        world = Played()
        world.at_call[call] = world.crash
        try:
            world.run()
            break
        except Crash:
            assert world.run().succeeded
        world.time += 100
        assert [world.effects(n) for n in range(4)] == [1] * 4
    assert call > 50


def test_a_run_cancelled_at_any_call_leaves_no_job_and_resumes():
    for call in range(1, 70):
        world = Played()
        world.at_call[call] = lambda world=world: world.executor.cancel()
        assert world.run().cancelled
        assert all(end <= world.time for end in world.jobs.values())
        assert world.run().succeeded
        assert [world.effects(n) for n in range(4)] == [1] * 4


def test_the_journal_outranks_a_probe_that_was_undone():
    world = Played(fails=[3])
    world.run()
    world.manner = {0: "lies"}
    world.jobs.pop((3, 1))
    assert world.run().succeeded
    assert [n for n, _ in world.starts] == [0, 1, 2, 3, 3]


def test_a_committed_step_with_a_false_criterion_runs_again_only_on_request():
    world = Played(misses=[0])
    assert not world.run().succeeded
    assert not world.run().succeeded
    assert world.effects(0) == 1
    world.run(rerun=[0])
    assert world.effects(0) == 2


@pytest.mark.parametrize("success", [{"file": "0"}, {"job": "SUCCEEDED"}])
@pytest.mark.parametrize("manner", ["fails", "hangs"])
def test_with_no_recovery_probe_a_step_that_did_not_finish_waits_for_a_word(manner, success):
    world, plan = Played(**{manner: [0]}), plan_of({0: []}, recovery=[], success=success)
    world.run(plan)
    assert "no recovery probe to tell" in world.run(plan).steps[0].detail
    assert len(world.starts) == 1


def test_a_finished_step_runs_again_on_request_and_before_all_that_is_left():
    world, plan = Played(hangs=[2]), plan_of({0: [], 1: [0], 2: [1]})
    world.cancel = lambda attempt: None
    assert world.run(plan).steps[2].may_be_running
    del world.jobs[2, 1], world.manner[2]
    assert world.run(plan, rerun=[0], limits=Limits(parallel=1)).succeeded
    *_, (again, began), (last, then) = world.starts
    assert (again, last, len(world.starts), then - began) == (0, 2, 5, 10)


def test_a_job_that_will_not_stop_is_reported_and_never_started_twice():
    world = Played(hangs=[0])
    world.cancel = lambda attempt: None
    assert world.run().steps[0].may_be_running
    assert world.run().steps[0].may_be_running
    assert len(world.starts) == 1


def test_steps_that_wait_on_each_other_are_no_success():
    assert states(Played().run(plan_of({0: [], 1: [2], 2: [1]}))) == ["done", *["not-started"] * 2]
