"""Step plans: what a model writes before anything runs."""

import re
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    NonNegativeInt,
    RootModel,
    Tag,
    model_validator,
)
from pydantic.json_schema import SkipJsonSchema

SQL_TOOL = "run_sql"
MOST_STEPS = 20_000

Effect = Literal["read", "write", "destructive"]
Scalar = bool | int | float | str | None


def step_id(value: Any) -> int | str:
    """Give `2`, `2.0` and `"2"` one identity."""
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, bool) or not isinstance(value, int | str) or value == "":
        raise ValueError("a step's id is a whole number or a string")
    is_number = isinstance(value, str) and re.fullmatch(r"0|[1-9][0-9]{0,17}", value)
    return int(value) if is_number else value


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else () if value in (None, "", {}) else [value]


def _lowered(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


StepId = Annotated[int | str, BeforeValidator(step_id)]
Resource = Annotated[str, Field(min_length=1, max_length=4096)]


class _Closed(BaseModel):
    """A misspelt key must not pass for an absent one."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class SqlProbe(_Closed):
    """One query. It holds when the first value of its first row is `equals`."""

    sql: str
    equals: Scalar = None

    @property
    def compares(self) -> bool:
        """Whether `equals` was given: null is a value like any other."""
        return "equals" in self.model_fields_set


class FileProbe(_Closed):
    """Holds when the local file exists, and fits what else is given."""

    file: Resource
    min_bytes: NonNegativeInt | None = Field(None, description="Its least size.")
    min_lines: NonNegativeInt | None = Field(None, description="Its least number of lines.")
    contains: str | None = Field(None, description="Text in it.")


class HttpProbe(_Closed):
    """Reads a URL. Holds when the reply has `status`, and its body fits what else is given."""

    http: Resource
    method: str = "GET"
    status: int = 200
    contains: str | None = Field(None, description="Text in the body.")
    equals: Any = Field(None, description="The body, read as JSON. Null is not compared.")

    @model_validator(mode="before")
    @classmethod
    def _flatten(cls, given: Any) -> Any:
        """Models also write `{"url": ...}`, `{"http": {"url": ...}}` and `{"http": "GET ..."}`."""
        if not isinstance(given, dict):
            return given
        flat = dict(given)
        if isinstance(flat.get("http"), dict):
            flat |= flat.pop("http")
        if "url" in flat and "http" not in flat:
            flat["http"] = flat.pop("url")
        if isinstance(url := flat.get("http"), str) and re.match(r"[A-Za-z]+ ", url):
            flat["method"], flat["http"] = url.split(" ", 1)
        return flat


class JobProbe(_Closed):
    """Holds when the job that the step started ends with this status."""

    job: str


class ReturnedProbe(_Closed):
    """Holds when the tool's return value has these fields, or is this value."""

    returned: Any


class Prose(RootModel[str | SkipJsonSchema[dict[str, Any]]]):
    """A sentence, or an object of no known kind. Nothing can evaluate it."""

    model_config = ConfigDict(frozen=True, defer_build=True)


PROBE_MODELS: dict[str, type[BaseModel]] = {
    "sql": SqlProbe,
    "file": FileProbe,
    "http": HttpProbe,
    "job": JobProbe,
    "returned": ReturnedProbe,
}


def _probe_kind(probe: Any) -> str | None:
    keys = type(probe).__pydantic_fields__ if isinstance(probe, BaseModel) else probe
    if not isinstance(keys, dict):
        return "prose" if isinstance(probe, str) else None
    otherwise = "http" if "url" in keys else "prose"
    return next((kind for kind in PROBE_MODELS if kind in keys), otherwise)


Probe = Annotated[
    Annotated[SqlProbe, Tag("sql")]
    | Annotated[FileProbe, Tag("file")]
    | Annotated[HttpProbe, Tag("http")]
    | Annotated[JobProbe, Tag("job")]
    | Annotated[ReturnedProbe, Tag("returned")]
    | Annotated[Prose, Tag("prose")],
    Discriminator(
        _probe_kind,
        custom_error_type="probe",
        custom_error_message='a probe is an object, such as {"sql": "select ...", "equals": 0}',
    ),
]
Probes = Annotated[
    tuple[Probe, ...], BeforeValidator(_listed, json_schema_input_type=list[Probe] | Probe | None)
]
Resources = Annotated[
    tuple[Resource, ...],
    BeforeValidator(_listed, json_schema_input_type=list[Resource] | Resource | None),
]
StepIds = Annotated[
    tuple[StepId, ...],
    BeforeValidator(_listed, json_schema_input_type=list[StepId] | StepId | None),
]


class Step(_Closed):
    """One call of one tool."""

    n: StepId = Field(description="Its id. Numbers mean order: a step waits only on lower ones.")
    tool: str = Field(min_length=1, description="run_sql takes its SQL in args.q.")
    effect: Annotated[Effect, BeforeValidator(_lowered)] = Field(
        description="destructive if it drops or truncates anything with data."
    )
    args: dict[str, Any] = Field(default_factory=dict)
    depends_on: StepIds = Field((), description="The steps that must succeed before it starts.")
    success: Probes = Field((), description="Probes of the world that hold once it has worked.")
    recovery: Probes = Field((), description="Probes that hold only if it has already happened.")
    reads: Resources = Field((), description="Tables, columns, paths or URIs that the tool reads.")
    writes: Resources = Field((), description="Those that it makes or changes.")
    description: str | None = None

    @property
    def sql(self) -> str | None:
        statement = self.args.get("q")
        return statement if self.tool == SQL_TOOL and isinstance(statement, str) else None


class StepPlan(_Closed):
    """Steps, what each waits on, and how to tell that each has worked."""

    steps: tuple[Step, ...] = Field(min_length=1, max_length=MOST_STEPS)
    description: str | None = None
    schema_uri: str | None = Field(None, alias="$schema")
