"""`[tool.plangate.audit]`."""

import codecs
from datetime import date, datetime
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints, model_validator

from ...spec.lifecycle import COMPLETING_ACTOR, PlanStatus, ProjectStatus
from .table import ONE_OR_MANY, Table


def _upper(value: Any) -> Any:
    return value.upper() if isinstance(value, str) else value


def _as_text(value: Any) -> Any:
    """TOML has dates and times of its own."""
    return value.isoformat() if isinstance(value, date | datetime) else value


def _text_encoding(name: str) -> str:
    try:
        "".encode(name)
        return codecs.lookup(name).name
    except LookupError:
        raise ValueError(f"there is no text encoding {name!r}") from None


Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Words = Annotated[tuple[Text, ...], ONE_OR_MANY]
Kind = Literal["plan", "project"]


class Tables(Table):
    """Where each kind of row is: a table's name or a SELECT, or false if there are none."""

    plans: Text | None = None
    transitions: Text | None = None
    reports: Text | Literal[False] | None = None
    projects: Text | Literal[False] | None = None
    test_runs: Text | Literal[False] | None = None


class Statuses(Table):
    """The lifecycle's status that is nearest to each of a team's own."""

    plan: dict[str, Annotated[PlanStatus, BeforeValidator(_upper)]] = Field(default_factory=dict)
    project: dict[str, Annotated[ProjectStatus, BeforeValidator(_upper)]] = Field(
        default_factory=dict
    )


class AuditOptions(Table):
    source: Text | None = Field(None, repr=False)
    source_env: Text | None = None  # the variable that holds the source, password and all
    since: Annotated[str | int | float | None, BeforeValidator(_as_text)] = None
    actors: Words = Field((COMPLETING_ACTOR, "initiative-evaluate"), min_length=1)
    tables: Tables = Field(default_factory=lambda: Tables.model_validate({}))
    statuses: Statuses = Field(default_factory=lambda: Statuses.model_validate({}))
    # A team's own transition table: the name of one of lint's machines, or written out here.
    machines: dict[Kind, Text | Literal[False] | dict[str, Words]] = Field(default_factory=dict)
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
