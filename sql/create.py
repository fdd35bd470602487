"""CREATE."""

from dataclasses import dataclass

from sqlglot import exp

from .calls import check_body, hidden_calls
from .catalog import EVERY_COLUMN, TEMPORARY, CatalogEntry, EntryPart, Name, Routine, Use, column
from .changes import reader
from .cursor import TokenCursor, UnreadableSql
from .definitions import copy_shape, define
from .footprint import Action, LockMode
from .kinds import OTHER_KINDS, ROUTINE_KINDS, other_kind
from .recomputation import note_copy, note_lost_columns
from .session import SqlSession
from .tables import TableEditor, index_name

_MODIFIERS = (
    *("GLOBAL", "LOCAL", "TEMPORARY", "TEMP", "VOLATILE", "UNLOGGED", "TRANSIENT", "SECURE"),
    *("MATERIALIZED", "RECURSIVE", "UNIQUE", "FULLTEXT", "SPATIAL", "VIRTUAL", "EXTERNAL"),
    *("DYNAMIC", "ICEBERG", "HYBRID", "SNAPSHOT", "CONSTRAINT", "SEARCH", "VECTOR"),
)
_QUERY_STARTS = ("SELECT", "WITH", "FROM", "VALUES", "TABLE")
_QUERY_ENDINGS = (
    *("WITH NO DATA", "WITH DATA", "WITH CHECK OPTION"),
    *("WITH LOCAL CHECK OPTION", "WITH CASCADED CHECK OPTION"),
)


@dataclass(slots=True)
class _Create:
    session: SqlSession
    code: TokenCursor
    modifiers: set[str]
    or_replace: bool
    if_absent: bool = False

    def named(self, kind: str = "relation") -> Name:
        self.if_absent = bool(self.code.take("IF NOT EXISTS"))
        parts, grammar = self.code.name(), self.code.grammar
        if kind == "relation" and self.modifiers & {"TEMPORARY", "TEMP", "VOLATILE"}:
            return Name(kind, TEMPORARY, parts[-1])
        # Where the connection chooses the schema, this may mean a table that we know by more.
        may_exist = (self.if_absent or self.or_replace) and not grammar.knows_its_schema
        return (self.session.resolve if may_exist else self.session.new_name)(parts, kind)

    def make(self, entry: CatalogEntry) -> None:
        self.session.make(entry, if_absent=self.if_absent, or_replace=self.or_replace)


def create(session: SqlSession, code: TokenCursor) -> None:
    making = _Create(session, code, set(), bool(code.take("OR REPLACE", "OR ALTER")))
    if code.word in ("ALGORITHM", "DEFINER", "SQL SECURITY", "SQL"):  # as mysqldump writes them
        code.until("VIEW", "TRIGGER", "FUNCTION", "PROCEDURE", "EVENT")
    while modifier := code.take(*_MODIFIERS):
        making.modifiers.add(modifier)
    if code.take(*ROUTINE_KINDS):
        _routine(making)
    elif kind := code.take("TABLE", "FOREIGN TABLE", "VIEW"):
        (_view if kind == "VIEW" else _table)(making)
    elif code.take("INDEX"):
        _index(making)
    elif kind := code.take("TRIGGER", "POLICY", "ROW ACCESS POLICY"):
        _on_table(making, "trigger" if kind == "TRIGGER" else "policy")
    elif code.take("RULE"):
        _rule(making)
    elif kind := code.take("SEQUENCE", "STREAM"):
        making.make(CatalogEntry(making.named(), kind.lower(), open=True))
        _need_tables_after(session, code, "ON TABLE", "ON VIEW")
    elif kind := code.take(*OTHER_KINDS):
        code.take("AUTHORIZATION")
        kind = other_kind(kind, session.grammar.name)
        making.make(CatalogEntry(name := making.named(kind), kind))
        if kind == "statistics":
            code.before("FROM")
            session.touch(Action.ANNOTATES, session.relation(code.name()).name)
        elif code.take("CLONE") or kind == "database":
            session.catalog.attached.add(name.name)
        _need_tables_after(session, code, "FOR TABLE")
    else:
        raise code.unexpected("something to create")


def _need_tables_after(session: SqlSession, code: TokenCursor, *phrases: str) -> None:
    for item in code.items() if code.take(*phrases) else ():
        item.take("TABLE")
        item.take("ONLY")
        if item.word != "TABLES":
            session.touch(Action.NAMES, session.relation(item.name()).name)


