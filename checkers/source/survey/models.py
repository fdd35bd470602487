"""Finds the status columns of Django and SQLAlchemy models, and of tables that SQL creates."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..names.resolver import Resolver
from ..names.scopes import is_target, scope_of, value_of
from ..names.words import words
from ..reading.project import Project
from ..reading.tree import Node
from ..writes.vocabulary import is_status
from .candidates import Survey

_IN_FILE = (
    *(
        rf"{word}\w*(?:: *Mapped\[|(?::[^=\n]*)? = [\w.]*(?:olumn|(?<!= )Field)\()"
        for word in ("stat", "phase", "stage")
    ),
    r"""Column\(\s*["']\w*(?:stat|phase|stage)""",
    r"table=True",
)
_STATUS_FIELD = re.compile(r"(?:[a-z_]*_)?(?:status|state|phase|stage)(?:_type|_code)?")
_CREATE = tuple(
    re.compile(word + rb"(?i: table (?:if not exists )?)(\w+)\s*\(([^;]{0,2000})")
    for word in (b"CREATE", b"create")
)
_CREATED_STATUS = re.compile(rb"(?i)\b(status|state)\s+\w")


class StatusColumn(NamedTuple):
    table: str
    name: str
    model: str  # the name of its class, or else of the table
    declaration: Node | None


def status_columns(survey: Survey) -> Iterator[StatusColumn]:
    names = survey.references.names
    for module in survey.modules(*_IN_FILE):
        for text, nodes in module.by_text.items():
            if _STATUS_FIELD.fullmatch(text) and is_status(text):
                for node in nodes:
                    yield from _of_table(node) if node.kind == "str" else _of_model(names, node)
    for data in map(names.project.data, names.project.files):
        for table, body in (found for each in _CREATE for found in each.findall(data)):
            if column := _CREATED_STATUS.search(body.split(b"CREATE")[0]):
                yield StatusColumn(table.decode(), column[1].decode(), table.decode(), None)


def _of_table(name: Node) -> Iterator[StatusColumn]:
    """`Table("jobs", metadata, Column("status", ...))`."""
    column, table = name.parent, name.parent.parent
    if column.label == "Column" and table.label == "Table" and (word := _first_text(table)):
        yield StatusColumn(word, name.text, word, column)


def _of_model(names: Resolver, field: Node) -> Iterator[StatusColumn]:
    if field.kind != "name" or not is_target(field) or (owner := scope_of(field)).kind != "class":
        return
    value, name = value_of(field), field.text
    if value is not None and value.kind == "call":
        if value.label.endswith(("ForeignKey", "relationship", "Relationship", "JSONField")):
            return
        is_named = value.label.lower().endswith("column") and _first_text(value)
        name = is_named or _text(value.keyword("db_column") or value.keyword("name")) or name
    elif field.parent.kind != "declare":
        return
    for model in _stored_heirs(names, owner):
        if table := _table_of(names, model):
            yield StatusColumn(table, name, model.text, field.parent)


def _stored_heirs(names: Resolver, owner: Node) -> list[Node]:
    """The class, or the models that take the field from a mixin or an abstract model."""
    if _table_of(names, owner):
        return [owner]
    modules = names.project.matching(rf"class \w+\([^)]*\b{owner.text}\b", owner.text)
    classes = (node for module in modules for node in module.root.of_kind("class"))
    return [each for each in classes if owner in names.bases(each)]


def _table_of(names: Resolver, model: Node) -> str | None:
    bases = names.outside_bases(model)
    if _setting(model, "abstract", "__abstract__", "proxy") == "True":
        return None
    if table := _setting(model, "__tablename__", "db_table"):
        return table
    if any(base.startswith("sqlmodel.") for base in bases):
        return model.text.lower() if model.kids[1].keyword("table") else None
    if _is_django(model, bases):
        return f"{_app_label(names.project, model)}_{model.text.lower()}"
    is_computed = names.methods(model, "__tablename__")
    is_flask = any(base.kind == "attr" and base.text == "Model" for base in model.kids[1].kids)
    return "_".join(words(model.text)) if is_computed or is_flask else None


def _is_django(model: Node, bases: list[str]) -> bool:
    """A base from another package, such as TimeStampedModel, is told by the fields."""
    is_imported = any(text.startswith("django.db") for text in model.module.by_text)
    others = [base for base in bases if base.endswith("Model") and not base.startswith("pydantic")]
    return any(base.startswith("django.db") for base in bases) or (is_imported and bool(others))


def _app_label(project: Project, model: Node) -> str:
    parts = model.module.name.split(".")
    app = parts[: parts.index("models")] if "models" in parts[1:] else parts[:-1] or parts
    apps = (project.module(".".join(app + end)) for end in (["apps"], []))
    classes = (n for each in apps if each for n in each.root.of_kind("class"))
    labels = (_setting(each, "label") for each in classes if each.text.endswith("Config"))
    return _setting(model, "app_label") or next(filter(None, labels), app[-1])


def _setting(owner: Node, *names: str) -> str | None:
    """A plain value that a class, or its Meta, assigns."""
    targets = (n for name in names for n in owner.named(name, "name"))
    values = (value_of(each) for each in targets if is_target(each) and not each.inside("def"))
    return next((v.text for v in values if v and (v.kind == "str" or v.text == "True")), None)


def _first_text(call: Node) -> str | None:
    return _text(next(iter(call.kids[1:]), None))


def _text(node: Node | None) -> str | None:
    return node.text if node and node.kind == "str" else None
