"""How a job's body says that its work happened. Outside `explore`, these do nothing."""

from .points import passage
from .strands import StoreCall


def effect(name: str) -> None:
    """Record that the work called `name` happened. The actor may be paused, or die, just before."""
    if through := passage(StoreCall, str(name), "effect"):
        through.arrive()


async def aeffect(name: str) -> None:
    """As `effect`, and other tasks may run meanwhile."""
    if through := passage(StoreCall, str(name), "effect"):
        await through.arrive_awaiting()
