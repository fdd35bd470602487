"""The contracts, and which of them an engine asks for in its `hello`."""

from collections.abc import Collection
from difflib import get_close_matches

from ..spec.commands import PROTOCOL
from ..spec.replies import Hello
from .driver.contract import Contract
from .driver.link import EngineBroke
from .executor.contract import ExecutorContract
from .lifecycle.contract import LifecycleContract

CONTRACTS = (LifecycleContract, ExecutorContract)
_SLIP = 0.82  # how like a capability a name must be, to be taken for a slip


def contract_of(capabilities: Collection[str]) -> Contract:
    """An engine that never said hello is reported under the first."""
    kind = next((each for each in CONTRACTS if each.name in capabilities), CONTRACTS[0])
    return kind(capabilities)


def contract_for(hello: Hello) -> Contract:
    if hello.protocol != PROTOCOL:
        raise EngineBroke(f"the engine speaks protocol {hello.protocol}, and plangate {PROTOCOL}")
    names = [repr(each.name) for each in CONTRACTS]
    declared = sum(each.name in hello.capabilities for each in CONTRACTS)
    if declared != 1:
        both = ", and only one of them" if declared else ""
        raise EngineBroke(f"the engine must declare the capability {' or '.join(names)}{both}")
    contract = contract_of(hello.capabilities)
    known = contract.capabilities
    for name in hello.capabilities:
        # Other names may be later capabilities, but a slip would switch checks off unseen.
        spelt = name.strip().lower().replace("_", "-")
        if name not in known and (near := get_close_matches(spelt, known, 1, _SLIP)):
            raise EngineBroke(f"there is no capability {name!r}; did you mean {near[0]!r}?")
    return contract
