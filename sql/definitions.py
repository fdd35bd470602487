"""Reads the definitions of columns and constraints, for CREATE TABLE and ALTER TABLE alike."""

from collections.abc import Sequence

from .catalog import EVERY_COLUMN, CatalogEntry, Constraint, EntryPart, column, is_made_up
from .cursor import TokenCursor, tokenize
from .footprint import Action, LockMode
from .tables import TableEditor, index_name

_CONSTRAINTS = {"CONSTRAINT", "PRIMARY KEY", "FOREIGN KEY", "UNIQUE", "CHECK"}
_MYSQL_INDEXES = ("KEY", "INDEX", "FULLTEXT", "SPATIAL")
_AFTER_TYPE = {
    *_CONSTRAINTS,
    *("(", "[", "<", "NOT", "NULL", "DEFAULT", "REFERENCES", "GENERATED", "COLLATE", "AS", "ON"),
    *("COMMENT", "OPTIONS", "ARRAY", "WITH", "WITHOUT", "VARYING", "PRECISION", "UNSIGNED"),
    *("SIGNED", "ZEROFILL", "CHARACTER", "CHARACTER SET", "CHARSET", "BINARY", "AUTO_INCREMENT"),
    *("AUTOINCREMENT", "IDENTITY", "FIRST", "AFTER", "STORAGE", "COMPRESSION", "MASKING", "TAG"),
    *("YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND", "INVISIBLE", "VISIBLE", "SRID", "KEY"),
    *("USING", "CHAR", "VARCHAR"),
}
_AFTER_DEFAULT = {*_CONSTRAINTS, "REFERENCES", "AS"}
_FILLED = {"DEFAULT", "AS", "SERIAL", "BIGSERIAL", "NOT"}  # a new column with one has values


def starts_constraint(item: TokenCursor) -> bool:
    is_index = item.grammar.name == "mysql" and item.word in _MYSQL_INDEXES
    excludes = item.word == "EXCLUDE" and item.ahead(1) in ("USING", "(")
    return item.word in _CONSTRAINTS or is_index or excludes


def add_column(table: TableEditor, item: TokenCursor, *, guarded: bool = False) -> None:
    name = item.column()
    column_type(table, item, name)
    table.add(column(name), guarded=guarded)
    if not (table.is_new or guarded) and _FILLED.isdisjoint(item.words):
        table.session.footprint.empty.add((table.name, column(name)))
    label = None
    while item:
        if item.take("CONSTRAINT"):
            label = item.column()
        elif key := item.take("PRIMARY KEY", "UNIQUE", "CHECK"):
            collide = bool(item.take("NULLS NOT DISTINCT"))
            constraint = Constraint((name,), unique=key != "CHECK", nulls_collide=collide)
            _store(table, label, key, constraint, guarded=True)
        elif item.take("REFERENCES"):
            reference = _reference(table, item, [name], validates=False)
            _store(table, label, "FOREIGN KEY", reference, guarded=True)
        elif item.take("DEFAULT"):
            need_called(table, item.until(*_AFTER_DEFAULT))
        elif item.take("AS") and item.word == "(":
            _generate(table, name, item.group())
        else:
            item.skip()


def _generate(table: TableEditor, name: str, code: TokenCursor) -> None:
    fold = table.session.grammar.column
    names = (fold(token.text, not code.words[at]) for at, token in enumerate(code.tokens))
    inputs = tuple(each for each in names if each in table.entry.columns)
    generated = {**table.entry.generated, name: inputs}
    table.set(table.entry._replace(generated=generated))
    table.expression(code)


def need_called(table: TableEditor, default: TokenCursor) -> None:
    """The functions and sequences that a column's default calls on."""
    session = table.session
    while default:
        if default.take("NEXTVAL ("):
            if sequence := default.string():
                name = session.resolve(tokenize(default.grammar, sequence).name())
                session.touch(Action.NAMES, session.need(name, optional=is_made_up(name.name)).name)
                session.footprint.related.append((name, table.name))
        elif default.word.isidentifier() and default.ahead(1) in ("(", "."):
            parts = default.name()
            if default.word == "(":
                session.mention(parts, "function")
        else:
            default.at += 1


def column_type(table: TableEditor, item: TokenCursor, name: str) -> None:
    grammar = table.session.grammar.name
    if grammar == "sqlite" or (grammar == "duckdb" and item.word in ("AS", "GENERATED")):
        return  # a type is optional, and may be any words
    if not item or item.word in ("NOT", "NULL", "DEFAULT", *_CONSTRAINTS):
        raise item.unexpected("a type")
    is_ours = item.is_at_name
    parts = item.name()
    kind = table.session.mention(parts, "type") if is_ours else None
    if kind:
        table.session.catalog.put(kind._replace(holders=(*kind.holders, (table.name, name))))
    if item and item.word not in _AFTER_TYPE:
        raise item.unexpected("a constraint after the column's type")


