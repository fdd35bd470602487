"""What exists in a database at one point of a plan."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

TEMPORARY = "pg_temp"
_NONE: Mapping[Any, Any] = {}


class Name(NamedTuple):
    """Tables, views, indexes and sequences share the kind "relation"."""

    kind: str
    schema: str
    name: str

    def __str__(self) -> str:
        dotted = f"{self.schema}.{self.name}" if self.schema else self.name
        return dotted if self.kind in ("relation", "file") else f"{self.kind} {dotted}"


class EntryPart(NamedTuple):
    """A column, constraint, trigger or policy of a table."""

    kind: str
    name: str


def column(name: str) -> EntryPart:
    return EntryPart("column", name)


EVERY_COLUMN = column("*")
Use = tuple[Name, str | None]  # a relation, and one of its columns or just its rows
Link = Literal["view", "index", "child", "referrer"]


def is_made_up(name: str) -> bool:
    """Whether a server may have chosen it for a constraint, index or sequence, out of our sight."""
    suffix = name.rstrip("0123456789").rpartition("_")[2]
    return suffix in ("pkey", "fkey", "key", "check", "excl", "null", "idx", "seq")


def describe(name: Name, part: EntryPart | None) -> str:
    if part is None or part == EVERY_COLUMN:
        return str(name)
    return f"{name}.{part.name}" if part.kind == "column" else f"{part.kind} {part.name} on {name}"


class Constraint(NamedTuple):
    columns: tuple[str, ...] = ()
    unique: bool = False
    references: Name | None = None
    cascades: bool = False  # a delete in the parent changes this table
    follows: tuple[str, ...] = ()  # as does an update of these columns of the parent
    nulls_collide: bool = False


class Routine(NamedTuple):
    """A function's body, or a trigger's."""

    body: str
    events: frozenset[str] = frozenset()
    enabled: bool = True


class Removal(NamedTuple):
    step: int
    how: str  # "dropped it" or "renamed it to x"


class CatalogEntry(NamedTuple):
    """One object. Entries are never changed, so catalogs can share them."""

    name: Name
    kind: str = "table"
    columns: tuple[str, ...] = ()
    open: bool = False  # it may have other columns too
    absent: bool = False  # a stand-in for something that was asked for and is not there
    planned: bool = False  # a step made it
    parent: Name | None = None  # of an index, a partition, or a view that can be written to
    unique: bool = False  # an index over `columns`
    nulls_collide: bool = False
    uses: tuple[Use, ...] = ()  # what a view reads whichever columns are asked for
    lineage: Mapping[str, tuple[Use, ...]] = _NONE  # and for each column
    parts: Mapping[EntryPart, Constraint | Routine | None] = _NONE
    removed: Mapping[EntryPart, Removal] = _NONE
    generated: Mapping[str, tuple[str, ...]] = _NONE  # from which columns
    holders: tuple[tuple[Name, str], ...] = ()  # of a type: the columns that have it
    body: str | None = None  # of a function
    problem: str | None = None  # why its definition could not be read

    def all_uses(self) -> list[Use]:
        return [*self.uses, *(use for uses in self.lineage.values() for use in uses)]

    def constraints(self) -> dict[EntryPart, Constraint]:
        return {part: each for part, each in self.parts.items() if isinstance(each, Constraint)}

    def keys_to(self, table: Name) -> dict[EntryPart, Constraint]:
        return {part: key for part, key in self.constraints().items() if key.references == table}

    def with_parts(self, parts: Mapping[EntryPart, Constraint | Routine | None]) -> "CatalogEntry":
        return self._replace(parts={**self.parts, **parts})

    def with_uses(self, moved: Callable[[Use], Use]) -> "CatalogEntry":
        lineage = {output: tuple(map(moved, uses)) for output, uses in self.lineage.items()}
        return self._replace(uses=tuple(map(moved, self.uses)), lineage=lineage)

    def links(self) -> Iterator[tuple[Link, Name]]:
        if self.parent and self.kind in ("index", "table"):
            yield "index" if self.kind == "index" else "child", self.parent
        for name, _ in self.all_uses():
            yield "view", name
        for constraint in self.constraints().values():
            if constraint.references:
                yield "referrer", constraint.references


@dataclass(slots=True)
class Catalog:
    complete: bool  # if not, whatever a step asks for is taken to exist
    entries: dict[Name, CatalogEntry] = field(default_factory=dict)
    removed: dict[Name, tuple[CatalogEntry, Removal]] = field(default_factory=dict)
    databases: dict[str, str] = field(default_factory=dict)  # the first seen round each schema
    attached: set[str] = field(default_factory=set)  # schemas whose contents we cannot see
    search_path: list[str] = field(default_factory=list)  # if not the dialect's default
    labels: dict[str, Name] = field(default_factory=dict)  # that steps add to enum types
    file: str | None = None  # of a live SQLite database
    _links: dict[tuple[Link, Name], dict[Name, None]] = field(default_factory=dict)
    _schemas: dict[str, dict[str, None]] = field(default_factory=dict)  # by a relation's name

    def copy(self) -> "Catalog":
        return Catalog(
            self.complete,
            dict(self.entries),
            dict(self.removed),
            dict(self.databases),
            set(self.attached),
            self.search_path,
            dict(self.labels),
            self.file,
            {key: dict(names) for key, names in self._links.items()},
            {key: dict(schemas) for key, schemas in self._schemas.items()},
        )

    def put(self, entry: CatalogEntry) -> None:
        if entry.absent and self.complete:
            return
        name = entry.name
        self.entries[name] = entry
        self.removed.pop(name, None)
        self._schemas.setdefault(name.name, {})[name.schema] = None
        for link in entry.links():
            self._links.setdefault(link, {})[name] = None

    def remove(self, entry: CatalogEntry, removal: Removal) -> None:
        self.entries.pop(entry.name, None)
        self.removed[entry.name] = entry, removal
        for link in entry.links():
            self._links.get(link, {}).pop(entry.name, None)

    def linked(self, link: Link, name: Name) -> list[CatalogEntry]:
        """The views or indexes on a relation, its partitions, or the tables that refer to it."""
        found = filter(None, map(self.entries.get, self._links.get((link, name), ())))
        return [entry for entry in found if (link, name) in entry.links()]

    def schemas_with(self, name: str) -> list[str]:
        return list(self._schemas.get(name, ()))

    def in_schema(self, schema: str) -> list[CatalogEntry]:
        return [entry for name, entry in self.entries.items() if name.schema == schema]

    def has_schema(self, schema: str) -> bool:
        return Name("schema", "", schema) in self.entries

    def redirect(self, old: Name, new: Name, *, views: bool) -> None:
        """After a rename, point at the new name whatever pointed at the old one."""
        for entry in (*self.linked("index", old), *self.linked("child", old)):
            self.put(entry._replace(parent=new))
        for entry in self.linked("referrer", old):
            keys = {part: key._replace(references=new) for part, key in entry.keys_to(old).items()}
            self.put(entry.with_parts(keys))
        for view in self.linked("view", old) if views else ():
            moved = view.with_uses(lambda use: (new, use[1]) if use[0] == old else use)
            self.put(moved._replace(parent=new) if view.parent == old else moved)

    def redirect_column(self, table: Name, old: str, new: str, *, views: bool) -> None:
        for index in self.linked("index", table):
            self.put(index._replace(columns=renamed(index.columns, old, new)))
        for view in self.linked("view", table) if views else ():
            self.put(view.with_uses(lambda use: (table, new) if use == (table, old) else use))


def renamed(columns: tuple[str, ...], old: str, new: str) -> tuple[str, ...]:
    return tuple(new if each == old else each for each in columns)
