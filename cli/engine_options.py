"""Joins flags and configuration into the suite for one engine."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import ValidationError

from ..core.options.conform import ConformOptions
from ..spec.errors import CannotCheck, describe_invalid
from .config import Config

if TYPE_CHECKING:
    from ..conformance.suite import Suite


def is_own_engine(
    config: Config,
    *,
    engine: str | Callable[[], object] | None = None,
    command: str | None = None,
    **_: object,
) -> bool:
    """Whether this is the engine that the configuration is about, however it was named."""
    from ..conformance.targets import REFERENCES, name_of

    options, name = config.options.conform, engine and name_of(engine)
    if options.engine or options.command:
        return (name, command) in ((None, None), (options.engine, options.command))
    return name not in REFERENCES


def suite_for(
    config: Config,
    *,
    engine: str | Callable[[], object] | None = None,
    command: str | None = None,
    folder: Path = Path(),
    import_path: Sequence[str] = (),
    python_arguments: Sequence[str] = (),
    **numbers: float | None,
) -> "Suite":
    """An engine that is named here runs in `folder`; a configured one, beside the configuration."""
    from ..conformance.suite import Suite
    from ..conformance.targets import target_of

    given = {name: value for name, value in numbers.items() if value is not None}
    try:
        options = ConformOptions.model_validate(
            config.options.conform.model_dump(by_alias=True) | given
        )
    except ValidationError as error:
        raise CannotCheck(describe_invalid(error)) from None
    if engine is None and command is None:
        engine, command, folder = options.engine, options.command, config.root
    target = target_of(
        engine=engine,
        command=command,
        timeout=options.timeout,
        folder=folder,
        import_path=import_path,
        python_arguments=python_arguments,
    )
    return Suite(target, options, config.root)
