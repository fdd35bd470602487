"""Short ways to run the suite in this process."""

from pathlib import Path

from plangate.conformance.driver.blame import failure_of
from plangate.conformance.driver.outcome import merged
from plangate.conformance.driver.runner import ConformRun
from plangate.conformance.driver.session import Session
from plangate.conformance.suite import Suite
from plangate.conformance.targets import target_of
from plangate.core.options.conform import DEFAULT_STEPS, ConformOptions


def target(engine, timeout=60, folder=None):
    """`engine` is an adapter's factory, or a shell command."""
    factory, command = (None, engine) if isinstance(engine, str) else (engine, None)
    return target_of(engine=factory, command=command, timeout=timeout, folder=folder or Path.cwd())


def suite(engine, folder, *, timeout=60, **options):
    return Suite(target(engine, timeout, folder), ConformOptions.model_validate(options), folder)


def first_failure(factory, *, seed=0, steps=DEFAULT_STEPS):
    """The outcome of a run that stops at its first failure."""
    return merged(ConformRun(target(factory), seed, steps, fail_fast=True).shards())


def replayed(factory, trace, *, clamp=False):
    with Session(target(factory)) as session:
        return failure_of(session, trace, session.new_oracle(), clamp=clamp)
