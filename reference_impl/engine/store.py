"""What the engine needs of storage."""

from typing import Protocol

from .model import Initiative


class StoreError(Exception):
    """Storage failed, and nothing was written."""


class Conflict(StoreError):
    """Another writer got there first. Read again and decide again."""


class Store(Protocol):
    def names(self) -> list[str]:
        """Every initiative's name."""

    def load(self, name: str) -> Initiative | None:
        """The initiative as it is stored now."""

    def save(self, before: Initiative | None, after: Initiative) -> None:
        """Write the whole change or none of it. Raises Conflict unless `before` is still stored."""
