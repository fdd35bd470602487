"""Models of the state machine libraries: what each would build from the calls that it gets."""

from typing import Any

from . import django_fsm, langgraph, statemachine, transitions

_BY_PACKAGE: dict[str, dict[str, Any]] = {
    "django_fsm": django_fsm.NAMES,
    "langgraph": langgraph.NAMES,
    "statemachine": statemachine.NAMES,
    "transitions": transitions.NAMES,
}


def modelled(dotted: str) -> Any:
    """The model of a name such as `transitions.extensions.LockedMachine`, if there is one."""
    return _BY_PACKAGE.get(dotted.partition(".")[0], {}).get(dotted.rpartition(".")[2])
