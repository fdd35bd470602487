"""The pytest plugin. It loads in every pytest run, so it imports the rest only when it is used."""

from collections.abc import Callable, Iterable
from typing import Any, Literal

import pytest

_DISPATCHER = pytest.StashKey[Any]()


def conformance_tests(
    *,
    engine: str | Callable[[], object] | None = None,
    command: str | None = None,
    contract: Literal["lifecycle", "executor"] = "lifecycle",
    seed: int | None = None,
    steps: int | None = None,
    timeout: float | None = None,
    profiles: Iterable[str] = (),
) -> Callable[..., None]:
    """One test for each rule, all from one run. Assign the result to a name that starts `test_`.

    Tests are collected before the engine starts, so `contract` says whose rules to list.
    What else is not given comes from `[tool.plangate.conform]`.
    The rules of `profiles` get tests too; those of other declared profiles share the last test.
    """
    from ..core.rules import rules_of_contract
    from ..spec.profiles import Profile
    from .rule_tests import SharedRun

    names = [rule.name for rule in rules_of_contract(contract, [*map(Profile, profiles)])]
    if not names:
        raise ValueError(f"contract is 'lifecycle' or 'executor', not {contract!r}")
    run = SharedRun(
        contract, engine=engine, command=command, seed=seed, steps=steps, timeout=timeout
    )

    @pytest.mark.parametrize("rule", names)
    def test(rule: str, request: pytest.FixtureRequest) -> None:
        __tracebackhide__ = True
        try:
            run.check(rule, request)
        finally:
            if rule == names[-1]:
                run.check_others(names, request)

    return test


def gate_tests() -> Callable[..., None]:
    """One test for each check of bare `plangate`. Assign it to a name that starts `test_`."""
    from .gate import CHECKS
    from .gate_tests import run_as_test

    @pytest.mark.parametrize("check", CHECKS)
    def test(check: str, request: pytest.FixtureRequest) -> None:
        __tracebackhide__ = True
        run_as_test(check, request.path.parent)

    return test


def explore_tests(
    harness: type | str, *, seconds: float | None = None, quick: bool = False, shares: int = 1
) -> Callable[..., None]:
    """Explore a `Harness` class, or MODULE:CLASS. Assign the result to a name that starts `test_`.

    `shares` divides the schedules among that many tests. pytest-xdist may run them at once, so
    each process needs a store of its own.
    """
    from .explore_tests import run_as_test

    if shares < 1:
        raise ValueError(f"shares is 1 or more, not {shares}")

    @pytest.mark.parametrize("share", range(shares))
    def test(share: int, request: pytest.FixtureRequest) -> None:
        __tracebackhide__ = True
        run_as_test(harness, request, seconds, quick, (share, shares))

    return test


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("plangate")
    group.addoption("--plangate-seed", type=int, help="the seed of plangate's walks")
    group.addoption("--plangate-steps", type=int, help="how many commands plangate sends")
    group.addoption(
        "--plangate-watch",
        action="store_true",
        help="fail if the tests' SQL has a status write that would land on top of a cancel",
    )


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """Before a conftest, or pytest-django, imports the project."""
    if early_config.known_args_namespace.plangate_watch:
        from .watch_plugin import start_watching

        start_watching(early_config)


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    """Under pytest-xdist, give each worker a channel on which to share out a run."""
    from .shards import CHANNEL, Dispatcher

    dispatcher = node.config.stash.setdefault(_DISPATCHER, Dispatcher())
    node.workerinput[CHANNEL] = dispatcher.listen(node.gateway.newchannel())
