"""Ways into the done state that a library allows beside its declared edges."""

import pytest
from lint_projects import lint, rules, write

HEAD = """
from dataclasses import replace
from functools import partial
from langchain_core.runnables import RunnableLambda
from langgraph.graph import START, StateGraph
from langgraph.types import Command, Command as Go, Send
def nop(s): return {}
def boom(s): raise RuntimeError
def go(s, to=TARGET): return Command(goto=to)
g = StateGraph(dict)
"""
TAIL = """
g.add_node("judge", nop).add_node("done", lambda s: seen.append("done"))
g.add_edge(START, "work")
graph = g.compile()
"""
SUBGRAPH = """
def up(s): return Command(goto=TARGET, graph=Command.PARENT)
sub = StateGraph(dict).add_node(up).add_edge(START, "up").compile()
"""
JUMPS = {
    "helper": "g.add_node('work', lambda s: go(s))",
    "helper's argument": "def on(to): return Go(goto=to)\ng.add_node('work', lambda s: on(TARGET))",
    "partial": "def w(s, to): return Go(goto=to)\ng.add_node('work', partial(w, to=TARGET))",
    "closure": "def make(f): return lambda s: f(s)\ng.add_node('work', make(lambda s: go(s)))",
    "constant": "GO = Command(goto=TARGET)\ng.add_node('work', lambda s: GO)",
    "copy": "g.add_node('work', lambda s: replace(Command(), goto=TARGET))",
    "dispatch": "BY = {1: lambda s: go(s)}\ng.add_node('work', lambda s: BY[1](s))",
    "object": """
class W:
    def __init__(self, to): self.to = to
    def __call__(self, s): return self.leave()
    def leave(self): return Command(goto=TARGET)
g.add_node("work", W(TARGET))""",
    "runnable": "def w(s): return Go(goto=TARGET)\ng.add_node('work', RunnableLambda(w))",
    "subgraph": SUBGRAPH + "g.add_node('work', sub)",
    "invoked subgraph": SUBGRAPH + "g.add_node('work', lambda s: sub.invoke(s))",
    "error handler": "g.add_node('work', boom, error_handler=lambda s: go(s))",
    "default handler": "g.set_node_defaults(error_handler=lambda s: go(s)).add_node('work', boom)",
    "send past a map": """
def fan(s): return [Send(node=TARGET, arg=s)]
g.add_node("work", nop).add_conditional_edges("work", lambda s: fan(s), ["judge"])""",
}


def graph_report(root, code):
    config = '[tool.plangate.machines.g]\ntransitions = "flow.graph"\ndone = "done"\n'
    return lint(write(root, {"flow.py": code, "pyproject.toml": config + 'done-from = "judge"'}))


@pytest.mark.parametrize("target", ["done", "judge"])
@pytest.mark.parametrize("name", JUMPS)
def test_a_jump_past_the_judge_is_reported_if_langgraph_takes_it(tmp_path, name, target):
    code = (HEAD + JUMPS[name] + TAIL).replace("TARGET", repr(target))
    program = {"seen": []}
    exec(code, program)  # noqa: S102
    program["graph"].invoke({})
    assert bool(program["seen"]) == (target == "done")
    found = rules(graph_report(tmp_path, code)) - {"unreachable-state"}
    assert found == ({"single-predecessor"} if target == "done" else set())


@pytest.mark.parametrize(
    ("code", "is_read"),
    [
        ("g.add_node('work', swarm.agent())", False),
        ("g.add_node('work', swarm.agent(), destinations=('judge',))", True),
        ("g.add_node('work', nop).edges.add(('work', 'done'))", False),
    ],
)
def test_what_may_jump_unseen_is_unreadable(tmp_path, code, is_read):
    report = graph_report(tmp_path, f"import swarm{HEAD}{code}{TAIL}")
    assert ("unreadable" not in rules(report)) == is_read


MACHINE = """
from statemachine import Event, State, StateMachine
class M(StateMachine):
    judge = State(initial=True)
    passed = State()
    done = State(final=True)
    review = judge.to(passed)
    close = passed.to(done)
    {}
def rogue(m: M):
    {}
"""


@pytest.mark.parametrize(
    ("declaration", "call"),
    [
        ("judge.to(done, event='ok accept')", "m.accept()"),
        ("done.from_(judge, event=['accept'])", "m.send('accept')"),
        ("accept = Event(name='Accept'); judge.to(done, event=accept)", "m.accept()"),
        ("ok = Event(judge.to(done), id='accept')", "m.send('accept')"),
        ("ok = Event(judge.to(done), id='accept')", "m.ok()"),
        ("judge.to(done, event=Event('accept'))", "m.accept()"),
        ("judge.to(done).add_event('accept')", "m.accept()"),
        ("passed.to(done)", "m.review()"),
        ("judge.to(passed, event='accept')", "m.accept()"),
    ],
)
def test_an_event_is_a_write_if_python_statemachine_takes_it_to_done(tmp_path, declaration, call):
    code, program = MACHINE.format(declaration, call), {}
    exec(code, program)  # noqa: S102
    program["rogue"](machine := program["M"]())
    config = '[tool.plangate.machines.m]\ntransitions = "job.M"\ndone = "done"\nwriters = []'
    report = lint(write(tmp_path, {"job.py": code, "pyproject.toml": config}))
    assert rules(report) == ({"sole-writer"} if machine.done.is_active else set())
