"""`[tool.plangate.audit]`."""

import codecs
import re
from datetime import date, datetime
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints, model_validator

from ...spec.lifecycle import COMPLETING_ACTOR, PlanStatus, ProjectStatus
from .table import ONE_OR_MANY, Table

EXPORT_SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson")
LIFECYCLE_ACTORS = (COMPLETING_ACTOR, "initiative-evaluate")

_UNITS = {"s": 1, "m": 60, "h": 3_600, "d": 86_400, "w": 604_800}
_SPAN = r"\s*(\d+(?:\.\d+)?)\s*(s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?)"
_ANY_CASE = BeforeValidator(lambda value: value.upper() if isinstance(value, str) else value)


def _as_text(value: Any) -> Any:
    """TOML has dates and times of its own."""
    return value.isoformat() if isinstance(value, date | datetime) else value


def _text_encoding(name: str) -> str:
    try:
        "".encode(name)
        return codecs.lookup(name).name
    except LookupError:
        raise ValueError(f"there is no text encoding {name!r}") from None


def _seconds(value: Any) -> Any:
    """A span as seconds, or a table of them. False, which switches the limit off, gives 0."""
    if isinstance(value, dict):
        return {key: _seconds(each) for key, each in value.items()}
    if value is False:
        return 0
    text = f"{value}s" if type(value) in (int, float) else str(value).strip().lower()
    seconds = sum(float(count) * _UNITS[unit[0]] for count, unit in re.findall(_SPAN, text))
    if not seconds or not re.fullmatch(f"({_SPAN})+", text):
        raise ValueError(f"{value!r} is not a span such as '90s', '15m', '2h' or '3d', nor false")
    return seconds


def _names(value: Any) -> Any:
    """Says in one message what would otherwise be one for each form."""
    for each in value.values() if isinstance(value, dict) else [value]:
        names = each if isinstance(each, list | tuple) else [each]
        if not names or not all(isinstance(name, str) and name.strip() for name in names):
            raise ValueError(f"{each!r} is not a name or a list of names")
    return value


Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Words = Annotated[tuple[Text, ...], ONE_OR_MANY]
Actors = Annotated[Words | dict[str, Words], BeforeValidator(_names)]
Spans = Annotated[float | dict[str, float | dict[str, float]], BeforeValidator(_seconds)]


class Tables(Table):
    """Where each kind of row is: a table's name or a SELECT, or false if there are none."""

    plans: Text | None = None
    transitions: Text | None = None
    reports: Text | Literal[False] | None = None
    projects: Text | Literal[False] | None = None
    test_runs: Text | Literal[False] | None = None


class Statuses(Table):
    """The lifecycle's status that is nearest to each of a team's own."""

    plan: dict[str, Annotated[PlanStatus, _ANY_CASE]] = Field(default_factory=dict)
    project: dict[str, Annotated[ProjectStatus, _ANY_CASE]] = Field(default_factory=dict)


class AuditOptions(Table):
    source: Text | None = Field(None, repr=False)
    source_env: Text | None = None  # the variable that holds the source, password and all
    since: Annotated[str | int | float | None, BeforeValidator(_as_text)] = None
    histories: dict[Text, Text] = Field(default_factory=dict)  # a table or a SELECT, by machine
    actors: Actors | None = None  # who may complete; a table is by machine
    stuck_after: Spans | None = None  # for all, or by machine, by state, or by both
    tables: Tables = Field(default_factory=Tables)
    statuses: Statuses = Field(default_factory=Statuses)
    # A team's own transition table: the name of one of lint's machines, or written out here.
    machines: dict[str, Text | Literal[False] | dict[str, Words]] = Field(default_factory=dict)
    creation_rows: bool = True
    first_round: Literal[0, 1] | None = None
    other_kinds: Words = ("task", "item", "assembly", "judgement", "request", "decision")
    time_format: Text | None = None
    encoding: Annotated[str, AfterValidator(_text_encoding)] = "utf-8"
    most_findings: int = Field(1_000, ge=1)

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if self.source and self.source_env:
            raise ValueError("give 'source' or 'source-env', not both")
        return self

    @property
    def names_files(self) -> bool:
        """Whether each history is a file's path, so that there need be no source."""
        texts = self.histories.values()
        return bool(texts) and all(text.lower().endswith(EXPORT_SUFFIXES) for text in texts)

    @property
    def is_configured(self) -> bool:
        return bool(self.source or self.source_env or self.names_files)
