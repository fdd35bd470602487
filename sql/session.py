"""One step's statements, run against a catalog instead of a database."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Literal

from .catalog import (
    EVERY_COLUMN,
    TEMPORARY,
    Catalog,
    CatalogEntry,
    EntryPart,
    Name,
    Removal,
    Use,
    column,
)
from .cursor import TokenCursor, UnreadableSql
from .dialects import Grammar
from .footprint import (
    ROW_CHANGES,
    STRUCTURAL,
    Access,
    Action,
    Footprint,
    LockMode,
    Missing,
    Presence,
    RerunVerdict,
)
from .reruns import ObjectChange, Reruns

_USUAL_LOCKS = {
    Action.NAMES: LockMode.ACCESS_SHARE,
    Action.READS: LockMode.ACCESS_SHARE,
    Action.ANNOTATES: LockMode.SHARE_UPDATE_EXCLUSIVE,
    Action.INDEXES: LockMode.SHARE,
    **dict.fromkeys(ROW_CHANGES, LockMode.ROW_EXCLUSIVE),
    **dict.fromkeys((*STRUCTURAL, Action.REPLACES), LockMode.ACCESS_EXCLUSIVE),
}
Mode = Literal["guarded", "conditional", "tolerant", "looping", "indirect", "has_variables"]


class SqlSession:
    """Resolves names, changes the catalog, and records all of it in a footprint.

    Steps share one catalog. `waits_on` tells an ancestor, whose removals have happened, from a step
    that only came earlier in the list.
    """

    def __init__(
        self,
        grammar: Grammar,
        catalog: Catalog,
        run: Callable[["SqlSession", TokenCursor], None],
        *,
        step: int = -1,
        waits_on: Callable[[int], bool] = lambda _: True,
    ) -> None:
        self.grammar, self.catalog, self.step = grammar, catalog, step
        self._run, self._waits_on = run, waits_on
        self.search_path = catalog.search_path or [grammar.default_schema]
        self.footprint, self.reruns = Footprint(), Reruns()
        self.guarded = False  # as with IF EXISTS: it can run twice, whatever is there
        self.conditional = False  # it may not run, so what it makes may be there already
        self.tolerant = False  # a test or a handler allows for what it needs being absent
        self.looping = False  # it is repeated until nothing is left to do
        self.indirect = False
        self.in_transaction = False
        self.has_variables = False  # so a bare name need not be a column
        self.calling: list[str] = []  # the bodies being read, innermost last
        self.called: set[tuple[str, bool, bool, bool]] = set()
        self.until_commit: list[Name] = []  # tables made with ON COMMIT DROP
        self._read: set[tuple[Name, str | None, bool]] = set()

    def run(self, statement: TokenCursor) -> None:
        self._read.clear()
        self._run(self, statement)

    def commit(self) -> None:
        while self.until_commit:
            if entry := self.find(self.until_commit.pop()):
                self.remove(entry, how="dropped it on commit")

    def sibling(self) -> "SqlSession":
        """A session at the same point of the plan, with a footprint of its own."""
        return SqlSession(
            self.grammar, self.catalog, self._run, step=self.step, waits_on=self._waits_on
        )

    @contextmanager
    def within(self, mode: Mode, applies: bool = True) -> Iterator[None]:
        before = getattr(self, mode)
        setattr(self, mode, before or applies)
        try:
            yield
        finally:
            setattr(self, mode, before)

    def new_name(self, parts: Sequence[str], kind: str = "relation") -> Name:
        if kind in ("schema", "extension", "role", "database"):
            return Name(kind, "", parts[-1])
        if len(parts) == 1:
            return Name(kind, self.search_path[0], parts[0])
        has_temp = self.grammar.name in ("sqlite", "duckdb")
        if parts[0] == "temp" and has_temp and not self.catalog.has_schema("temp"):
            return Name(kind, TEMPORARY, parts[-1])
        schema = "main" if (self.grammar.name, parts[-2]) == ("duckdb", "memory") else parts[-2]
        if len(parts) > 2 and self.catalog.databases.setdefault(schema, parts[-3]) != parts[-3]:
            schema = f"{parts[-3]}.{schema}"
        return Name(kind, schema, parts[-1])

    def resolve(self, parts: Sequence[str], kind: str = "relation") -> Name:
        """The name of what `parts` refers to, or else of what it would make."""
        name = self.new_name(parts, kind)
        schemas = [TEMPORARY, *self.search_path] if len(parts) == 1 else [name.schema]
        if not self.grammar.knows_its_schema:
            if len(parts) == 1:
                schemas += self.catalog.schemas_with(name.name)
            elif not self.catalog.has_schema(name.schema):
                schemas.append(self.grammar.default_schema)
        candidates = (Name(kind, schema, name.name) for schema in schemas)
        return next(filter(self.find, candidates), name)

    def has_happened(self, removal: Removal) -> bool:
        return removal.step in (self.step, -1) or self._waits_on(removal.step)

    def find(self, name: Name) -> CatalogEntry | None:
        if entry := self.catalog.entries.get(name):
            return entry
        gone = self.catalog.removed.get(name)
        return gone[0] if gone and not self.has_happened(gone[1]) else None

    def need(self, name: Name, *, optional: bool = False) -> CatalogEntry:
        """The entry; or a stand-in, with a note that it is missing unless it is `optional`."""
        if entry := self.find(name):
            return entry
        if not optional:
            removal = self.catalog.removed.get(name, (None, None))[1]
            unseen = name.schema.partition(".")[0] in self.catalog.attached
            certain = bool(removal) or (self.catalog.complete and not unseen)
            self._note(Missing((name,), None, certain, removal))
        return CatalogEntry(name, open=True, absent=True)

    def relation(self, parts: Sequence[str], *, optional: bool = False) -> CatalogEntry:
        return self.need(self.resolve(parts), optional=optional)

    def mention(self, parts: Sequence[str], kind: str) -> CatalogEntry | None:
        """Use a function, type or role. One that we do not know may be built in."""
        name = self.resolve(parts, kind)
        if entry := self.find(name):
            self.touch(Action.NAMES, name)
        else:
            self._note(Missing((name,), None, False))
        return entry

    def has(self, entry: CatalogEntry, part: EntryPart) -> bool:
        if part.name in entry.columns if part.kind == "column" else part in entry.parts:
            return True
        return part in entry.removed and not self.has_happened(entry.removed[part])

    def need_part(self, entry: CatalogEntry, part: EntryPart, *, certain: bool = True) -> None:
        if not self.has(entry, part):
            self.miss([entry], part, certain=certain)

    def miss(
        self, entries: Sequence[CatalogEntry], part: EntryPart, *, certain: bool = True
    ) -> None:
        """Note that none of these is known to have the part."""
        removal = next((each.removed[part] for each in entries if part in each.removed), None)
        certain &= all(part in each.removed or not each.open for each in entries)
        near = tuple(name for each in entries for name in each.columns) if certain else ()
        self._note(Missing(tuple(each.name for each in entries), part, certain, removal, near))

    def _note(self, missing: Missing) -> None:
        if not (self.guarded or self.tolerant):
            self.footprint.missing[missing] = None

    def touch(
        self,
        action: Action,
        name: Name,
        part: EntryPart | None = None,
        lock: LockMode | None = None,
    ) -> None:
        access, footprint = Access(action, name, part), self.footprint
        if not footprint.accesses.get(access):
            footprint.accesses[access] = not self.indirect
        lock = lock or _USUAL_LOCKS[action]
        if lock > footprint.locks.get(name, 0):
            footprint.locks[name] = lock

    def read(self, name: Name, read_column: str | None = None) -> None:
        """Read rows, and one column of them: through views, and from partitions."""
        pending = [(name, read_column, self.indirect)]
        was_indirect = self.indirect
        while pending:
            if (use := pending.pop()) in self._read:
                continue
            self._read.add(use)
            name, read_column, self.indirect = use
            self.touch(Action.READS, name, column(read_column) if read_column else None)
            if (entry := self.find(name)) is None:
                continue
            if entry.kind == "view":
                pending += [(*each, True) for each in self.behind(entry, read_column)]
            pending += [(name, each, True) for each in entry.generated.get(read_column or "", ())]
            pending += [(c.name, read_column, True) for c in self.catalog.linked("child", name)]
        self.indirect = was_indirect

    def behind(self, view: CatalogEntry, wanted: str | None) -> list[Use]:
        """What a view reads for one of its columns. Notes whatever has gone from under it."""
        if view.problem:
            raise UnreadableSql(f"the definition of {view.name} cannot be read: {view.problem}")
        is_all = wanted == EVERY_COLUMN.name
        uses = view.all_uses() if is_all else [*view.uses, *view.lineage.get(wanted or "", ())]
        for name, used in uses:
            base = self.need(name) if name in self.catalog.removed else self.find(name)
            if base and used and column(used) in base.removed:
                self.need_part(base, column(used))
        return uses

    def may_repeat(self, table: Name) -> bool:
        """Whether a second run comes to this change, and finds the table as the first left it."""
        return not (self.guarded or table in self.reruns.renewed or table in self.reruns.emptied)

    def hazard(self, table: Name, verdict: RerunVerdict, reason: str) -> None:
        if self.may_repeat(table):
            self.reruns.note_hazard(verdict, reason)

    def event(
        self, entry: CatalogEntry, part: EntryPart | None, *, makes: bool, guarded: bool
    ) -> None:
        name, presence, renewed = entry.name, self.footprint.presence, self.reruns.renewed
        if part is None and entry.kind == "index" and entry.parent in renewed:
            return  # it comes and goes with its table
        guarded |= self.guarded
        if (name, part) in presence:
            before = presence[name, part].before
        else:
            before = self._is_there(name, part) if guarded or self.conditional else not makes
        presence[name, part] = Presence(before, makes, None if entry.absent else entry.kind)
        if part is None or name not in renewed:
            self.reruns.note_event((name, part), ObjectChange(makes, guarded))
        if makes and (guarded or self.conditional):
            self.footprint.ensured.add((name, part))

    def _is_there(self, name: Name, part: EntryPart | None) -> bool | None:
        if (entry := self.find(name)) is None:
            return False if self.catalog.complete else None
        return part is None or self.has(entry, part) or (None if entry.open else False)

    def make(
        self, entry: CatalogEntry, *, if_absent: bool = False, or_replace: bool = False
    ) -> None:
        name = entry.name
        existing = self.find(name)
        dropped_here = name in self.catalog.removed and (name, None) in self.reruns.events
        self.event(entry, None, makes=True, guarded=if_absent or or_replace)
        if or_replace and not (existing or self.catalog.complete):
            self.footprint.presence.pop((name, None), None)  # the name may well be there already
        if existing and not or_replace and (if_absent or self.guarded or self.conditional):
            self.touch(Action.MAKES if existing.planned else Action.ANNOTATES, name)
            return
        if dropped_here or not (if_absent or self.conditional):
            self.reruns.renewed.add(name)
        if entry.kind == "view" and dropped_here and self.catalog.removed[name][0].kind == "view":
            self.footprint.destroys.pop(name, None)  # a way to replace it
        self.footprint.scaffolding.discard(name)
        self._need_schema(name.schema)
        self.touch(Action.MAKES, name)
        if existing and entry.kind not in ("index", "function"):
            self.touch(Action.REPLACES, name)
        may_differ = if_absent and not dropped_here and not self.catalog.complete
        entry = entry._replace(planned=self.step >= 0, absent=False, open=entry.open or may_differ)
        self.footprint.made[name] = entry
        self.catalog.put(entry)

    def _need_schema(self, schema: str) -> None:
        if schema in ("", TEMPORARY, self.grammar.default_schema):
            return
        name = Name("schema", "", schema)
        if self.find(name):
            self.touch(Action.NAMES, name)
        elif self.step < 0:  # a schema file need not spell out its schemas
            self.catalog.put(CatalogEntry(name, "schema"))
        elif self.grammar.name == "postgres":
            self.need(name)
        else:
            self.mention([schema], "schema")

    def remove(
        self, entry: CatalogEntry, *, if_present: bool = False, how: str = "dropped it"
    ) -> None:
        self.event(entry, None, makes=False, guarded=if_present)
        if entry.name in self.reruns.renewed:
            self.footprint.scaffolding.add(entry.name)
        self.touch(Action.REMOVES, entry.name)
        self.catalog.remove(entry, Removal(self.step, how))

    def destroy(self, name: Name, what: str) -> None:
        """Note a loss of data, unless it is only the step's own scaffolding."""
        if name not in self.reruns.renewed and name.schema != TEMPORARY:
            self.footprint.destroys.setdefault(name, what)
