"""The state is an argument of a function of Python's own, or of a common library."""

from ..names.scopes import is_target, parameters
from ..names.targets import outside_among
from ..names.words import word_set
from ..reading.tree import Node
from .arguments import Argument, option_name
from .stores import ANY_FIELD, Stores
from .taint import Taint, Wrap
from .vocabulary import is_status
from .worklist import Fact

# The result holds the argument as it was given.
_KEEPS = word_set(
    "Field Value cast coalesce copy deepcopy dedent cleandoc dumps field literal literal_column "
    "loads repr str type_coerce bindparam MappingProxyType frozendict ChainMap int Coalesce Cast "
    "text SQL RawSQL format force_str intern reveal_type encode bytes Name Argument Body Form "
    "Option Query"
)
# These call the function that they are given, and return its result or a future of it.
_RUNS = word_set(
    "run_in_executor run_in_threadpool run_sync run_sync_in_worker_thread submit to_thread"
)
# These give a function or a future that has the same result.
_RELAYS = word_set(
    "as_completed async_to_sync asyncify cache create_task database_sync_to_async "
    "ensure_future lru_cache partial run_coroutine_threadsafe run_until_complete shield "
    "sync_to_async wrap_future"
)
_COLLECTS = word_set(
    "chain cycle deque filter frozenset islice iter list reversed set sorted tuple"
)
_PICKS = word_set("choice max min next")
_ADDS = word_set("add append appendleft insert")
_SENDS = word_set("put put_nowait push")
_MERGES = word_set("extend update")
_DEFAULTS = word_set("db_default default default_factory else_ factory server_default then")


class LibraryCalls(Stores):
    def modelled(self, fact: Fact, argument: Argument) -> bool:
        """Follow the state through the call, if what that does is known."""
        call, position, keyword = argument
        taint, label = fact.taint, call.label
        is_method = call.kids[0].kind == "attr"
        if keyword in ("default", "const", "flag_value") and self._is_option(fact, call):
            return True
        if keyword in _DEFAULTS and not decorates(call):
            self.move(fact, call, taint.inner() if taint.outer == "result" else taint)
        elif label in ("setattr", "__setattr__") and position == len(call.kids) - 2:
            field = call.kids[-2]
            receiver = call.kids[1] if len(call.kids) > 3 else call.kids[0].kids[0]
            self.set_field(fact, receiver, field.text if field.kind == "str" else ANY_FIELD, call)
        elif label == "getattr" and position == 0:
            name = call.kids[2].text if call.kids[2:] and call.kids[2].kind == "str" else None
            if taint.wraps or name == "value":
                self.move(fact, call, taint.at(name) if taint.wraps else taint)
        elif label == "getattr" and position == 1:
            if self.subject.is_states(call.kids[1]):
                self.move(fact, call, taint.as_member())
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
            self.move(fact, call, taint.as_dict())
        elif label in ("zip", "enumerate", "product") and not keyword:
            item = taint.iterated()
            at = 1 if label == "enumerate" else position
            self.move(fact, call, item and item.within(Wrap("item"), Wrap("item", at)))
        elif label in _RUNS and taint.outer == "result":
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
        elif label in _PICKS and keyword is None:
            self.move(fact, call, taint.iterated() if taint.wraps else taint)
        elif label in _COLLECTS and not keyword and self._is_function(call):
            is_of_dict = taint.outer in ("key", "value")
            self.move(fact, call, _listed(taint) if is_of_dict else taint.shuffled())
        elif label in ("case", "Case"):
            self.move(fact, call, Taint(taint.form) if taint.outer != "key" else None)
        elif label in _KEEPS and keyword in (None, "value") and not decorates(call):
            self.move(fact, call, taint)
        else:
            return is_method and self._added(fact, argument)
        return True

    def _relays(self, fact: Fact, argument: Argument) -> bool:
        """Whether the call only wraps a function, or waits for a coroutine."""
        call, position, _ = argument
        may_be_awaitable = fact.taint.outer == "result" or fact.node.kind in ("call", "name")
        if position != 0 or not may_be_awaitable:
            return False
        called = outside_among(self.names.definitions(call.kids[0]))
        is_of_asyncio = any(name.startswith("asyncio.") for name in called)
        if call.label in ("run", "wait_for", "create_task"):
            return is_of_asyncio or call.kids[0].walk()[0].text in ("loop", "group", "tg")
        return call.label in _RELAYS

    def _is_option(self, fact: Fact, call: Node) -> bool:
        """Take the default of a command-line option to where the option is read."""
        name = option_name(call)
        if call.label == "add_argument":
            for use in call.module.named(name, "attr"):
                if not is_target(use) and _is_parsed(use.kids[0]):
                    self.move(fact.noting(call, f"is the default of {name}"), use, fact.taint)
            return True
        if call.label not in ("option", "argument") or not decorates(call):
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
        is_queued = call.label in _SENDS and len(call.kids) == 2 and self._is_own_queue(receiver)
        # As in session.add(row) and store.insert(key, state).
        is_row = call.label in ("add", "insert") and (taint.name or len(call.kids) > 2)
        is_kept = call.label in _ADDS and (not is_row or self.is_own_container(receiver, call))
        if (is_queued or is_kept) and not keyword:
            self.into(fact, receiver, Wrap("item"), call)
        elif call.label == "union":
            self.move(fact, call, taint)
        elif call.label in _MERGES and (taint.is_sequence or self.is_own_container(receiver, call)):
            self.into(fact, receiver, Wrap("value", keyword) if keyword else None, call)
        else:
            return False
        return True

    def _is_own_queue(self, receiver: Node) -> bool:
        """Whether the other end can be seen. That of a queue that was handed in cannot."""
        return any(e.kind == "call" and "Queue" in e.label for e in self.names.values(receiver))


def decorates(call: Node) -> bool:
    group = call.parent
    return group.kind == "group" and group.parent.kids[0] is group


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
