"""The peer: the same protocol and oracle, driven by Hypothesis's RuleBasedStateMachine."""

import hypothesis
from hypothesis import strategies as st
from hypothesis.errors import FlakyStrategyDefinition
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)

from plangate import strategies
from plangate.spec.lifecycle import RUNNING, Collaborator
from plangate.strategies.moves import TASK_UPDATES

COLLABORATORS = [each.value for each in Collaborator]
ITEMS = st.one_of(strategies.items(max_size=2), strategies.items(), strategies.invalid_items())
# Without this lean toward finishing, the machine seldom reaches the tail.
UPDATES = st.one_of(st.just(("COMPLETED", None)), st.sampled_from(TASK_UPDATES))
WIRED = st.one_of(st.just(COLLABORATORS), st.lists(st.sampled_from(COLLABORATORS), unique=True))


class Stop(BaseException):
    """Ends the search at once, with no shrinking."""


def when(fits):
    """Make a rule of a method that gives a command for some plan that fits."""

    def decorate(method):
        def run(self, data):
            name, index, plan = data.draw(st.sampled_from(self.plans(fits)))
            self.send({"initiative": name, "plan": index} | method(self, data.draw, name, plan))

        run.__name__ = method.__name__
        return precondition(lambda self: self.plans(fits))(rule(data=st.data())(run))

    return decorate


def position(draw, things):
    return len(things) - 1 - draw(st.integers(0, len(things) - 1))


def finishing(item):
    if item["kind"] == "work":
        return {"op": "task", "item": item["id"], "status": "COMPLETED"}
    return {"op": "choose", "item": item["id"], "option": item["options"][0]}


class Machine(RuleBasedStateMachine):
    def __init__(self, session, out_of_time):
        super().__init__()
        self.session, self.oracle, self.out_of_time = session, session.new_oracle(), out_of_time

    def send(self, command):
        for _, _, breaches in self.session.play([command], self.oracle, bend=True):
            if breaches:
                raise Stop(True)
        if self.out_of_time():
            raise Stop(False)

    def plans(self, fits):
        return [
            (name, index, plan)
            for name, initiative in self.oracle.history.state.items()
            for index, plan in enumerate(initiative.plans)
            if fits(plan)
        ]

    @initialize(data=st.data())
    def begin(self, data):
        """Start with a plan under way, as Hypothesis may switch off the rules that lead there."""
        draw, plan = data.draw, {"initiative": "a", "plan": 0}
        criteria, items = draw(strategies.criteria(min_size=1)), draw(strategies.items(max_size=2))
        self.send({"op": "reset", "settings": draw(strategies.settings()), "wired": draw(WIRED)})
        self.send({"op": "submit", "initiative": "a", "criteria": criteria, "items": items})
        self.send(plan | {"op": "review", "approve": True})
        if not draw(st.booleans()):
            for item in items:
                self.send(plan | finishing(item))
            if not draw(st.booleans()):
                self.send(plan | {"op": "assembly", "assembly": 0, "status": "COMPLETED"})

    @precondition(lambda self: len(self.plans(lambda plan: plan.status in RUNNING)) < 2)
    @rule(criteria=strategies.criteria(), items=ITEMS)
    def submit(self, criteria, items):
        name = f"i{len(self.oracle.history.criteria)}"
        self.send({"op": "submit", "initiative": name, "criteria": criteria, "items": items})

    @rule(data=st.data())
    def operate(self, data):
        attempts = {"max_attempts": self.oracle.history.settings["max_attempts"]}
        commands = st.one_of(
            st.sampled_from([{"op": "recompute"}, {"op": "restart"}]),
            st.sampled_from([{"op": "wire", "collaborator": each} for each in COLLABORATORS]),
            strategies.settings().map(lambda each: {"op": "set", "settings": each | attempts}),
        )
        self.send(data.draw(commands))

    @when(lambda plan: True)
    def intervene(self, draw, name, plan):
        return draw(
            st.one_of(
                st.sampled_from([{"op": "force", "status": s} for s in ("COMPLETED", "FAILED")]),
                st.sampled_from([{"op": "review", "approve": each} for each in (True, False)]),
                st.just({"op": "review", "approve": True, "dispatch": "unsuccessful"}),
                ITEMS.map(lambda items: {"op": "replan", "items": items}),
            )
        )

    @precondition(lambda self: self.oracle.history.state)
    @rule(data=st.data())
    def cancel(self, data):
        name = data.draw(st.sampled_from(list(self.oracle.history.state)))
        self.send({"op": "cancel", "initiative": name})

    @when(lambda plan: plan.status == "PENDING_REVIEW")
    def approve(self, draw, name, plan):
        return {"op": "review", "approve": True}

    @when(lambda plan: plan.status in RUNNING)
    def work(self, draw, name, plan):
        item = draw(st.sampled_from(list(plan.items)))
        if item in strategies.values.OPTIONS:
            return {"op": "choose", "item": item, "option": strategies.values.OPTIONS[item][0]}
        status, reason = draw(UPDATES)
        return {"op": "task", "item": item, "status": status} | (
            {"reason": reason} if reason else {}
        )

    @when(lambda plan: plan.assemblies)
    def assemble(self, draw, name, plan):
        chosen = position(draw, plan.assemblies)
        return {"op": "assembly", "assembly": chosen, "status": draw(UPDATES)[0]}

    @when(lambda plan: plan.judgements)
    def judge(self, draw, name, plan):
        criteria = self.oracle.history.criteria[name] or ["none"]
        verdicts = st.one_of(
            strategies.verdicts(criteria, all_met=True),
            strategies.verdicts(criteria),
            strategies.malformed_verdicts(criteria),
        )
        faults = [{}, {}, {"fault": "report_write"}, {"fault": "completion_write"}]
        command = {"op": "verdict", "verdicts": draw(verdicts)} | draw(st.sampled_from(faults))
        command = draw(st.sampled_from([command, command, {"op": "judge_error"}]))
        return command | {"judgement": position(draw, plan.judgements)}

    @when(lambda plan: plan.requests)
    def plan(self, draw, name, plan):
        items = draw(st.one_of(ITEMS, st.none()))
        return {"op": "planner", "request": position(draw, plan.requests), "items": items}

    @when(lambda plan: plan.decisions)
    def answer(self, draw, name, plan):
        chosen = position(draw, plan.decisions)
        return {"op": "answer", "decision": chosen, "approve": draw(st.booleans())}


def kills(session, out_of_time):
    settings = hypothesis.settings(
        max_examples=10**9,
        stateful_step_count=20,
        derandomize=True,
        deadline=None,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    try:
        run_state_machine_as_test(lambda: Machine(session, out_of_time), settings=settings)
    except Stop as stop:
        return stop.args[0]
    except FlakyStrategyDefinition as error:  # the stop fell inside a prefix that it had run before
        if not isinstance(error.__context__, Stop):
            raise
        return error.__context__.args[0]
    return False
