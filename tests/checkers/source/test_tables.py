"""Each table is read, and then run for real, and the two must agree."""

import itertools
import sys
import types

import pytest
from lint_projects import lint, snippets, write

ENUM = "from enum import StrEnum\nS = StrEnum('S', 'A B C D')\n"
PLAIN = snippets("tables.snippets")
LIBRARIES = snippets("libraries.snippets")


def read(root, code, keys='done = "A"'):
    config = f'[tool.plangate.machines.m]\ntransitions = "app.TABLE"\n{keys}\n'
    return lint(write(root, {"app.py": ENUM + code, "pyproject.toml": config}))


def edges_of(report):
    assert "unreadable" not in {f.rule for f in report.findings}, report.findings
    return {(edge.source, edge.target) for edge in report.result.machines["m"].edges}


def run(code, monkeypatch):
    module = types.ModuleType("app")
    monkeypatch.setitem(sys.modules, "app", module)
    exec(ENUM + code, vars(module))  # noqa: S102
    return module


@pytest.mark.parametrize("name", PLAIN)
def test_a_plain_table_has_the_edges_that_it_has_at_run_time(tmp_path, monkeypatch, name):
    module = run(PLAIN[name], monkeypatch)
    expected = {(module.S(a).name, module.S(b).name) for a, b in module.EDGES}
    assert edges_of(read(tmp_path, PLAIN[name], 'states = "app.S"\ndone = "A"')) == expected


def transitions(table):
    built = table() if isinstance(table, type) else table
    machine = getattr(built, "machine", built)
    moves = [
        m for event in machine.events.values() for ms in event.transitions.values() for m in ms
    ]
    return {(move.source, move.dest or move.source) for move in moves}, machine.initial


def statemachine(table):
    edges = {(state.id, move.target.id) for state in table.states for move in state.transitions}
    return edges, table.initial_state.id


def django_fsm(table):
    every = list(table().get_all_state_transitions())
    field = table._meta.get_field("state")
    named = {each for move in every for each in (move.source, move.target)}
    states = {str(s) for s in named if isinstance(s, str)} - {"*", "+"}
    edges = set()
    for state, move in itertools.product(states, every):
        meta = move.method._django_fsm
        if meta.has_transition(state):
            taken = meta.get_transition(state)
            targets = [*getattr(taken.target, "allowed_states", [taken.target]), taken.on_error]
            edges |= {(state, str(target)) for target in targets if target}
    return edges, str(field.default)


def langgraph(table):
    graph = (table() if isinstance(table, types.FunctionType) else table).builder
    edges = graph.edges | {(a, b) for starts, b in graph.waiting_edges for a in starts}
    edges |= {(name, end) for name, node in graph.nodes.items() for end in node.ends or ()}
    for name, branches in graph.branches.items():
        edges |= {(name, end) for branch in branches.values() for end in branch.ends.values()}
    edges = {edge for edge in edges if edge[1] != "__end__"}
    (start,) = (edge for edge in edges if edge[0] == "__start__")
    return edges - {start}, start[1]


@pytest.mark.parametrize("name", LIBRARIES)
def test_a_library_builds_the_edges_that_are_read(tmp_path, monkeypatch, name):
    library = name.partition(":")[0]
    if library == "django_fsm":
        import django
        from django.conf import settings

        if not settings.configured:
            settings.configure()
            django.setup()
    edges, initial = globals()[library](run(LIBRARIES[name], monkeypatch).TABLE)
    report = read(tmp_path, LIBRARIES[name], f'done = "{initial}"')
    assert edges_of(report) == edges
    assert report.result.machines["m"].initial == [initial]


GRAPH = """
from langgraph.graph import END, StateGraph
from langgraph.types import Command, Send
LAST = "c"
def router(state):
    {}
TABLE = StateGraph(dict).add_node("a", print).add_node("b", print).add_node("c", print)
"""


@pytest.mark.parametrize(
    ("body", "targets"),
    [
        ("return 'b' if state else END", "b"),
        ("goal = 'b'\n    if state: goal = LAST\n    return goal", "bc"),
        ("return [Send('b', each) for each in state]", "b"),
        ("return state['next']", "abc"),
        ("return state", "abc"),
    ],
)
def test_a_router_with_no_map_goes_where_it_can_return(tmp_path, body, targets):
    code = GRAPH.format(body) + "TABLE.add_conditional_edges('a', router)"
    assert edges_of(read(tmp_path, code, 'done = "a"')) == {("a", each) for each in targets}


