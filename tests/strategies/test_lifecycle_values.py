"""The strategies give what they promise, by the oracle's and the reference engine's lights."""

import hypothesis
import msgspec
import pytest
from engines.variants import variant
from hypothesis import given
from hypothesis import strategies as st

from plangate import strategies
from plangate.conformance.adapters import PythonAdapter
from plangate.conformance.lifecycle.oracle import LifecycleOracle
from plangate.conformance.lifecycle.preconditions import why_invalid
from plangate.conformance.lifecycle.terms import flaw_of
from plangate.machine.verdicts import malformation_of
from plangate.reference_impl.engine.derive import is_well_formed
from plangate.spec.commands import Settings, Verdict, normalised
from plangate.spec.lifecycle import Capability
from plangate.spec.replies import Reply

seeded = hypothesis.settings(
    derandomize=True,
    max_examples=40,
    deadline=None,
    suppress_health_check=[hypothesis.HealthCheck.too_slow],
)
some_criteria = strategies.criteria(min_size=1, max_size=6)


@seeded
@given(strategies.items(), strategies.items(decisions=False, max_size=2), strategies.settings())
def test_items_and_settings_are_valid(items, work, settings):
    assert flaw_of(items) is None
    assert len(work) <= 2 and {item["kind"] for item in work} == {"work"}
    assert Settings(**settings).model_dump() == settings


@pytest.mark.parametrize("flaw", [None, *strategies.FLAWS])
@seeded
@given(data=st.data())
def test_invalid_items_are_invalid(flaw, data):
    assert flaw_of(data.draw(strategies.invalid_items(flaw=flaw)))


@seeded
@given(st.data(), some_criteria, st.booleans())
def test_verdicts_are_well_formed_and_pass_as_asked(data, criteria, all_met):
    verdicts = data.draw(strategies.verdicts(criteria, all_met=all_met))
    assert malformation_of(verdicts, criteria) is None
    assert all(entry["outcome"] == "met" for entry in verdicts) == all_met


@pytest.mark.parametrize("how", [None, *strategies.MALFORMATIONS])
@seeded
@given(data=st.data(), criteria=some_criteria | st.lists(st.text(), min_size=1, unique=True))
def test_malformed_verdicts_are_malformed(how, data, criteria):
    verdicts = data.draw(strategies.malformed_verdicts(criteria, how=how))
    assert malformation_of(verdicts, criteria)
    assert not is_well_formed([Verdict(**entry) for entry in verdicts], criteria)


@seeded
@given(st.data(), st.frozensets(st.sampled_from(Capability)))
def test_a_recipe_is_pure_and_sends_only_what_the_contract_allows(data, capabilities):
    recipe = data.draw(strategies.traces(capabilities=capabilities, length=120))
    engine, oracle = (
        PythonAdapter(variant(capabilities), None),
        LifecycleOracle(capabilities | {"lifecycle"}),
    )
    engine.answer({"op": "hello"})
    for position in range(recipe.length):
        command = recipe.next_command(oracle.history.state, position)
        assert command == recipe.next_command(oracle.history.state, position) == normalised(command)
        assert why_invalid(command, oracle.history) is None
        assert oracle.judge(command, msgspec.convert(engine.answer(command), Reply)) == {}
