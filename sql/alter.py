"""ALTER."""

from sqlglot import exp

from .alter_objects import alter_object
from .catalog import CatalogEntry, Constraint, EntryPart, Routine, column
from .cursor import TokenCursor
from .definitions import add_column, add_constraint, column_type, need_called, starts_constraint
from .drop import drop_index, drop_views_on
from .footprint import Action, LockMode
from .idempotence import Assignments
from .kinds import OTHER_KINDS, ROUTINE_KINDS, other_kind
from .moves import move, rename
from .recomputation import take_place
from .session import SqlSession
from .tables import TableEditor, index_name, need_index

_RELATIONS = (
    *("TABLE", "VIEW", "MATERIALIZED VIEW", "FOREIGN TABLE", "DYNAMIC TABLE", "EXTERNAL TABLE"),
    *("INDEX", "SEQUENCE"),
)
_SETTINGS = (
    *("SET", "RESET", "UNSET", "ENABLE", "DISABLE", "FORCE", "NO", "REPLICA", "CLUSTER BY"),
    *("CLUSTER", "INHERIT", "OF", "NOT OF", "OPTIONS", "ENGINE", "AUTO_INCREMENT", "CONVERT"),
    *("DEFAULT", "CHARACTER SET", "CHARSET", "COLLATE", "ROW_FORMAT", "PARTITION BY", "SUSPEND"),
    *("RESUME", "RECLUSTER", "REORGANIZE", "COALESCE", "REMOVE", "ORDER BY"),
)


def alter(session: SqlSession, code: TokenCursor) -> None:
    if kind := code.take(*_RELATIONS):
        _relation(session, code, kind)
    elif kind := code.take("DEFAULT PRIVILEGES", "SYSTEM", "SESSION"):
        session.footprint.side_effects.append(f"alters {kind.lower()}")
    elif kind := code.take("TRIGGER", "POLICY"):
        part = EntryPart(kind.lower(), code.column())
        code.expect("ON")
        _part(TableEditor(session, session.relation(code.name())), part, code)
    elif kind := code.take(*ROUTINE_KINDS, *OTHER_KINDS):
        alter_object(session, code, other_kind(kind, session.grammar.name))
    else:
        raise code.unexpected("something to alter")


def _relation(session: SqlSession, code: TokenCursor, kind: str) -> None:
    optional = bool(code.take("IF EXISTS"))
    code.take("ONLY")
    code.check_is_one_statement()
    name = session.resolve(code.name())
    if kind == "INDEX":
        entry = need_index(session, name, optional=optional)._replace(kind="index")
    else:
        entry = session.need(name, optional=optional or kind == "SEQUENCE")
    if not code:
        raise code.unexpected("a change")
    with session.within("guarded", optional and entry.absent and session.catalog.complete):
        if kind in ("INDEX", "SEQUENCE") and code.word != "RENAME" and not code.has("SET SCHEMA"):
            session.touch(Action.ALTERS, entry.name, lock=LockMode.SHARE_ROW_EXCLUSIVE)
            if code.has("RESTART"):
                session.touch(Action.UPDATES, entry.name)
            return
        table, verb = TableEditor(session, entry), ""
        for item in code.items():
            verb = _action(table, item, verb, optional)