def _table(making: _Create) -> None:
    session, code = making.session, making.code
    code.check_is_one_statement()
    table = TableEditor(session, CatalogEntry(making.named()), is_new=True)
    if code.take("PARTITION OF"):
        _inherit(table, session.relation(code.name()), LockMode.ACCESS_EXCLUSIVE)
    has_list = code.word == "(" and code.ahead(1) not in _QUERY_STARTS
    if has_list:
        define(table, code.group())
    elif (how := code.take("LIKE", "CLONE", "COPY")) and not code.take("GRANTS"):
        copy_shape(table, model := session.relation(code.name()), keys=True)
        if how != "LIKE":
            session.read(model.name, EVERY_COLUMN.name)
    options = code.until("AS", "SELECT")
    vanishes = options.has("ON COMMIT DROP")
    for parent in options.group().items() if options.seek("INHERITS") else ():
        _inherit(table, session.relation(parent.name()), LockMode.SHARE_UPDATE_EXCLUSIVE)
    entry = table.entry
    if has_list and not (code or making.if_absent or making.modifiers):
        session.footprint.empty.add((entry.name, None))
    if code:
        code.take("AS")
        is_live = "DYNAMIC" in making.modifiers
        result, uses, tree = _query(session, code, reads=not code.has("WITH NO DATA"))
        columns = entry.columns + result.columns[len(entry.columns) :]
        if session.grammar.name == "mysql":  # there the query's columns come after those listed
            columns = tuple(dict.fromkeys(entry.columns + result.columns))
        entry = entry._replace(columns=columns, open=result.open)
        if not (making.if_absent and session.find(entry.name)):
            note_copy(session, entry.name, tree, uses, columns)
            note_lost_columns(session, entry, uses)
        entry = entry._replace(kind="materialized view", uses=uses) if is_live else entry
        session.footprint.related += [(name, entry.name) for name, _ in uses]
    elif not (has_list or entry.columns or entry.open):
        if not {"USING", "OF", "OPTIONS", "WITH", "LOCATION"} & set(options.words[:1]):
            raise UnreadableSql("the table has no columns and no query")
        entry = entry._replace(open=True)
    making.make(entry._replace(open=True) if making.modifiers & {"VIRTUAL", "EXTERNAL"} else entry)
    if vanishes:
        session.until_commit.append(entry.name)


def _inherit(table: TableEditor, parent: CatalogEntry, lock: LockMode) -> None:
    copy_shape(table, parent, keys=lock == LockMode.ACCESS_EXCLUSIVE)
    table.entry = table.entry._replace(parent=parent.name)
    table.session.touch(Action.NAMES, parent.name, lock=lock)


def _query(
    session: SqlSession, code: TokenCursor, *, reads: bool, traced: bool = False
) -> tuple[CatalogEntry, tuple[Use, ...], exp.Expr]:
    """The result of the query after AS, what it uses, and its tree."""
    for ending in _QUERY_ENDINGS:
        if code.words[-(length := ending.count(" ") + 1) :] == ending.split():
            code = code.slice(code.at, -length)
    tree = code.parse()
    if not isinstance(tree, exp.Query | exp.Values | exp.Table | exp.Pivot):
        raise UnreadableSql("a query must follow AS")
    reading = reader(session)
    result = reading.query(tree, traced=traced)._replace(lineage=reading.lineage)
    uses = tuple(dict.fromkeys(reading.uses))
    for name, used in (*uses, *result.all_uses()):
        if reads:
            session.read(name, used)
        else:
            session.touch(Action.NAMES, name, column(used) if used else None)
    return result, uses, tree


def _view(making: _Create) -> None:
    session, code = making.session, making.code
    name, is_stored = making.named(), "MATERIALIZED" in making.modifiers
    listed = tuple(code.columns_if_listed())
    code.before("AS")
    view = CatalogEntry(name, "materialized view" if is_stored else "view", listed, open=True)
    reads, traced = is_stored and not code.has("WITH NO DATA"), not (is_stored or listed)
    try:
        with session.within("guarded", "RECURSIVE" in making.modifiers):
            result, uses, tree = _query(session, code, reads=reads, traced=traced)
    except UnreadableSql as error:
        if session.step >= 0:
            raise
        making.make(view._replace(problem=str(error)))  # matters only to a step that reads it
        return
    tables = {used for used, _ in uses}
    is_plain = not is_stored and len(tables) == 1 and isinstance(tree, exp.Select)
    session.footprint.related += [(table, name) for table in tables]
    view = view.with_parts(hidden_calls(session, code, "SELECT"))
    for inner in filter(None, map(session.find, tables)):
        if inner.kind == "view":
            view = view.with_parts({p: c for p, c in inner.parts.items() if p.kind == "call of"})
    columns, parent = listed + result.columns[len(listed) :], tables.pop() if is_plain else None
    view = view._replace(columns=columns, open=result.open, parent=parent)
    making.make(view._replace(uses=uses, lineage=result.lineage))


