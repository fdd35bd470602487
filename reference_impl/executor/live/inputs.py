"""Asks whether what a step reads or writes is there now, whatever the check found before."""

import re
from collections.abc import Iterator

from ....checkers.steps.analysis import Analysed
from ....checkers.steps.declared import apply_declared
from ....sql.catalog import Name, describe
from ....sql.cursor import UnreadableSql
from ....sql.dialects import grammar
from ....sql.files import file_name
from ....sql.footprint import Action
from ....sql.session import SqlSession
from ....sql.statements import analyse, run_statement
from .backend import Backend
from .outside import Forbidden, OutsideWorld


def missing_inputs(each: Analysed, backend: Backend, outside: OutsideWorld) -> list[str]:
    step = each.step
    if not (step.sql or step.reads):
        return []
    # Only the relations that it names are fetched, so the cost does not grow with the schema.
    text = " ".join((step.sql or "", *step.reads, *step.writes))
    catalog = backend.relations(f"{text} {text.replace(2 * chr(34), chr(34))}")
    session = SqlSession(grammar(backend.database.dialect), catalog, run_statement, step=0)
    try:
        apply_declared(session, step.model_copy(update={"writes": ()}))
    except UnreadableSql:
        return []
    files = [a.name for a in session.footprint.accesses if a.name.kind == "file"]
    if step.sql and not each.footprint.unreadable:
        analyse(session, step.sql)
    # That view of the schema has no functions, one of which may make what the step goes on to use.
    made = {(a.name, a.part) for a in each.footprint.accesses if a.action == Action.MAKES}
    absent = [
        " or ".join(describe(name, missing.part) for name in missing.names)
        for missing in session.footprint.missing
        if missing.certain
        and missing.names[0].kind in ("relation", "schema")
        and (missing.part is None or missing.part.kind == "column")
        and not any({(name, None), (name, missing.part)} & made for name in missing.names)
    ]
    wanted = [name for name in files if (name, None) not in made]
    return [*dict.fromkeys(absent), *_missing_files(step.reads, wanted, outside)]


def _missing_files(
    reads: tuple[str, ...], wanted: list[Name], outside: OutsideWorld
) -> Iterator[str]:
    for text in reads:
        is_remote = re.search(r"[:@]", text.removeprefix("file://"))
        try:
            if file_name(text) in wanted and not is_remote and not outside.matches(text):
                yield text
        except Forbidden:
            continue  # where we may not look, it is taken to exist


def has_no_output(each: Analysed, outside: OutsideWorld) -> bool:
    """All that its tool writes is local files, and none is there: it has left nothing to double."""
    writes, changed = each.step.writes, [change.name for change in each.footprint.changes()]
    if each.step.sql or not writes or any(name.kind != "file" for name in changed):
        return False
    return len(list(_missing_files(writes, changed, outside))) == len(writes)
