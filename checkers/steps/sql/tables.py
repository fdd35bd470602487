"""The columns and constraints of a table, for CREATE TABLE and ALTER TABLE alike."""

from collections.abc import Sequence
from dataclasses import replace

from sqlglot import exp

from .catalog import Constraint, Entry, Name, Part, Removal, Routine, column, renamed
from .changes import reader
from .cursor import Cursor, Unreadable, tokenize
from .footprint import Action, Lock, Rerun
from .queries import Scope
from .session import Session

_CONSTRAINTS = {"CONSTRAINT", "PRIMARY KEY", "FOREIGN KEY", "UNIQUE", "CHECK"}
_MYSQL_INDEXES = {"KEY", "INDEX", "FULLTEXT", "SPATIAL"}
_AFTER_TYPE = {
    *_CONSTRAINTS,
    *[
        "(",
        "[",
        "<",
        "NOT",
        "NULL",
        "DEFAULT",
        "REFERENCES",
        "GENERATED",
        "COLLATE",
        "AS",
        "ON",
        "COMMENT",
        "OPTIONS",
        "ARRAY",
    ],
    *[
        "WITH",
        "WITHOUT",
        "VARYING",
        "PRECISION",
        "UNSIGNED",
        "SIGNED",
        "ZEROFILL",
        "CHARACTER",
        "CHARSET",
        "BINARY",
    ],
    *[
        "AUTO_INCREMENT",
        "AUTOINCREMENT",
        "IDENTITY",
        "FIRST",
        "AFTER",
        "STORAGE",
        "COMPRESSION",
        "MASKING",
        "TAG",
    ],
    *[
        "YEAR",
        "MONTH",
        "DAY",
        "HOUR",
        "MINUTE",
        "SECOND",
        "INVISIBLE",
        "VISIBLE",
        "SRID",
        "KEY",
        "USING",
        "CHAR",
        "VARCHAR",
    ],
    "CHARACTER SET",
}


def starts_constraint(item: Cursor) -> bool:
    is_index = item.grammar.name == "mysql" and item.word in _MYSQL_INDEXES
    excludes = item.word == "EXCLUDE" and item.ahead(1) in ("USING", "(")
    return item.word in _CONSTRAINTS or is_index or excludes


def index_name(session: Session, table: Name, name: str) -> Name:
    """MySQL's indexes are named within their table, and the others' within its schema."""
    if session.grammar.name == "mysql":
        return Name("index", str(table), name.lower())
    return table._replace(name=name)


