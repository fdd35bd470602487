"""Follows rows that are worked out from a table and then put back in its place."""

from collections.abc import Iterable, Iterator, Sequence

from sqlglot import exp

from .catalog import CatalogEntry, Name, Use
from .idempotence import Assignments
from .session import SqlSession


def note_copy(
    session: SqlSession, target: Name, query: exp.Expr, uses: Iterable[Use], columns: Sequence[str]
) -> None:
    """The target's `columns` are filled from a query, perhaps by way of other tables."""
    recomputed = session.reruns.recomputed
    origins = set[Name]()
    for source in {name for name, _ in uses}:
        origins |= recomputed.get(source, set())
        entry = session.find(source) or CatalogEntry(source, open=True)
        if source not in session.reruns.renewed and _differs_again(session, entry, query, columns):
            origins.add(source)
    take_place(session, target, origins)


def note_lost_columns(session: SqlSession, table: CatalogEntry, uses: Iterable[Use]) -> None:
    """A table is replaced by a query of itself, whose result lacks a column that it reads."""
    read = {used for name, used in uses if name == table.name and used not in (None, "*")}
    if not table.open and (lost := sorted(map(str, read - set(table.columns)))):
        reason = f"it reads {table.name}.{lost[0]}, which is already gone"
        session.reruns.note_hazard("error", reason)


def take_place(session: SqlSession, name: Name, origins: set[Name]) -> None:
    session.reruns.recomputed[name] = origins
    if name in origins and not session.guarded:
        reason = f"it computes {name} again, from its own new rows"
        session.reruns.note_hazard("changes-again", reason)


def _differs_again(
    session: SqlSession, source: CatalogEntry, query: exp.Expr, names: Sequence[str]
) -> bool:
    """Whether the query, given its own result in place of the source, gives another."""
    fold = session.grammar.fold

    def own(reference: exp.Column) -> str | None:
        name = fold(reference.this)
        return name if source.open or name in source.columns else None

    for select in query.find_all(exp.Select):
        outputs = _outputs(select)
        values = {fold(each.args["alias"]): each.this for each in outputs if each.alias}
        if select is query and not select.is_star:
            values |= zip(names, (each.unalias() for each in select.expressions), strict=False)
        values = {name: value for name, value in values.items() if not value.find(exp.AggFunc)}
        changing = {name: value for name, value in values.items() if value.find(exp.Column)}
        if Assignments(changing, own).unsettled() or _is_appended_to(select, source):
            return True
    return False


def _outputs(select: exp.Select) -> Iterator[exp.Expr]:
    for output in select.expressions:
        if isinstance(output, exp.Alias):
            yield output
        elif output.is_star and (star := output.find(exp.Star)):
            yield from star.args.get("replace") or ()


def _is_appended_to(select: exp.Select, source: CatalogEntry) -> bool:
    """It takes every row of the source, and UNION ALL adds more."""
    union, table = select.parent, select.args.get("from_")
    if not (isinstance(union, exp.Union) and table) or union.args.get("distinct"):
        return False
    is_filtered = select.args.get("where") or select.args.get("joins") or union.parent_select
    is_guarded = union.find(exp.Not, exp.Is, exp.GT)  # the other side may leave out what is there
    return table.name.lower() == source.name.name.lower() and not (is_filtered or is_guarded)
