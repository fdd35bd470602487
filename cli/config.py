"""Finds and loads `[tool.plangate]`."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ..core.files import read_text
from ..core.options.root import Options
from ..spec.errors import CannotCheck, describe_invalid
from .git import repository_root

MOST_BYTES = 5_000_000


@dataclass(frozen=True, slots=True)
class Config:
    options: Options
    root: Path  # paths in the options are relative to this folder
    path: Path | None = None  # None when no file configures plangate


def load_config(path: Path | None = None, *, start: Path | None = None) -> Config:
    """Load `path`, or else the nearest configuration from `start` up to the repository's root."""
    if path is not None:
        if (config := _read(path)) is None:
            raise CannotCheck(f"{path}: no [tool.plangate] table")
        return config
    start = start or Path.cwd()
    for folder in project_folders(start):
        if config := config_at(folder):
            return config
    return Config(Options.model_validate({}), start)


def config_at(folder: Path) -> Config | None:
    file = folder / "pyproject.toml"
    return _read(file) if file.is_file() else None


def project_folders(start: Path) -> list[Path]:
    """Where a project round `start` may have its root, nearest first. The repository's is last."""
    above, top = [start, *start.parents], repository_root(start)
    inside = above[: above.index(top) + 1] if top else above
    roots = [each for each in inside if each == top or (each / "pyproject.toml").is_file()]
    return roots or [start]


def own_table(text: str, path: Path) -> dict[str, Any] | None:
    """The `[tool.plangate]` of a TOML text, as it is written."""
    try:
        tools = tomllib.loads(text).get("tool")
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise CannotCheck(f"{path}: not valid TOML: {error}") from None
    table = tools.get("plangate") if isinstance(tools, dict) else None
    if table is not None and not isinstance(table, dict):
        raise CannotCheck(f"{path}: tool.plangate is not a table")
    return table


def parse_options(text: str, path: Path) -> Options | None:
    table = own_table(text, path)
    try:
        return None if table is None else Options.model_validate(table)
    except ValidationError as error:
        raise CannotCheck(f"{path}: {describe_invalid(error, root='tool.plangate')}") from None


def _read(path: Path) -> Config | None:
    options = parse_options(read_text(path, most_bytes=MOST_BYTES), path)
    return None if options is None else Config(options, path.absolute().parent, path)
