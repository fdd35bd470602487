"""The configured machines, for the commands that judge by one and read no source themselves."""

from ..machine.configured import configured_machine
from ..machine.model import Machine
from ..spec.errors import CannotCheck, did_you_mean
from .config import Config


def machine_named(config: Config, name: str) -> Machine:
    if (options := config.options.machines.get(name)) is None:
        hint = did_you_mean(name, config.options.machines)
        raise CannotCheck(f"there is no [tool.plangate.machines.{name}]{hint}")
    if not options.is_in_source:
        return configured_machine(name, options)
    # Most machines for these commands are written out, and need none of lint.
    from ..checkers.source.job import LintJob
    from ..checkers.source.machine import read_machine

    return read_machine(LintJob(config.options, config.root, config.path), name)
