"""How a value holds the done state."""

from typing import Literal, NamedTuple

from ..reading.tree import Node


class Wrap(NamedTuple):
    """One layer round the state. A key of None is any position or key.

    `choice` is an item that stands among other states, and `result` is what a function returns.
    """

    kind: Literal["item", "choice", "key", "value", "field", "result"]
    key: int | str | None = None


class Taint(NamedTuple):
    # bare: a string that nothing has tied to the states yet. sql: a string that holds the state.
    form: Literal["member", "bare", "sql"]
    wraps: tuple[Wrap, ...] = ()  # outermost first
    sql: str = ""
    is_drawn: bool = False  # it was taken out of a collection of several states
    is_sought: bool = False  # it was put in a filter, so what holds it is a query
    is_encoded: bool = False  # it was swapped for a code, which only a status field stores
    holder: Node | None = None  # the class that supplies it to code which it inherits

    @property
    def outer(self) -> str:
        return self.wraps[0].kind if self.wraps else ""

    @property
    def is_member(self) -> bool:
        """Whether it is the state itself, or its code."""
        return self.form == "member" and not self.wraps

    @property
    def is_sequence(self) -> bool:
        return self.outer in ("item", "choice")

    @property
    def is_one_of_many(self) -> bool:
        """Whether it is a key or one in a list of states, as in a filter or a table."""
        return any(wrap.kind in ("choice", "key") for wrap in self.wraps)

    @property
    def name(self) -> str | None:
        """The key or field that holds the state itself, or its code."""
        key = self.wraps[-1].key if self.wraps else None
        return key if isinstance(key, str) else None

    @property
    def keyword(self) -> str | None:
        """The key of the outermost layer, as `**` would pass it."""
        return key if isinstance(key := self.wraps[0].key, str) else None

    def within(self, *wraps: Wrap) -> "Taint":
        return self._replace(wraps=(*wraps, *self.wraps))

    def inner(self) -> "Taint":
        is_drawn = self.is_drawn or self.outer in ("choice", "key")
        return self._replace(wraps=self.wraps[1:], is_drawn=is_drawn)

    def as_dict(self) -> "Taint":
        """The same fields, as keys."""
        return self.inner().within(Wrap("value", self.wraps[0].key))

    def as_member(self) -> "Taint":
        return self._replace(form="member") if self.form == "bare" else self

    def encoded(self) -> "Taint | None":
        return self._replace(is_encoded=True) if self.is_member else None

    def as_bare(self) -> "Taint":
        return self._replace(form="bare") if self.form == "member" else self

    def shuffled(self) -> "Taint":
        """The same collection, with positions forgotten."""
        return self.inner().within(Wrap(self.wraps[0].kind)) if self.is_sequence else self

    def iterated(self) -> "Taint | None":
        return self.inner() if self.outer in ("item", "choice", "key", "field") else None

    def at(self, key: int | str | None) -> "Taint | None":
        """What a subscript gives, where None is a key that is not known."""
        if self.outer in ("", "key", "result"):
            return None
        own = self.wraps[0].key
        is_comparable = own is not None and type(own) is type(key)
        return None if is_comparable and own != key else self.inner()