class Table:
    """Edits one table. One that `is_new` is not in the catalog yet, and needs no notes."""

    def __init__(self, session: Session, entry: Entry, *, is_new: bool = False) -> None:
        self.session, self.entry, self.is_new = session, entry, is_new
        self.name, self.reads_rows = entry.name, True

    def _set(self, entry: Entry) -> None:
        self.entry = entry
        if not self.is_new:
            self.session.catalog.put(entry)

    def add(
        self,
        part: Part,
        value: Constraint | Routine | None = None,
        *,
        guarded: bool = False,
        lock: Lock | None = None,
    ) -> None:
        entry, session = self.entry, self.session
        if not self.is_new:
            session.event(self.name, part, makes=True, guarded=guarded)
            session.touch(Action.MAKES, self.name, part, lock)
        removed = {key: each for key, each in entry.removed.items() if key != part}
        if part.kind != "column":
            self._set(replace(entry, parts={**entry.parts, part: value}, removed=removed))
        elif part.name not in entry.columns:
            self._set(replace(entry, columns=(*entry.columns, part.name), removed=removed))

    def drop(self, part: Part, *, guarded: bool = False, how: str = "dropped it") -> None:
        entry, session = self.entry, self.session
        if not guarded:
            self.need(part)
        session.event(self.name, part, makes=False, guarded=guarded)
        session.touch(Action.REMOVES, self.name, part)
        parts = {key: each for key, each in entry.parts.items() if key != part}
        columns = tuple(each for each in entry.columns if column(each) != part)
        removed = {**entry.removed, part: Removal(session.step, how)}
        self._set(replace(entry, columns=columns, parts=parts, removed=removed))

    def rename(self, part: Part, new: str) -> None:
        before, session = self.entry, self.session
        self.drop(part, how=f"renamed it to {new}")
        self.add(part._replace(name=new), before.parts.get(part))
        session.hazard(self.name, Rerun("changes-again", f"it renames {part.name} again"))
        if part.kind == "column" and part.name in before.columns:
            parts = {
                key: replace(each, columns=renamed(each.columns, part.name, new))
                if isinstance(each, Constraint)
                else each
                for key, each in before.parts.items()
            }
            columns = renamed(before.columns, part.name, new)
            self._set(replace(self.entry, columns=columns, parts=parts))
            views = session.grammar.views_follow_renames
            session.catalog.redirect_column(self.name, part.name, new, views=views)

    def need(self, part: Part) -> None:
        # We do not reproduce every name that a server makes up for a constraint.
        suffix = part.name.rstrip("0123456789").rpartition("_")[2]
        made_up = suffix in ("pkey", "fkey", "key", "check", "excl", "null")
        is_sure = part.kind == "column" or (self.session.grammar.name == "postgres" and not made_up)
        self.session.need_part(self.entry, part, certain=is_sure or part in self.entry.removed)

    def use(self, columns: Sequence[str], *, reads: bool = True) -> None:
        for name in () if self.is_new else columns:
            self.need(column(name))
            if reads and self.reads_rows:
                self.session.read(self.name, name)
            self.session.touch(Action.NAMES, self.name, column(name))

    def expression(self, code: Cursor, *, reads: bool = True) -> list[str]:
        """Resolve an expression over this table's rows. Returns the columns that it uses."""
        if self.is_new or self.session.step < 0:
            return []
        reading = reader(self.session)
        scope = Scope(sources=[(self.session.grammar.column(self.name.name), self.entry)])
        reading.walk([code.parse(exp.Condition)], scope)
        for name, used in reading.uses:
            self.session.touch(
                Action.READS if reads else Action.NAMES, name, column(used) if used else None
            )
        return [used for name, used in reading.uses if used and name == self.name]

    def add_column(self, item: Cursor, *, guarded: bool = False) -> None:
        name = item.column()
        self.column_type(item)
        self.add(column(name), guarded=guarded)
        if not (self.is_new or guarded) and not {"DEFAULT", "AS", "SERIAL", "BIGSERIAL", "NOT"} & {
            *item.words
        }:
            self.session.footprint.empty.add((self.name, column(name)))
        label = None
        while item:
            if item.take("CONSTRAINT"):
                label = item.column()
            elif key := item.take("PRIMARY KEY", "UNIQUE", "CHECK"):
                self._store(label, key, Constraint((name,), unique=key != "CHECK"), guarded=True)
            elif item.take("REFERENCES"):
                reference = self._reference(item, [name], validates=False)
                self._store(label, "FOREIGN KEY", reference, guarded=True)
            elif item.take("NEXTVAL") and item.word == "(":
                if sequence := item.group().string():
                    name_ = self.session.resolve(tokenize(item.grammar, sequence).name())
                    self.session.touch(Action.NAMES, self.session.need(name_).name)
            elif item.take("AS") and item.word == "(":
                self.expression(item.group())
            else:
                item.skip()

    def column_type(self, item: Cursor) -> None:
        grammar = self.session.grammar.name
        if grammar == "sqlite" or (grammar == "duckdb" and item.word in ("AS", "GENERATED")):
            return  # a type is optional, and may be any words
        if not item or item.word in ("NOT", "NULL", "DEFAULT", *_CONSTRAINTS):
            raise item.unexpected("a type")
        is_ours = item.tokens[item.at].token_type.name in ("VAR", "IDENTIFIER")
        parts = item.name()
        if is_ours:
            self.session.mention(parts, "type")
        if item and item.word not in _AFTER_TYPE:
            raise item.unexpected("a constraint after the column's type")

    def add_constraint(self, item: Cursor) -> None:
        guarded = False
        label = None
        if item.take("CONSTRAINT") and not starts_constraint(item):
            guarded = bool(item.take("IF NOT EXISTS"))
            label = item.column()
        validates = not item.has("NOT VALID")
        kind = item.expect(
            "PRIMARY KEY", "UNIQUE", "FOREIGN KEY", "CHECK", "EXCLUDE", "NOT NULL", *_MYSQL_INDEXES
        )
        if item.take("USING INDEX"):
            index = self.session.need(index_name(self.session, self.name, item.name()[-1]))
            self.session.remove(index, how="made it a constraint")
            self._store(label or index.name.name, kind, Constraint(index.columns, unique=True))
        elif kind == "CHECK":
            used = self.expression(item.group(), reads=validates)
            self._store(label, kind, Constraint(tuple(used[:1])), guarded=guarded)
        elif kind in ("EXCLUDE", "NOT NULL"):
            self._store(label, kind, Constraint())
        else:
            item.take("KEY", "INDEX")
            guarded |= bool(item.take("IF NOT EXISTS"))
            if self.session.grammar.name == "mysql" and item.word not in ("(", "USING"):
                label = label or item.column()
            item.until(("(",))
            columns = [each.column() for each in item.group().items() if each.word != "("]
            self.use(columns, reads=validates)
            if kind == "FOREIGN KEY":
                item.expect("REFERENCES")
                constraint = self._reference(item, columns, validates=validates and not self.is_new)
            else:
                constraint = Constraint(tuple(columns), unique=kind not in _MYSQL_INDEXES)
            self._store(label, kind, constraint, guarded=guarded)

    def _reference(self, item: Cursor, columns: Sequence[str], *, validates: bool) -> Constraint:
        session, parts = self.session, item.name()
        is_own = self.is_new and session.new_name(parts) == self.name
        parent = (
            self.entry
            if is_own
            else session.relation(parts, optional=session.grammar.name == "sqlite")
        )
        keys = item.columns() if item.word == "(" else []
        if not is_own:
            session.touch(Action.NAMES, parent.name, lock=Lock.SHARE_ROW_EXCLUSIVE)
            Table(session, parent).use(keys, reads=validates)
            if validates:
                session.read(parent.name)
            for index in session.catalog.linked("index", parent.name):
                if index.unique and set(index.columns) == set(keys):
                    session.touch(Action.NAMES, index.name)
            session.footprint.related.append((parent.name, self.name))
        cascades = item.has("ON DELETE CASCADE") or item.has("ON DELETE SET")
        return Constraint(tuple(columns), references=parent.name, cascades=cascades)

    def _store(
        self, label: str | None, kind: str, constraint: Constraint, *, guarded: bool = False
    ) -> None:
        if label and self.is_new:
            self.session.touch(Action.ANNOTATES, self.name, Part("constraint", label))
        if label is None:
            suffix = {"PRIMARY KEY": "pkey", "FOREIGN KEY": "fkey", "CHECK": "check"}.get(
                kind, "key"
            )
            named_after = () if suffix == "pkey" else constraint.columns
            label = "_".join((self.name.name, *named_after, suffix))
            if suffix != "pkey" and not guarded and not self.is_new:
                guarded = True  # the server picks a new name each time
                reason = f"it adds a second, unnamed constraint to {self.name}"
                self.session.hazard(self.name, Rerun("changes-again", reason))
        lock = Lock.SHARE_ROW_EXCLUSIVE if constraint.references else None
        self.add(Part("constraint", label), constraint, guarded=guarded, lock=lock)

    def define(self, elements: Cursor) -> None:
        """Read the bracketed list of a CREATE TABLE."""
        if elements.words[-1:] == [","] and self.session.grammar.name in (
            "postgres",
            "sqlite",
            "mysql",
        ):
            raise Unreadable("a comma has no column after it")
        for item in elements.items():
            if item.take("LIKE"):
                self.copy(
                    self.session.relation(item.name()),
                    keys=item.has("INCLUDING ALL") or item.has("INCLUDING INDEXES"),
                )
            elif starts_constraint(item):
                self.add_constraint(item)
            elif len(item.words) == 1 or self.entry.parent:
                self.add(column(item.column()))
            else:
                self.add_column(item)

    def copy(self, model: Entry, *, keys: bool) -> None:
        """Take another table's columns, and perhaps its unique keys."""
        self.session.touch(Action.NAMES, model.name, column("*"))
        self.session.footprint.related.append((model.name, self.name))
        parts = dict(self.entry.parts)
        if keys:
            parts |= {
                k: v for k, v in model.parts.items() if isinstance(v, Constraint) and v.unique
            }
            for index in self.session.catalog.linked("index", model.name):
                parts[Part("constraint", index.name.name)] = Constraint(index.columns, index.unique)
        columns = tuple(dict.fromkeys((*self.entry.columns, *model.columns)))
        self._set(
            replace(self.entry, columns=columns, parts=parts, open=self.entry.open or model.open)
        )
