"""The base of every configuration table."""

from collections.abc import Callable
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, model_validator

from ...spec.errors import did_you_mean, refusing_unknown_keys
from ..rules import catalogue


class Table(BaseModel):
    """Keys are kebab-case, and an unknown one is an error that names the nearest right one."""

    model_config = ConfigDict(
        alias_generator=lambda name: name.replace("_", "-"), frozen=True, defer_build=True
    )

    @model_validator(mode="wrap")
    @classmethod
    def _name_every_problem(cls, table: Any, validate: Callable[[Any], Self]) -> Self:
        keys = [field.alias or name for name, field in cls.model_fields.items()]
        return refusing_unknown_keys(table, keys, validate)


def _known_rule(name: str) -> str:
    if name not in catalogue():
        raise ValueError(f"there is no rule {name!r}{did_you_mean(name, catalogue())}")
    return name


RuleName = Annotated[str, AfterValidator(_known_rule)]
ONE_OR_MANY = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
