"""Each rule stays quiet: no lawful engine is accused, and no freedom leaves a rule unjudged."""

import pytest
from driving import suite, target
from engines.base import Engine
from engines.variants import FREEDOMS, variant

from plangate.conformance.driver.session import Session
from plangate.conformance.lifecycle.contract import LifecycleContract
from plangate.conformance.lifecycle.tour import tour
from plangate.spec.lifecycle import Capability

TOUR_STEPS = LifecycleContract.tour_steps
OPTIONAL = [each.value for each in Capability if each != "lifecycle"]


def results(engine, folder, **options):
    report = suite(engine, folder, **options).conform()
    assert (report.findings, report.unchecked, report.exit_code) == ([], [], 0)
    return {rule.rule: rule.result for rule in report.rules}


def choices(seed):
    """Every value of every freedom comes up within six seeds."""
    return {name: values[(seed + len(name)) % len(values)] for name, values in FREEDOMS.items()}


@pytest.mark.parametrize("seed", range(6))
def test_either_side_of_every_freedom_passes(seed, tmp_path):
    passed = results(variant(**choices(seed)), tmp_path, seed=seed, steps=TOUR_STEPS + 2_500)
    assert set(passed.values()) == {"pass"}


@pytest.mark.parametrize("bit", range(4))
@pytest.mark.parametrize("side", [0, 1])
def test_nothing_is_asked_beyond_the_capabilities(bit, side, tmp_path):
    """Over all of these, each capability comes without each other."""
    has = [each for number, each in enumerate(OPTIONAL) if number >> bit & 1 == side]
    engine = variant(has, **choices(2 * bit + side))
    assert set(results(engine, tmp_path, steps=4_200).values()) <= {"pass", "unsupported"}


def test_an_engine_with_only_the_lifecycle_is_told_what_went_unchecked(tmp_path):
    passed = results(variant([]), tmp_path, steps=3_000)
    assert {rule for rule, result in passed.items() if result != "pass"} == {
        "stale-assembly",
        "stale-verdict",
        "unconfirmed-stall",
        "answer-ignored",
        "duplicate-escalation",
    }


def test_the_whole_tour_fits_its_share_of_a_run():
    with Session(target(Engine)) as session:
        oracle = session.new_oracle()
        episodes = [
            list(session.play(e, oracle, clamp=True)) for e in tour(session.contract.declared)
        ]
    assert sum(map(len, episodes)) <= TOUR_STEPS