def _action(table: TableEditor, item: TokenCursor, previous: str, optional: bool) -> str:
    """Apply one action, and return its verb: Snowflake lets the next one leave that out."""
    session = table.session
    verb = item.take("ADD", "DROP", "ALTER", "MODIFY", "CHANGE", "RENAME", "VALIDATE CONSTRAINT")
    if not verb and session.grammar.name == "snowflake" and previous:
        verb = previous
    if verb in ("ADD", "ALTER", "MODIFY"):
        table.note_calls(item)
    if verb == "ADD":
        _add(table, item)
    elif verb == "DROP":
        _drop(table, item)
    elif verb in ("ALTER", "MODIFY", "CHANGE"):
        _alter_column(table, item, verb)
    elif verb == "RENAME":
        _rename(table, item, optional)
    elif verb == "VALIDATE CONSTRAINT":
        part = EntryPart("constraint", item.column())
        table.need(part)
        session.touch(Action.ALTERS, table.name, part, LockMode.SHARE_UPDATE_EXCLUSIVE)
        session.read(table.name)
        if isinstance(constraint := table.entry.parts.get(part), Constraint):
            table.use(constraint.columns)
            if constraint.references:
                session.read(constraint.references)
    elif how := item.take("ATTACH PARTITION", "DETACH PARTITION"):
        _partition(table, session.relation(item.name()), attaches=how.startswith("ATTACH"))
    elif item.take("SET SCHEMA"):
        move(session, table.entry, table.name._replace(schema=item.name()[-1]), optional=optional)
    elif item.take("SWAP WITH"):
        other, own = session.relation(item.name()), table.entry
        for entry, name in ((own, other.name), (other, own.name)):
            session.touch(Action.REPLACES, name)
            session.touch(Action.ALTERS, name)
            session.catalog.put(entry._replace(name=name))
        session.footprint.related.append((own.name, other.name))
        recomputed = dict(session.reruns.recomputed)
        take_place(session, own.name, recomputed.get(other.name, set()))
        take_place(session, other.name, recomputed.get(own.name, set()))
        if not {own.name, other.name} & session.reruns.renewed:
            session.hazard(own.name, "changes-again", "it swaps the tables back")
    elif item.take("TRUNCATE PARTITION"):
        session.touch(Action.DELETES, table.name)
        session.destroy(table.name, f"truncates a partition of {table.name}")
    elif item.take("REFRESH"):
        session.touch(Action.REPLACES, table.name)
        for use in table.entry.uses:
            session.read(*use)
    elif item.take("OWNER TO", "COMMENT", "ALGORITHM", "LOCK"):
        session.touch(Action.ANNOTATES, table.name, lock=LockMode.ACCESS_EXCLUSIVE)
    elif how := item.take("ENABLE TRIGGER", "DISABLE TRIGGER"):
        _switch_triggers(table, item, enabled=how.startswith("ENABLE"))
    elif item.take(*_SETTINGS):
        lock = LockMode.SHARE_ROW_EXCLUSIVE if item.has("TRIGGER") else LockMode.ACCESS_EXCLUSIVE
        lock = LockMode.SHARE_UPDATE_EXCLUSIVE if item.word in ("(", "ON") else lock
        session.touch(Action.ALTERS, table.name, lock=lock)
    else:
        raise item.unexpected("a change such as ADD, DROP, ALTER or RENAME")
    return verb


def _switch_triggers(table: TableEditor, item: TokenCursor, *, enabled: bool) -> None:
    only = None if item.take("ALL", "USER") else item.column()
    switched = {
        part: each._replace(enabled=enabled)
        for part, each in table.entry.parts.items()
        if isinstance(each, Routine) and only in (None, part.name)
    }
    table.set(table.entry.with_parts(switched))
    table.session.touch(Action.ALTERS, table.name, lock=LockMode.SHARE_ROW_EXCLUSIVE)


def _add(table: TableEditor, item: TokenCursor) -> None:
    if starts_constraint(item):
        add_constraint(table, item)
    elif item.take("PARTITION", "SEARCH OPTIMIZATION", "ROW ACCESS POLICY"):
        table.session.touch(Action.ALTERS, table.name)
        table.session.hazard(table.name, "error", f"{table.name} already has it")
    else:
        item.take("COLUMN")
        guarded = bool(item.take("IF NOT EXISTS"))
        for each in item.group().items() if item.word == "(" else [item]:
            add_column(table, each, guarded=guarded)


def _drop(table: TableEditor, item: TokenCursor) -> None:
    session = table.session
    what = item.take("CONSTRAINT", "FOREIGN KEY", "CHECK", "PRIMARY KEY", "COLUMN")
    if not what and session.grammar.name in ("mysql", "snowflake"):
        what = item.take("INDEX", "KEY", "PARTITION", "CLUSTERING KEY", "SEARCH OPTIMIZATION")
    guarded = bool(item.take("IF EXISTS"))
    if what in ("INDEX", "KEY"):
        drop_index(session, index_name(session, table.name, item.column()), table.entry, guarded)
    elif what == "PARTITION":
        session.touch(Action.DELETES, table.name, lock=LockMode.ACCESS_EXCLUSIVE)
        session.destroy(table.name, f"drops a partition of {table.name}")
        session.hazard(table.name, "error", "the partition is already gone")
    elif what in ("CLUSTERING KEY", "SEARCH OPTIMIZATION"):
        session.touch(Action.ALTERS, table.name)
    elif what in ("", "COLUMN"):
        name = item.column()
        table.drop(column(name), guarded=guarded)
        session.destroy(table.name, f"drops the column {table.name}.{name}")
        if item.take("CASCADE", "RESTRICT") == "CASCADE":
            drop_views_on(session, table.name, name)
        item.end()
    else:
        label = f"{table.name.name}_pkey" if what == "PRIMARY KEY" else item.column()
        part = EntryPart("constraint", label)
        if isinstance(key := table.entry.parts.get(part), Constraint) and key.references:
            session.touch(Action.NAMES, key.references, lock=LockMode.ACCESS_EXCLUSIVE)
        table.drop(part, guarded=guarded)


