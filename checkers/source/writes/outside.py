"""The state is an argument of something that is not in the project."""

from ..names.scopes import annotation_of, is_target, parameters, value_of
from ..names.words import word_set, words
from ..reading.tree import Node
from . import sql
from .arguments import Argument, option_name
from .stores import ANY_FIELD, Stores
from .strings import Renderer
from .taint import Taint, Wrap
from .vocabulary import (
    ADDS,
    COLLECTS,
    DECLARES,
    DISCARDS,
    KEEPS,
    MERGES,
    PICKS,
    RELAYS,
    RUNS,
    SENDS,
    is_criterion,
    is_prose,
    is_status,
    sounds_like_read,
    sounds_like_write,
)
from .worklist import Fact

_DEFAULTS = word_set("db_default default default_factory else_ factory server_default then")
_TEXTS = ("str", "fstr", "binop", "name", "call", "attr")
_FILTER_FIRST = ("update_one", "update_many", "find_one_and_update", "replace_one")
_TARGETS = ("target", "dest", "to", "default", "on_error")


class OutsideCalls(Stores):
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

    def modelled(self, fact: Fact, argument: Argument) -> bool:
        """Follow the state through a function of Python's own, or of a common library."""
        call, position, keyword = argument
        taint, label = fact.taint, call.label
        is_method = call.kids[0].kind == "attr"
        if keyword in ("default", "const", "flag_value") and self._is_option(fact, call):
            return True
        if keyword in _DEFAULTS and not self._decorates(call):
            self.move(fact, call, taint.inner() if taint.outer == "result" else taint)
        elif label in ("setattr", "__setattr__") and position == len(call.kids) - 2:
            field = call.kids[-2]
            receiver = call.kids[1] if len(call.kids) > 3 else call.kids[0].kids[0]
            self.set_field(fact, receiver, field.text if field.kind == "str" else ANY_FIELD, call)
        elif label == "getattr" and position == 0:
            name = call.kids[2].text if call.kids[2:] and call.kids[2].kind == "str" else None
            self.move(
                fact, call, taint.at(name) if taint.wraps else (name == "value" and taint) or None
            )
        elif label == "getattr" and position == 1:
            self.move(
                fact, call, taint.as_member() if self.subject.is_states(call.kids[1]) else None
            )
        elif label in ("get", "pop", "setdefault", "next", "getattr", "getenv") and position:
            if label == "setdefault" and is_method:
                self.set_item(fact, call.kids[0].kids[0], self.key_of(call.kids[1]), call)
            self.move(fact, call, taint)
        elif label in ("pop", "setdefault") and position == 0:
            return True  # a key
        elif label == "get" and is_method and self.subject.is_states(call.kids[0].kids[0]):
            self.move(fact, call, taint.as_member())
        elif label in ("dict", "defaultdict", "OrderedDict", "fromkeys"):
            self.move(fact, call, _in_dict(taint, argument))
        elif label == "SimpleNamespace" and keyword and not is_status(keyword):
            self.move(fact, call, taint.within(Wrap("field", keyword)))
        elif label in ("asdict", "vars") and taint.outer == "field":
            self.move(fact, call, taint.inner().within(Wrap("value", taint.wraps[0].key)))
        elif label in ("zip", "enumerate", "product") and not keyword:
            item = taint.iterated()
            at = 1 if label == "enumerate" else position
            self.move(fact, call, item and item.within(Wrap("item"), Wrap("item", at)))
        elif label in RUNS and taint.outer == "result":
            self.move(fact, call, taint.inner())
        elif self._relays(fact, argument):
            self.move(fact, call, taint)
        elif label == "gather" and not keyword:
            self.move(fact, call, taint.within(Wrap("item", position)))
        elif label == "repeat" and position == 0:
            self.move(fact, call, taint.within(Wrap("item")))
        elif label == "cast" and position == 1 and self.subject.is_states(call.kids[1]):
            self.move(fact, call, taint.as_member())
        elif label == "attrgetter" and call.parent.kind == "call":
            if self.subject.is_states(call.parent.kids[-1]):
                self.move(fact, call.parent, taint.as_member())
        elif label == "map" and position and not is_method:
            is_cast = self.subject.is_states(call.kids[1])
            self.move(fact, call, taint.as_member().shuffled() if is_cast else taint.shuffled())
        elif label == "map" and taint.outer == "result":
            self.move(fact, call, taint.inner().within(Wrap("item")))
        elif label == "join" and taint.form == "sql":
            self.move(fact, call, taint.iterated())
        elif label in PICKS and keyword is None:
            self.move(fact, call, taint.iterated() if taint.wraps else taint)
        elif label in COLLECTS and not keyword and self._is_function(call):
            is_of_dict = taint.outer in ("key", "value")
            self.move(fact, call, _listed(taint) if is_of_dict else taint.shuffled())
        elif label in ("case", "Case"):
            self.move(fact, call, Taint(taint.form) if taint.outer != "key" else None)
        elif label in KEEPS and keyword in (None, "value") and not self._decorates(call):
            self.move(fact, call, taint)
        else:
            return is_method and self._added(fact, argument)
        return True

    def _relays(self, fact: Fact, argument: Argument) -> bool:
        """Whether the call only wraps a function, or waits for a coroutine."""
        call, position, _ = argument
        if position != 0 or (
            fact.taint.outer != "result" and fact.node.kind not in ("call", "name")
        ):
            return False
        called = self.names.definitions(call.kids[0])
        is_of_asyncio = any(
            isinstance(each, str) and each.startswith("asyncio.") for each in called
        )
        if call.label in ("run", "wait_for", "create_task"):
            return is_of_asyncio or call.kids[0].walk()[0].text in ("loop", "group", "tg")
        return call.label in RELAYS

    def _is_option(self, fact: Fact, call: Node) -> bool:
        """Take the default of a command-line option to where the option is read."""
        name = option_name(call)
        if call.label == "add_argument":
            for use in call.module.named(name, "attr"):
                if not is_target(use) and _is_parsed(use.kids[0]):
                    self.move(fact.noting(call, f"is the default of {name}"), use, fact.taint)
            return True
        if call.label not in ("option", "argument") or not self._decorates(call):
            return False
        command = call.parent.parent
        found = [p for p in parameters(command) if p.text == name] if command.kind == "def" else []
        for parameter in found:
            self.bind(fact, parameter)
        return bool(found)

    def _is_function(self, call: Node) -> bool:
        """`set(states)`, and not `cache.set(key, state)`."""
        function = call.kids[0]
        return function.kind == "name" or function.kids[0].label in ("itertools", "collections")

    def _added(self, fact: Fact, argument: Argument) -> bool:
        call, _, keyword = argument
        receiver, taint = call.kids[0].kids[0], fact.taint
        is_queued = call.label in SENDS and len(call.kids) == 2 and self._is_own_queue(receiver)
        # As in session.add(row) and store.insert(key, state).
        is_row = call.label in ("add", "insert") and (taint.name or len(call.kids) > 2)
        is_kept = call.label in ADDS and (not is_row or self.is_own_container(receiver, call))
        if (is_queued or is_kept) and not keyword:
            self.into(fact, receiver, Wrap("item"), call)
        elif call.label == "union":
            self.move(fact, call, taint)
        elif call.label in MERGES and (taint.is_sequence or self.is_own_container(receiver, call)):
            self.into(fact, receiver, Wrap("value", keyword) if keyword else None, call)
        else:
            return False
        return True

    def _is_own_queue(self, receiver: Node) -> bool:
        """Whether the other end can be seen. That of a queue that was handed in cannot."""
        values = (value_of(each) for each in self.names.resolve(receiver) if isinstance(each, Node))
        return any(value and value.kind == "call" and "Queue" in value.label for value in values)

    def escape(self, fact: Fact, argument: Argument) -> None:
        """Report the state, unless the call shows that it is only looked at."""
        call, _, keyword = argument
        label, taint = call.label, fact.taint
        name = taint.name or (None if taint.wraps else keyword)
        if self._only_looks(taint, argument):
            return
        if taint.form == "sql":
            if column := sql.stored_in(self.subject, taint.sql, is_member=sql.DONE in taint.sql):
                self._write_by_sql(fact, call, column)
            return
        is_write = sounds_like_write(label)
        is_in_a_document = any(wrap.kind == "field" for wrap in taint.wraps[:-1])
        if taint.form == "bare" and (is_in_a_document or not (is_write and name)):
            return
        models = self.subject.models_of(call) if is_write and name else []
        if self.subject.is_elsewhere(models):
            return
        is_untyped = self.subject.states.symbol is None and self.subject.is_status_field(
            name or "?"
        )
        if (
            taint.form == "bare"
            and not is_untyped
            and not any(self._has_field(m, name or "") for m in models)
        ):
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

    def _has_field(self, model: Node, name: str) -> bool:
        if model.kind == "call":
            return name == self.subject.field and self.subject.table in self.subject.tables_of(
                model
            )
        return self.subject.field_ties(model, name)

    def _only_looks(self, taint: Taint, argument: Argument) -> bool:
        call, position, keyword = argument
        if self._decorates(call):
            is_declared = call.label == "transition" and bool(self.subject.triggers)
            return keyword not in _TARGETS or taint.is_one_of_many or is_declared
        if taint.form == "sql":
            return sounds_like_read(call.label) and not call.label.startswith(("fetch", "query"))
        keys = [keyword, *(wrap.key for wrap in taint.wraps)]
        return (
            (sounds_like_read(call.label) or _is_tracing(call))
            or (taint.is_sought and bool(taint.wraps))
            or (taint.is_one_of_many and not (call.label == "execute" and len(taint.wraps) == 1))
            or any(isinstance(key, str) and (is_criterion(key) or is_prose(key)) for key in keys)
            or (
                call.label in DECLARES
                and not (call.label == "add_node" and taint.outer == "result")
            )
            or (call.label == "replace" and position is not None and not taint.wraps)
            or (call.label in _FILTER_FIRST and position == 0)
            or call.parent.kind == "raise"
            or _is_in_annotation(call)
        )

    @staticmethod
    def _decorates(call: Node) -> bool:
        group = call.parent
        return group.kind == "group" and group.parent.kids[0] is group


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


def _is_parsed(node: Node) -> bool:
    """Whether an expression is named as the result of argparse usually is."""
    return node.label in ("args", "arguments", "ns", "namespace", "options", "opts", "parse_args")


def _listed(taint: Taint) -> Taint | None:
    return taint.inner().within(Wrap("choice")) if taint.outer == "key" else None


def _in_dict(taint: Taint, argument: Argument) -> Taint | None:
    call, position, keyword = argument
    if keyword:
        return taint.within(Wrap("value", keyword))
    if call.label == "fromkeys":
        keys = taint.iterated()
        return taint.within(Wrap("value")) if position else keys and keys.within(Wrap("key"))
    if taint.outer == "result":
        return taint.inner().within(Wrap("value"))
    if taint.is_sequence and (pair := taint.inner()).is_sequence:
        return pair.inner().within(Wrap("key" if pair.wraps[0].key == 0 else "value"))
    return taint