def test_a_command_is_an_edge_though_no_type_declares_it(tmp_path):
    code = GRAPH.format("return Command(goto=LAST)") + "TABLE.add_node(router)"
    assert edges_of(read(tmp_path, code, 'done = "a"')) == {("router", "c")}


@pytest.mark.parametrize(
    ("code", "why"),
    [
        ("import os\nTABLE = {S.A: {os.environ['X']}}", "os.environ is only known at run time"),
        ("import x\nTABLE = {S.A: {S.B}}\nx.extend(TABLE)", "extend() may change it"),
        ("import x\nTABLE = {S.A: {S.B}}\nTABLE[S.A] |= x.more()", "x.more is only known"),
        ("import x\nTABLE = {S.A: {S.B}}\nTABLE[x.key].add(S.C)", "x.key is only known"),
        ("import x\nTABLE = {S.A: {S.B}}\nTABLE[S.A].discard(x.state())", "what it removes"),
        ("import x\nTABLE = {S.A: {S.B}}\nfor k in x.keys(): TABLE[k] = {S.C}", "x.keys"),
        ("import x\nTABLE = {S.A: {s for s in S if s != x.y}}", "x.y is only known"),
        ("TABLE = {S.A: {S.BB}}", "S has no BB; did you mean 'B'?"),
        ("TABLE = {'a': {'bb'}}", "no state 'bb'; did you mean 'B'?"),
        ("T = StrEnum('T', 'B')\nTABLE = {S.A: {T.B}}", "no state 'T.B'"),
        ("TABLE = {}", "it is empty"),
        ("TABLE = 3", "it is not a dict"),
        ("TABLE = [(S.A, S.B, S.C)]", "one source and one target"),
        ("while True: pass\nTABLE = {}", "steps"),
        ("x = [0]\nfor _ in range(99): x += x\nTABLE = x", "100,000 items"),
        ("def f(): return f()\nTABLE = f()", "calls nest deeper"),
        ("TABLE = ().__class__.__base__.__subclasses__()", "__class__ is not evaluated"),
        ("TABLE = open('made', 'w')", "open is only known at run time"),
        ("import x, transitions\nTABLE = transitions.Machine(**x.load())", "x.load"),
        (GRAPH.format("...") + "import x\nTABLE.add_edge('a', x.y())", "no state 'a'|x.y"),
        (
            (
                "from statemachine import *\nclass TABLE(StateChart):\n"
                "    class a(State.Compound):\n        b = State()"
            ),
            "nested states",
        ),
    ],
)
def test_a_table_that_cannot_be_known_is_unreadable(tmp_path, code, why):
    report = read(tmp_path, code, 'states = "app.S"\ndone = "A"')
    (finding,) = report.findings
    assert finding.rule == "unreadable"
    assert any(each in finding.message for each in why.split("|")), finding.message
    assert {rule.rule: rule.result for rule in report.rules}["unreachable-state"] == "inconclusive"


def test_a_table_of_a_dependency_s_states_is_read(tmp_path):
    code = "from broker import R\nTABLE = {R.NEW: {R.BUSY}, R.BUSY: {R.OK}}"
    report = read(tmp_path, code, 'states = "broker.R"\ndone = "OK"')
    assert edges_of(report) == {("NEW", "BUSY"), ("BUSY", "OK")}


def test_a_change_by_way_of_the_table_s_first_name_counts(tmp_path):
    write(tmp_path, {"plugin.py": "from app import BASE, S\nBASE[S.B] = {S.C}"})
    report = read(tmp_path, "BASE = {S.A: {S.B}}\nTABLE = BASE")
    assert edges_of(report) == {("A", "B"), ("B", "C")}


def test_the_text_of_a_function_does_not_spell_out_its_module(tmp_path):
    code = "def f(): ...\nword = 'marker'\nTABLE = {S.A: {S.C if word in str(f) else S.B}}"
    assert edges_of(read(tmp_path, code)) == {("A", "B")}
