"""Gives each machine the column that stores it, and finds the machines that only a column shows."""

import re
from collections.abc import Iterator
from contextlib import suppress

from ..names.scopes import is_target
from ..reading.tree import DISPLAYS, Node
from ..tables.dependencies import members_used
from ..tables.evaluation.values import Unreadable
from ..tables.reader import read_states
from ..tables.states import SourceState, States
from ..writes.vocabulary import nouns
from .candidates import Candidate, Survey, dotted, name_for
from .guesses import done_state
from .models import StatusColumn, status_columns

_LIBRARIES = ("builtins.", "django.db.", "enum.", "sqlalchemy.", "sqlmodel.", "typing.")


def add_columns(survey: Survey) -> None:
    columns = list(status_columns(survey))
    declared = {column: _declared(survey, column) for column in columns}
    plain = [column for column in columns if declared[column] is None]
    if not any(map(done_state, survey.candidates)):
        declared |= {column: _used_with(survey, column) for column in plain}
    for candidate in survey.candidates:
        own = [column for column in columns if declared[column] is candidate]
        about = nouns(candidate.name)
        named = [each for each in plain if _is_named_like(each, about)]
        named = named or [each for each in plain if _is_used_by(each, candidate)]
        if not named and len(survey.candidates) == len(_distinct(columns)) == 1:
            named = plain
        if choice := _distinct(own or named):
            best = max(choice, key=lambda column: _likeness(survey, column, about))
            candidate.column = f"{best.table}.{best.name}"


def _is_named_like(column: StatusColumn, about: set[str]) -> bool:
    return about >= nouns(column.table) or about == nouns(column.model)


def _is_used_by(column: StatusColumn, candidate: Candidate) -> bool:
    """Whether a statement of the model names both, as `Status(self.status)` does."""
    model = column.declaration.inside("class") if column.declaration else None
    uses = model.named(candidate.name, "name") if model else []
    places = (use.inside("call", "assign", "compare") for use in uses)
    return any(node.text == column.name for place in places if place for node in place.walk())


def _distinct(columns: list[StatusColumn]) -> list[StatusColumn]:
    return list({(column.table, column.name): column for column in reversed(columns)}.values())


def _likeness(survey: Survey, column: StatusColumn, about: set[str]) -> tuple[int, bool, int]:
    """Of several columns that hold one type, the one that is named like it, or is most used."""
    own, users = nouns(column.model), survey.references.project.holders(column.model)
    is_plain = column.name.strip("_") in ("status", "state")
    return len(own & about) - len(own - about), is_plain, len(users)


def _declared(survey: Survey, column: StatusColumn) -> Candidate | None:
    """The machine that a column's choices, type or default names."""
    if column.declaration is None:
        return None
    for name, target in _types_in(survey, column.declaration):
        for known in survey.candidates:
            if any(state.constant is target for state in known.states.by_name.values()):
                return known
        with suppress(Unreadable):
            place = target if isinstance(target, str) else dotted(target)
            found = Candidate(name, read_states(survey.references, target), place)
            if len(found.states.by_name) > 1 and (isinstance(target, Node) or done_state(found)):
                return survey.add(found)
    for node in column.declaration.walk():
        if len(words := _written_out(node)) > 1:
            return _of_words(survey, column, words)
    return None


def _types_in(survey: Survey, declaration: Node) -> Iterator[tuple[str, Node | str]]:
    names = survey.references.names
    for node in declaration.of_kind("name", "attr"):
        if node.is_called or is_target(node):
            continue
        for target in names.resolve(node):
            if isinstance(target, Node) and not target.inside("def", "comp"):
                yield name_for(target) if target.kind != "class" else target.text, target
            elif isinstance(target, str) and not target.startswith(_LIBRARIES):
                is_owner = node.parent.kind == "attr" or node.text[0].isupper()
                if is_owner and members_used(names, target):
                    yield node.text, target


def _written_out(node: Node) -> list[str]:
    """`choices=[("new", "New"), ...]`, `Enum("new", "done")` or `Literal["new", "done"]`."""
    if node.kind == "kw" and node.text == "choices":
        rows = node.kids[0].kids
        items = [row.kids[0] if row.kind in DISPLAYS and row.kids else row for row in rows]
    elif node.kind == "call" and node.label.lower() == "enum":
        items = node.kids[1:]
    else:
        is_literal = node.kind == "sub" and node.kids[0].label == "Literal"
        items = node.kids[1].kids if is_literal else []
    return [each.text for each in items if each.kind == "str"]


def _used_with(survey: Survey, column: StatusColumn) -> Candidate | None:
    """The words that the code gives a plain text column, or compares it with."""
    places = [column.declaration] if column.declaration else []
    for module in survey.modules(rf"\b{re.escape(column.model)}\b"):
        for node in module.named(column.name, "attr", "kw", "str"):
            if node.kind == "kw":
                places.append(node)
            elif node.parent.kind in ("assign", "compare", "pair"):
                places += [kid for kid in node.parent.kids if kid is not node]
    words = list(dict.fromkeys(word for place in places for word in _words_in(survey, place)))
    return _of_words(survey, column, words) if len(words) > 1 else None


def _words_in(survey: Survey, node: Node) -> Iterator[str]:
    if node.kind == "str" and node.text.replace("-", "_").isidentifier():
        yield node.text
    elif node.kind == "ifexp":
        yield from (*_words_in(survey, node.kids[0]), *_words_in(survey, node.kids[2]))
    elif node.kind in (*DISPLAYS, "kw"):
        yield from (word for kid in node.kids for word in _words_in(survey, kid))
    elif node.kind in ("name", "attr") and node.text.isupper():
        yield from (
            each.text for each in survey.references.names.values(node) if each.kind == "str"
        )
    elif node.kind in ("assign", "declare", "call"):  # the declaration
        default = (node if node.kind == "call" else node.kids[-1]).keyword("default")
        yield from _words_in(survey, default) if default else ()


def _of_words(survey: Survey, column: StatusColumn, words: list[str]) -> Candidate:
    states = States({word: SourceState(word, word) for word in words})
    return survey.add(Candidate(column.model, states))
