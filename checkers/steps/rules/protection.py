"""Holds what steps change against the configured `protected` names."""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from ....spec.errors import did_you_mean
from ....spec.steps import SQL_TOOL
from ....sql.catalog import EVERY_COLUMN, column, describe
from ....sql.files import absolute, file_name, looks_like_file
from ....sql.footprint import Access, Action
from ..analysis import Analysed
from ..graph import MOST_HINTED, Doubt, PlanFault
from .analysed_plan import AnalysedPlan, Rulings, on_step_plan

_HARMLESS_TO_COLUMNS = (Action.ANNOTATES, Action.INDEXES, Action.INSERTS, Action.ALTERS)


@on_step_plan("protected-target")
def protected_target(plan: AnalysedPlan) -> Rulings:
    unmatched = dict.fromkeys(plan.protected)
    for each in plan.steps if plan.protected else ():
        key, changes = ("args", "q") if each.step.sql else ("writes",), each.changes
        if why := _unseen(each) or _under_another_name(plan, each):
            message = f"step {each.step.n} may change what is protected: {why}"
            yield Doubt(each.at, key, message)
        for pattern in plan.protected:
            hits = [change for change in changes if covers(pattern, change)]
            if not hits:
                yield not why
                continue
            unmatched.pop(pattern, None)
            message = f"step {each.step.n} {hits[0]}, and {pattern} is protected"
            about = ", ".join(sorted({describe(hit.name, hit.part) for hit in hits}))
            yield PlanFault(each.at, key, message, "leave it unchanged", about=about)
    for pattern in unmatched:
        if not looks_like_file(pattern) and (why := _guards_nothing(plan, pattern)):
            yield Doubt(None, (), f"the protected name {pattern!r} {why}")


def _unseen(each: Analysed) -> str | None:
    """The plan's own word for what its SQL writes does not clear a guard."""
    step, footprint = each.step, each.footprint
    if step.tool != SQL_TOOL:
        is_silent = step.effect != "read" and "writes" not in step.model_fields_set
        return "it does not declare its `writes`" if is_silent else None
    if footprint.unreadable:
        return f"its SQL was not read, since {footprint.unreadable}"
    return next((f"it runs {what}, which was not read" for what in footprint.unfollowed), None)


def _under_another_name(plan: AnalysedPlan, each: Analysed) -> str | None:
    catalog = plan.world.catalog
    for _, name, _ in each.changes:
        twin = name._replace(schema="main")
        may_exist = twin in catalog.entries or not catalog.complete
        if name.schema in each.footprint.aliases and may_exist:
            return f"{name} may be {twin}, attached under a second name"
    return None


def _guards_nothing(plan: AnalysedPlan, pattern: str) -> str | None:
    if not plan.world.catalog.complete:
        changed = {c.name for each in plan.steps for c in each.changes}
        bare = pattern.lower().replace('"', "").rpartition(".")[2]
        for name in sorted(changed):
            if name.name.lower() == bare and not (name.schema and "." in pattern):
                return f"may mean {name}, which the plan changes"
        return None
    if any(covers(pattern, access) for access in _everything(plan)):
        return None
    names = [str(n) for n in plan.world.catalog.entries if n.kind == "relation"]
    namesakes = (f"; did you mean {n!r}?" for n in names if n.endswith(f".{pattern}"))
    hint = next(namesakes, "") or did_you_mean(pattern, names[:MOST_HINTED])
    return f"matches nothing in the schema{hint or f'; write a folder as ./{pattern}'}"


def _everything(plan: AnalysedPlan) -> Iterator[Access]:
    """A change to each thing in the schema. A table with unknown columns may have any."""
    for name, entry in plan.world.catalog.entries.items():
        yield Access(Action.REMOVES if entry.open else Action.ALTERS, name)
        yield from (Access(Action.ALTERS, name, column(each)) for each in entry.columns)


def covers(pattern: str, change: Access) -> bool:
    """A pattern names a schema, table, column or folder, and covers all that is in it."""
    action, name, part = change
    if name.kind == "file":
        return _covers_path(pattern, name.name)
    pattern = pattern.lower().replace('"', "").removeprefix("./").rstrip("/")
    tables = [f"{name.schema}.{name.name}".lstrip(".").lower()]
    if name.schema.lower() in ("public", "main"):
        tables.append(name.name.lower())
    columns = [f"{table}.{part.name.lower()}" for table in tables] if part else []
    if any(fnmatchcase(each, pattern) for each in (name.schema.lower(), *tables, *columns) if each):
        return True
    # Dropping or emptying a table takes a protected column with it.
    is_whole = part in (None, EVERY_COLUMN) and action not in _HARMLESS_TO_COLUMNS
    return is_whole and pattern.startswith(tuple(f"{table}." for table in tables))


def _covers_path(pattern: str, path: str) -> bool:
    """However either is spelt. To write a folder round it, or a `*` that fits, may change it."""
    guarded, changed = (absolute(each).lower() for each in (pattern, path))
    spellings = ((changed, guarded), (path.lower(), file_name(pattern).name.lower()))
    if any(fnmatchcase(a, b + rest) for a, b in spellings for rest in ("", "/*")):
        return True
    pairs = zip(guarded.split("/"), changed.split("/"), strict=False)
    return looks_like_file(pattern) and all(a == b or fnmatchcase(a, b) for a, b in pairs)