def _index(making: _Create) -> None:
    session, code = making.session, making.code
    code.check_is_one_statement()
    lock = LockMode.SHARE_UPDATE_EXCLUSIVE if code.take("CONCURRENTLY") else LockMode.SHARE
    making.if_absent = bool(code.take("IF NOT EXISTS"))
    label = code.name() if code.word != "ON" else []
    if code.take("USING"):
        code.skip()
    code.expect("ON")
    only = code.take("ONLY")
    table = TableEditor(session, session.relation([*label[:-1], *code.name()]))
    table.reads_rows = not only  # an index ON ONLY a partitioned table is an empty shell
    if code.take("USING"):
        code.skip()
    keys = [name for item in code.group().items() for name in _indexed(table, item)]
    if code.take("INCLUDE"):
        table.use(code.columns())
    collide = code.until("WHERE").has("NULLS NOT DISTINCT")
    if code.take("WHERE"):
        table.expression(code)
    if not only:
        session.read(table.name)
    session.touch(Action.INDEXES, table.name, lock=lock)
    if not label:
        label, making.if_absent = ["_".join((table.name.name, *keys, "idx"))], True
        reason = f"it builds a second, unnamed index on {table.name}"
        session.hazard(table.name, "changes-again", reason)
    name = index_name(session, table.name, label[-1])
    unique = "UNIQUE" in making.modifiers
    index = CatalogEntry(name, "index", tuple(keys), parent=table.name, unique=unique)
    making.make(index._replace(nulls_collide=collide))


def _indexed(table: TableEditor, item: TokenCursor) -> list[str]:
    """The columns behind one key of an index, leaving aside its order and operator class."""
    dialect = table.session.grammar.name
    if item.take("ALL COLUMNS"):
        return []
    is_prefix = dialect == "mysql" and item.word != "("  # name(10)
    if item.word == "(" or (item.ahead(1) in ("(", ".") and not is_prefix):
        item.until("(")
        item.skip()
        return table.expression(item.slice(0, item.at))
    table.use(names := [item.column()])
    return names


def _on_table(making: _Create, kind: str) -> None:
    session, code = making.session, making.code
    guarded = bool(code.take("IF NOT EXISTS")) or making.or_replace
    part = EntryPart(kind, code.name()[-1])
    events = code.before("ON")
    table = TableEditor(session, session.relation(code.name()))
    if events.seek("OF") and events.ahead(-2) == "UPDATE":
        table.use([item.column() for item in events.until("OR").items()], reads=False)
    if kind == "policy":
        while code.seek("USING", "CHECK"):
            table.expression(code.group(), reads=False)
        table.add(part, guarded=guarded)
        return
    code.until("EXECUTE", "BEGIN", "INSERT", "UPDATE", "DELETE", "SET")
    body = code.text()
    if code.take("EXECUTE"):
        code.expect("FUNCTION", "PROCEDURE")
        start = code.at
        session.mention(code.name(), "function")
        body = f"call {code.slice(start, code.at).text()}()"
    trigger = Routine(body, frozenset(events.words))
    table.add(part, trigger, guarded=guarded, lock=LockMode.SHARE_ROW_EXCLUSIVE)
    if session.grammar.name != "postgres":  # elsewhere DROP TRIGGER does not name the table
        name = session.new_name([part.name], "trigger")
        session.catalog.put(CatalogEntry(name, "trigger", parent=table.name))


def _rule(making: _Create) -> None:
    code = making.code
    part, events = EntryPart("rule", code.column()), frozenset(code.before("TO").words)
    table = TableEditor(making.session, making.session.relation(code.name()))
    code.until("DO")
    code.take("DO INSTEAD", "DO ALSO", "DO")
    body = "" if code.take("NOTHING") else (code.group() if code.word == "(" else code).text()
    table.add(part, Routine(body, events), guarded=making.or_replace)


def _routine(making: _Create) -> None:
    code = making.code
    name = making.named("function")
    code.group()
    body, language = None, "SQL"
    while code:
        if code.take("LANGUAGE"):
            language = code.identifier()[0].upper()
        elif code.take("AS") and code:
            body = code.string()
        elif code.word in ("BEGIN", "RETURN"):
            body = code.text()
            break
        else:
            code.skip()
    if body and language == "SQL" and making.session.step >= 0:
        check_body(making.session, body)
    problem = None if language in ("SQL", "PLPGSQL", "C", "INTERNAL") else f"it is in {language}"
    body = body if language in ("SQL", "PLPGSQL") else None
    # We do not tell overloads apart, so a call may run any of them.
    if (other := making.session.find(name)) and not (making.or_replace or making.if_absent):
        body = ";\n".join(filter(None, (other.body, body))) or None
        problem = other.problem or problem
    making.make(CatalogEntry(name, "function", body=body, problem=problem))
