"""The keys of `plangate lint`, which sit directly under `[tool.plangate]`."""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from .table import ONE_OR_MANY, Table


def _dotted(name: str) -> str:
    # Module names come from file names, which need not be identifiers: 0002_backfill.
    dotted = name.strip().replace(":", ".")
    if not all(dotted.split(".")) or "/" in dotted:
        raise ValueError(f"{name!r} is not a dotted name such as 'app.enums.PlanStatus'")
    return dotted


def _column(name: str) -> str:
    if "." not in name or not all(name.split(".")):
        raise ValueError(f"{name!r} is not of the form 'table.column'")
    return name


def _edge(text: Any) -> Any:
    ends = [end.strip() for end in text.split("->")] if isinstance(text, str) else []
    if len(ends) != 2 or not all(ends):
        raise ValueError(f"{text!r} is not of the form 'FROM -> TO'")
    return ends


_NAMED_OR_WRITTEN = AfterValidator(
    lambda value: _dotted(value) if isinstance(value, str) else value
)
Dotted = Annotated[str, AfterValidator(_dotted)]
Words = Annotated[tuple[str, ...], ONE_OR_MANY]
DottedNames = Annotated[tuple[Dotted, ...], ONE_OR_MANY]


class MachineOptions(Table):
    """One status machine. `states` and `transitions` are dotted names, or are written out."""

    states: Annotated[str | tuple[str, ...] | None, _NAMED_OR_WRITTEN] = None
    transitions: Annotated[str | dict[str, Words] | None, _NAMED_OR_WRITTEN] = None
    values: dict[str, str | int] = Field(default_factory=dict)  # what each state is stored as
    done: str
    done_from: Words | None = None
    initial: Words | None = None
    terminal: Words | None = None
    unconditional: Words | None = None
    forbidden: tuple[Annotated[tuple[str, str], BeforeValidator(_edge)], ...] | None = None
    writers: DottedNames | None = None
    readers: DottedNames = ()
    interrupts: Words | None = None
    reopens: DottedNames = ()
    column: Annotated[str, AfterValidator(_column)] | None = None

    @model_validator(mode="after")
    def _has_what_its_rules_need(self) -> Self:
        if self.states is None and self.transitions is None:
            raise ValueError("a machine needs 'states' or 'transitions'")
        if self.unconditional is not None and self.transitions is None:
            raise ValueError("'unconditional' needs 'transitions'")
        return self

    @property
    def is_in_source(self) -> bool:
        return isinstance(self.states, str) or isinstance(self.transitions, str)

    @property
    def switches_a_rule_on(self) -> bool:
        keys = self.writers, self.done_from, self.terminal, self.forbidden, self.initial
        return bool(self.transitions or self.column) or any(key is not None for key in keys)


class MustCall(Table):
    caller: Dotted
    callee: Dotted


class LintOptions(Table):
    source: Words | None = None
    exclude: Words = ()
    readers: DottedNames = ()
    machines: dict[str, MachineOptions] = Field(default_factory=dict)
    must_call: tuple[MustCall, ...] = ()

    @property
    def asks_for_lint(self) -> bool:
        """A machine that is only a list of words, with no writers, is there for other commands."""
        return bool(self.must_call) or any(
            each.is_in_source or each.transitions or each.writers is not None
            for each in self.machines.values()
        )
