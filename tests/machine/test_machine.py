"""A machine from the configuration, and the rules on its histories."""

import tomllib
from enum import Enum

import pytest

from plangate.cli.render.edges import as_transitions
from plangate.core.options.lint import MachineOptions
from plangate.machine.configured import configured_machine
from plangate.machine.history import check_history
from plangate.machine.model import Machine, Transition, UnknownState

STATES = ["new", "in review", "shipped", "cancelled", "failed"]


def order(**keys):
    options = {"states": STATES, "done": "shipped"} | {k.replace("_", "-"): keys[k] for k in keys}
    return configured_machine("order", MachineOptions.model_validate(options))


def broken(machine, *states):
    changes = map(Transition, (None, *states), states)
    return [(each.position, each.rule) for each in check_history(machine, changes) if each.breach]


@pytest.mark.parametrize(
    ("keys", "bad", "fault"),
    [
        ({"terminal": ["cancelled", "shipped"]}, ["cancelled", "new"], (1, "terminal-has-exit")),
        ({"done_from": "in review"}, ["new", "shipped"], (1, "single-predecessor")),
        ({"forbidden": ["new -> shipped"]}, ["new", "shipped"], (1, "forbidden-edge")),
        ({"initial": ["new", "in review"]}, ["shipped"], (0, "forbidden-edge")),
        (
            {"transitions": {"new": "in review", "in review": ["shipped"]}},
            ["new", "failed"],
            (1, "forbidden-edge"),
        ),
    ],
)
def test_each_key_switches_its_rule_on(keys, bad, fault):
    assert broken(order(**keys), *bad) == [fault]
    assert broken(order(**keys), "new", "in review", "in review", "shipped", "shipped") == []
    assert list(check_history(order(), map(Transition, (None, *bad), bad))) == []


def test_a_state_is_known_by_any_spelling():
    status = Enum("Status", {"IN_REVIEW": 1, "GONE": "cancelled"})
    stored = ["InReview", status.IN_REVIEW, status.GONE, 5, "5", "lost", None]
    due = ["in review", "in review", "cancelled", "failed", "failed", None, None]
    assert list(map(order(values={"failed": 5}).state, stored)) == due


def test_a_spelling_that_two_states_share_names_neither():
    machine = Machine(name="job", states=("Done", "DONE"), done="Done")
    assert (machine.state("DONE"), machine.state("done")) == ("DONE", None)


def test_an_unknown_state_is_refused_with_its_key():
    with pytest.raises(UnknownState, match=r"machines\.order\.terminal: .*did you mean 'shipped'"):
        order(terminal=["shiped"])
    with pytest.raises(UnknownState, match="done"):
        Machine(name="job", states=("a",), done="b")


def test_interrupts_are_the_terminal_states_that_are_named_like_one():
    terminal = ["shipped", "cancelled", "failed"]
    assert order(terminal=terminal).interrupts == {"cancelled"}
    assert order(terminal=terminal, interrupts="failed").interrupts == {"failed"}


def test_the_edges_that_were_seen_paste_into_a_configuration():
    seen = {("in review", "shipped"): 3, (None, "new"): 4, ("new", "in review"): 1_000}
    table = tomllib.loads("\n".join(as_transitions("my order", seen)))
    machine = order(**table["tool"]["plangate"]["machines"]["my order"])
    assert (machine.initial, machine.edges) == ({"new"}, seen.keys() - {(None, "new")})
