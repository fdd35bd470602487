"""The base of every configuration table."""

from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, model_validator

from ...spec.errors import did_you_mean
from ..rules import catalogue


class Table(BaseModel):
    """Keys are kebab-case, and an unknown one is an error that names the nearest right one."""

    model_config = ConfigDict(
        alias_generator=lambda name: name.replace("_", "-"), frozen=True, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, table: Any) -> Any:
        keys = [field.alias or name for name, field in cls.model_fields.items()]
        for key in table if isinstance(table, dict) else ():
            if key not in keys:
                raise ValueError(f"unknown key {key!r}{did_you_mean(str(key), keys)}")
        return table


def _known_rule(name: str) -> str:
    if name not in catalogue():
        raise ValueError(f"there is no rule {name!r}{did_you_mean(name, catalogue())}")
    return name


RuleName = Annotated[str, AfterValidator(_known_rule)]
ONE_OR_MANY = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