def _alter_column(table: TableEditor, item: TokenCursor, verb: str) -> None:
    session = table.session
    if item.take("CONSTRAINT", "CHECK") or (session.grammar.name == "mysql" and item.take("INDEX")):
        _part(table, EntryPart("constraint", item.column()), item)
        return
    item.take("COLUMN")
    optional = bool(item.take("IF EXISTS"))
    name = item.column()
    part = column(name)
    if not optional:
        table.need(part)
    if verb == "CHANGE" and (new := item.column()) != name:
        table.rename(part, new)
        return
    if not item or (verb == "ALTER" and session.grammar.name == "postgres"):
        item.rest().expect("TYPE", "SET", "DROP", "ADD", "RESET", "RESTART", "OPTIONS")
    is_light = item.has("SET STATISTICS") or item.ahead(1) == "("
    lock = LockMode.SHARE_UPDATE_EXCLUSIVE if is_light else None
    session.touch(Action.ALTERS, table.name, part, lock)
    if item.take("SET DEFAULT"):
        need_called(table, item)
    elif item.take("ADD GENERATED"):
        session.hazard(table.name, "error", f"{name} is already an identity column")
    elif item.take("DROP IDENTITY", "DROP EXPRESSION") and not item.take("IF EXISTS"):
        session.hazard(table.name, "error", f"{name} is already a plain column")
    elif item.take("SET NOT NULL") or verb != "ALTER":
        session.read(table.name, name)
    elif item.take("TYPE", "SET DATA TYPE", "SET TYPE"):
        column_type(table, item, name)
        session.read(table.name, name)
        if item.seek("USING"):
            value = item.rest().parse(exp.Condition)
            table.expression(item)
            session.touch(Action.UPDATES, table.name, part)
            if Assignments({name: value}, lambda c: session.grammar.fold(c.this)).unsettled():
                reason = f"it converts {table.name}.{name} a second time"
                session.hazard(table.name, "changes-again", reason)


def _part(table: TableEditor, part: EntryPart, code: TokenCursor) -> None:
    if code.take("RENAME TO"):
        table.rename(part, code.column())
    else:
        table.need(part)
        table.session.touch(Action.ALTERS, table.name, part)


def _rename(table: TableEditor, item: TokenCursor, optional: bool) -> None:
    session = table.session
    if item.take("TO", "AS") or (session.grammar.name == "mysql" and not item.has("TO")):
        rename(session, table.entry, item.name(), optional=optional)
    else:
        kind = item.take("COLUMN", "CONSTRAINT", "INDEX", "KEY") or "COLUMN"
        guarded = bool(item.take("IF EXISTS"))
        part = EntryPart("column" if kind == "COLUMN" else "constraint", item.column())
        item.expect("TO")
        with session.within("guarded", guarded):
            table.rename(part, item.column())
    item.end()


def _partition(table: TableEditor, child: CatalogEntry, *, attaches: bool) -> None:
    session = table.session
    lock = LockMode.SHARE_UPDATE_EXCLUSIVE if attaches else LockMode.ACCESS_EXCLUSIVE
    part = EntryPart("partition", child.name.name)
    session.event(table.entry, part, makes=attaches, guarded=False)
    session.touch(Action.MAKES if attaches else Action.REMOVES, table.name, part, lock)
    session.touch(Action.INSERTS if attaches else Action.DELETES, table.name)
    session.touch(Action.ALTERS, child.name)
    if attaches:
        session.read(child.name)
    session.footprint.related.append((child.name, table.name))
    session.catalog.put(child._replace(parent=table.name if attaches else None))
