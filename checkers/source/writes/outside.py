"""The state is an argument of something that is not in the project."""

from ..names.scopes import annotation_of
from ..names.words import words
from ..reading.tree import Node
from . import sql
from .arguments import Argument
from .library import LibraryCalls, decorates
from .strings import DONE, Renderer
from .taint import Taint
from .vocabulary import (
    DECLARES,
    DISCARDS,
    is_criterion,
    is_prose,
    sounds_like_read,
    sounds_like_write,
)
from .worklist import Fact

_TEXTS = ("str", "fstr", "binop", "name", "call", "attr")
_FILTER_FIRST = ("update_one", "update_many", "find_one_and_update", "replace_one")
_TARGETS = ("target", "dest", "to", "default", "on_error")


class OutsideCalls(LibraryCalls):
    def bound_to_sql(self, fact: Fact, argument: Argument) -> bool:
        """Judge the state as a parameter of SQL, if the call is given any."""
        call, position, keyword = argument
        function, *given = call.kids
        places = [(at, n.kids[0] if n.kind == "kw" else n) for at, n in enumerate(given[:2])]
        if call.label in ("bindparams", "params") and function.kind == "attr":
            places = [(-1, function.kids[0])]
        for at, place in places:
            if place.holds(fact.node) or place.kind not in _TEXTS:
                continue
            if place.kind in ("name", "attr") and not self._may_be_text(place):
                continue
            statements = list(filter(sql.is_sql, Renderer(self.names).texts(place)))
            if not statements:
                continue
            spread = position - at - 1 if position is not None else None
            parameter = fact.taint.wraps[-1].key if fact.taint.wraps else keyword or spread
            for statement in statements:
                text = sql.bound(statement, parameter)
                is_member = fact.taint.form == "member"
                if column := sql.stored_in(self.subject, text, is_member=is_member):
                    self._write_by_sql(fact, call, column)
            return True
        return False

    def _write_by_sql(self, fact: Fact, call: Node, column: str) -> None:
        self.write(fact, call, f"is stored in {column} by SQL", column.rpartition(".")[2])

    def _may_be_text(self, place: Node) -> bool:
        """Spares loading the class of every `self.session` that is passed along."""
        is_own = place.kind == "name" or place.text.isupper() or place.kids[0].label == "self"
        return is_own or any(word in place.text.lower() for word in ("sql", "query", "stmt"))

    def escape(self, fact: Fact, argument: Argument) -> None:
        """Report the state, unless the call shows that it is only looked at."""
        call, _, keyword = argument
        label, taint = call.label, fact.taint
        name = taint.name or (None if taint.wraps else keyword)
        if self._only_looks(taint, argument):
            return
        if taint.form == "sql":
            if column := sql.stored_in(self.subject, taint.sql, is_member=DONE in taint.sql):
                self._write_by_sql(fact, call, column)
            return
        is_write = sounds_like_write(label)
        is_in_a_document = any(wrap.kind == "field" for wrap in taint.wraps[:-1])
        if taint.form == "bare" and (is_in_a_document or not (is_write and name)):
            return
        models = self.subject.models_of(call) if is_write and name else []
        if self.subject.is_elsewhere(models):
            return
        if taint.form == "bare" and name and not self._is_of_states(name, models):
            return
        if taint.outer == "result":  # a framework calls the function, and takes what it returns
            if label in DISCARDS or taint.inner().is_sequence:
                return
            returns = [place for place, note in fact.trail if note.startswith("returned")]
            site = returns[-1] if returns and fact.node.kind != "lambda" else call
            self.write(fact, site, f"is returned to {label}()", is_certain=False)
        elif is_write and name and self.subject.is_status_field(name):
            self.write(fact, call, f"is stored in {name} by {label}()", name)
        elif is_write or not (taint.is_drawn or any(wrap.kind == "field" for wrap in taint.wraps)):
            self.write(fact, call, f"is passed to {label or 'a function'}()", is_certain=False)

    def _is_of_states(self, name: str, models: list[Node]) -> bool:
        """Whether a field of one of some classes or `Table(...)` calls holds a state."""
        subject = self.subject
        return subject.is_untyped(name) or any(
            name == subject.field and subject.table in subject.tables_of(model)
            if model.kind == "call"
            else subject.field_ties(model, name)
            for model in models
        )

    def _only_looks(self, taint: Taint, argument: Argument) -> bool:
        call, position, keyword = argument
        if decorates(call):
            is_declared = call.label == "transition" and bool(self.subject.triggers)
            return keyword not in _TARGETS or taint.is_one_of_many or is_declared
        if taint.form == "sql":
            return sounds_like_read(call.label) and not call.label.startswith(("fetch", "query"))
        keys = [keyword, *(wrap.key for wrap in taint.wraps)]
        is_a_node = call.label == "add_node" and taint.outer == "result"
        return (
            sounds_like_read(call.label)
            or _is_tracing(call)
            or (taint.is_sought and bool(taint.wraps))
            or (taint.is_one_of_many and not (call.label == "execute" and len(taint.wraps) == 1))
            or any(isinstance(key, str) and (is_criterion(key) or is_prose(key)) for key in keys)
            or (call.label in DECLARES and not is_a_node)
            or (call.label == "replace" and position is not None and not taint.wraps)
            or (call.label in _FILTER_FIRST and position == 0)
            or call.parent.kind == "raise"
            or _is_in_annotation(call)
        )


def _is_tracing(call: Node) -> bool:
    """As `span.set_attribute(...)` is, where `node.set_attribute(...)` may store."""
    owners = {word for node in call.kids[0].walk()[:-1] for word in words(node.text)}
    return call.label.startswith("set_") and bool(owners & {"scope", "sentry", "span", "trace"})


def _is_in_annotation(node: Node) -> bool:
    for outer in node.ancestors():
        if outer.kind == "sub" and outer.kids[0].label in ("Annotated", "Literal"):
            return True
        if outer.kind in ("param", "declare"):
            annotation = annotation_of(outer if outer.kind == "param" else outer.kids[0])
            return annotation is not None and annotation.holds(node)
    return False