def add_constraint(table: TableEditor, item: TokenCursor) -> None:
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
        index = table.session.need(index_name(table.session, table.name, item.name()[-1]))
        table.session.remove(index, how="made it a constraint")
        table.session.footprint.related.append((table.name, index.name))
        _store(table, label or index.name.name, kind, Constraint(index.columns, unique=True))
    elif kind == "CHECK":
        used = table.expression(item.group(), reads=validates)
        _store(table, label, kind, Constraint(tuple(used[:1])), guarded=guarded)
    elif kind in ("EXCLUDE", "NOT NULL"):
        _store(table, label, kind, Constraint())
    else:
        item.take("KEY", "INDEX")
        collide = bool(item.take("NULLS NOT DISTINCT"))
        guarded |= bool(item.take("IF NOT EXISTS"))
        if table.session.grammar.name == "mysql" and item.word not in ("(", "USING"):
            label = label or item.column()
        item.until("(")
        columns = [each.column() for each in item.group().items() if each.word != "("]
        table.use(columns, reads=validates)
        if kind == "FOREIGN KEY":
            item.expect("REFERENCES")
            constraint = _reference(table, item, columns, validates=validates and not table.is_new)
        else:
            unique = kind not in _MYSQL_INDEXES
            constraint = Constraint(tuple(columns), unique, nulls_collide=collide)
        _store(table, label, kind, constraint, guarded=guarded)


def _reference(
    table: TableEditor, item: TokenCursor, columns: Sequence[str], *, validates: bool
) -> Constraint:
    session, parts = table.session, item.name()
    is_own = table.is_new and session.new_name(parts) == table.name
    is_lenient = session.grammar.name == "sqlite"
    parent = table.entry if is_own else session.relation(parts, optional=is_lenient)
    keys = item.columns_if_listed()
    if not is_own:
        session.touch(Action.NAMES, parent.name, lock=LockMode.SHARE_ROW_EXCLUSIVE)
        TableEditor(session, parent).use(keys, reads=validates)
        if validates:
            session.read(parent.name)
        for index in session.catalog.linked("index", parent.name):
            if index.unique and set(index.columns) == set(keys):
                session.touch(Action.NAMES, index.name)
        session.footprint.related.append((parent.name, table.name))
    cascades = item.has("ON DELETE CASCADE") or item.has("ON DELETE SET")
    unique = [name for key in parent.constraints().values() if key.unique for name in key.columns]
    follows = keys or unique if item.has("ON UPDATE CASCADE") or item.has("ON UPDATE SET") else ()
    return Constraint(tuple(columns), False, parent.name, cascades, tuple(follows))


def _store(
    table: TableEditor,
    label: str | None,
    kind: str,
    constraint: Constraint,
    *,
    guarded: bool = False,
) -> None:
    if label and table.is_new:
        table.session.touch(Action.ANNOTATES, table.name, EntryPart("constraint", label))
    if label is None:
        suffix = {"PRIMARY KEY": "pkey", "FOREIGN KEY": "fkey", "CHECK": "check"}.get(kind, "key")
        named_after = () if suffix == "pkey" else constraint.columns
        label = "_".join((table.name.name, *named_after, suffix))
        if suffix != "pkey" and not guarded and not table.is_new:
            guarded = True  # the server picks a new name each time
            reason = f"it adds a second, unnamed constraint to {table.name}"
            table.session.hazard(table.name, "changes-again", reason)
    lock = LockMode.SHARE_ROW_EXCLUSIVE if constraint.references else None
    table.add(EntryPart("constraint", label), constraint, guarded=guarded, lock=lock)


def define(table: TableEditor, elements: TokenCursor) -> None:
    """Read the bracketed list of a CREATE TABLE."""
    table.note_calls(elements)
    for item in elements.items():
        if item.take("LIKE"):
            model = table.session.relation(item.name())
            copy_shape(
                table, model, keys=item.has("INCLUDING ALL") or item.has("INCLUDING INDEXES")
            )
        elif starts_constraint(item):
            add_constraint(table, item)
        elif len(item.words) == 1 or table.entry.parent:
            table.add(column(item.column()))
        else:
            add_column(table, item)


def copy_shape(table: TableEditor, model: CatalogEntry, *, keys: bool) -> None:
    """Take another table's columns, and perhaps its unique keys."""
    session, entry = table.session, table.entry
    session.touch(Action.NAMES, model.name, EVERY_COLUMN)
    session.footprint.related.append((model.name, table.name))
    if keys:
        copied = {part: key for part, key in model.constraints().items() if key.unique}
        for index in session.catalog.linked("index", model.name):
            copied[EntryPart("constraint", index.name.name)] = Constraint(
                index.columns, index.unique
            )
        entry = entry.with_parts(copied)
    columns = tuple(dict.fromkeys((*entry.columns, *model.columns)))
    table.set(entry._replace(columns=columns, open=entry.open or model.open))
