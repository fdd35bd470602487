"""Takes the state from an expression to the one round it, until it is read or written."""

import re

from ..names.scopes import is_target, parameters
from ..reading.tree import DISPLAYS, Node
from . import sql
from .arguments import Argument
from .calls import CallFollower
from .codes import code_chosen_by, encodes, is_loaded
from .guards import SAME, holds_done
from .strings import DONE, Renderer, whole_string
from .taint import Taint, Wrap
from .vocabulary import SAME_TEXT
from .worklist import Fact

_ASSIGNMENT = re.compile(rf"=\s*['\"]?{DONE}")
_SAME_COLLECTION = ("copy", "union", "difference", "intersection", "model_copy", "format")
_OPERATORS = ("==", "!=", "in", "$eq", "$ne", "$in", "$nin")  # as keys, in a query
_TAKES_ONE = ("get", "pop", "popleft", "setdefault", "get_nowait", "__getitem__")


class ExpressionFollower(CallFollower):
    def step(self, fact: Fact) -> None:
        """An expression whose parent has no method here is only read."""
        node = fact.node
        if not fact.taint.wraps and (whole := whole_string(node)) is not node:
            for text in self._renderer(fact).texts(whole):
                self.move(fact, whole, _as_text(fact.taint, text))
        elif method := getattr(self, f"_in_{node.parent.kind}", None):
            method(fact, node.parent)

    def _renderer(self, fact: Fact) -> Renderer:
        return Renderer(self.names, fact.node, fact.taint.sql or DONE)

    def _in_attr(self, fact: Fact, attribute: Node) -> None:
        taint, name, call = fact.taint, attribute.text, attribute.parent
        is_called = attribute.is_called
        if is_target(attribute):
            return
        if is_called and name == "result" and taint.outer != "field":  # of a future
            self.move(fact, call, taint)
        elif not taint.wraps:
            if name in ("value", "name", "_value_", "_name_"):
                self.move(fact, attribute, taint)
            elif is_called and (name in SAME_TEXT or taint.form == "sql"):
                self.move(fact, call, taint)
            elif taint.is_member and not taint.is_encoded:
                self.method_called(fact, attribute)
        elif taint.outer == "field":
            if taint.wraps[0].key in (name, None):
                self.move(fact, attribute, taint.inner())
            elif is_called and name in ("model_dump", "dict", "_asdict"):
                self.move(fact, call, taint.as_dict())
            else:
                self.method_called(fact, attribute)
        elif is_called:
            if not (name == "get" and call.kids[1:] and self._is_loaded(fact, call.kids[1])):
                self.move(fact, call, self._result_of_method(taint, call))
        elif name in _TAKES_ONE and (item := taint.at(None)):  # lookup = TABLE.get
            self.move(fact, attribute, item.within(Wrap("result")))

    def _is_loaded(self, fact: Fact, key: Node) -> bool:
        return len(fact.taint.wraps) == 1 and is_loaded(self.subject, fact.node, key)

    def _result_of_method(self, taint: Taint, call: Node) -> Taint | None:
        name = call.label
        if name in _TAKES_ONE:
            is_keyed = taint.outer == "value" and call.kids[1:]
            return taint.at(self.key_of(call.kids[1]) if is_keyed else None)
        if name == "items" and taint.outer in ("key", "value"):
            kind, key = taint.wraps[0]
            is_choice = kind == "key" or key is None or self.subject.states.find(key)
            pair = Wrap("choice" if is_choice else "item", int(kind == "value"))
            return taint.inner().within(Wrap("item"), pair)
        if (name, taint.outer) in (("keys", "key"), ("values", "value")):
            return taint.inner().within(Wrap("choice"))
        if name == "difference" and any(holds_done(self.subject, kid) for kid in call.kids[1:]):
            return None
        return taint if name in _SAME_COLLECTION else None

    def _in_call(self, fact: Fact, call: Node) -> None:
        if not fact.node.is_called:
            self.passed(fact, Argument(call, _position(fact.node, call.kids[1:]), None))
        elif fact.taint.outer == "result":
            self.move(fact, call, fact.taint.inner())
        elif fact.taint.outer == "field":
            for owner in self.names.classes(fact.node):
                for method in self.names.methods(owner, "__call__"):
                    self.enter(fact, call, parameters(method)[0], fact.taint)

    def _in_kw(self, fact: Fact, keyword: Node) -> None:
        if keyword.parent.kind == "call":
            self.passed(fact, Argument(keyword.parent, None, keyword.text))

    def _in_star(self, fact: Fact, star: Node) -> None:
        outer, item = star.parent, fact.taint.iterated()
        if item is None:
            return
        kind, key = fact.taint.wraps[0]
        if outer.kind == "call":
            start = _position(star, outer.kids[1:])
            position = start + key if start is not None and isinstance(key, int) else None
            self.passed(fact.holding(item), Argument(outer, position, None))
        elif outer.kind == "yield":
            self.leave(fact, outer, fact.taint.shuffled())
        else:
            self.move(fact, outer, item.within(Wrap("item" if kind == "item" else "choice")))

    def _in_dstar(self, fact: Fact, spread: Node) -> None:
        if spread.parent.kind == "dict":
            self.move(fact, spread.parent, fact.taint)
        elif spread.parent.kind == "call" and fact.taint.outer == "value":
            argument = Argument(spread.parent, None, fact.taint.keyword)
            self.passed(fact.holding(fact.taint.inner()), argument)

    def _in_tuple(self, fact: Fact, display: Node) -> None:
        position = None if display.kind == "set" else _position(fact.node, display.kids)
        others = (kid for kid in display.kids if kid is not fact.node)
        is_choice = display.kind == "set" or any(map(self._is_state, others))
        kind = Wrap("choice" if is_choice and not fact.taint.wraps else "item", position)
        self.move(fact, display, fact.taint.within(kind))

    _in_list = _in_set = _in_tuple

    def _is_state(self, node: Node) -> bool:
        node = node.kids[0] if node.is_spelling else node
        return node.kind in ("attr", "str", "name") and bool(self.subject.states.find(node.text))

    def _in_pair(self, fact: Fact, pair: Node) -> None:
        is_key = fact.node is pair.kids[0]
        wrap = Wrap("key") if is_key else Wrap("value", self.key_of(pair.kids[0]))
        if wrap.key not in _OPERATORS:
            self.move(fact, pair.parent, fact.taint.within(wrap))

    def _in_comp(self, fact: Fact, comprehension: Node) -> None:
        if fact.node is comprehension.kids[0]:
            sources = [kid.kids[1] for kid in comprehension.kids if kid.kind == "clause"]
            is_mapped = any(each.kind in DISPLAYS or each.label.isupper() for each in sources)
            wrap = Wrap("choice" if is_mapped and not fact.taint.wraps else "item")
            self.move(fact, comprehension, fact.taint.within(wrap))

    def _in_for(self, fact: Fact, loop: Node) -> None:
        if item := fact.taint.iterated():
            self.assign(fact.holding(item), loop.kids[0])

    _in_clause = _in_for

    def _in_item(self, fact: Fact, item: Node) -> None:
        self.assign(fact.holding(fact.taint.iterated() or fact.taint), item.kids[1])

    def _in_sub(self, fact: Fact, subscript: Node) -> None:
        owner, index = subscript.kids
        if is_target(subscript):
            return
        if fact.node is index:
            if not fact.taint.wraps and self.subject.is_states(owner):
                self.move(fact, subscript, fact.taint.as_member())
            elif fact.taint.is_member and encodes(self.subject, owner):
                self.move(fact, subscript, fact.taint.encoded())
        elif not fact.taint.wraps:
            self.move(fact, subscript, fact.taint.encoded())  # as in `DONE.value[0]`
        elif index.kind == "slice":
            self.move(fact, subscript, fact.taint.shuffled())
        elif not self._is_loaded(fact, index):
            self.move(fact, subscript, fact.taint.at(self.key_of(index)))

    def _in_compare(self, fact: Fact, test: Node) -> None:
        if test.text in SAME:
            self._as_code(fact, test, test.kids[fact.node is test.kids[0]])

    def _as_code(self, fact: Fact, test: Node, compared: Node) -> None:
        if fact.taint.is_member and (code := code_chosen_by(self.subject, test, compared)):
            self.move(fact, code, fact.taint.encoded())

    def _in_ifexp(self, fact: Fact, choice: Node) -> None:
        if fact.node is not choice.kids[1]:
            self.move(fact, choice, fact.taint)

    def _in_boolop(self, fact: Fact, operation: Node) -> None:
        if operation.text == "Or" or fact.node is operation.kids[1]:
            self.move(fact, operation, fact.taint)

    def _in_binop(self, fact: Fact, operation: Node) -> None:
        right = operation.kids[1]
        is_removed = operation.text == "Sub" and (
            fact.node is right or holds_done(self.subject, right)
        )
        if fact.taint.wraps and not is_removed and operation.text != "Mod":
            is_first = fact.node is not right and operation.text == "Add"
            self.move(fact, operation, fact.taint if is_first else fact.taint.shuffled())

    def _in_assign(self, fact: Fact, statement: Node) -> None:
        if fact.node is statement.kids[-1]:
            for target in statement.kids[: 1 if statement.kind == "declare" else -1]:
                self.assign(fact, target)

    _in_declare = _in_assign

    def _in_walrus(self, fact: Fact, walrus: Node) -> None:
        self._in_assign(fact, walrus)
        self.move(fact, walrus, fact.taint)

    def _in_augment(self, fact: Fact, statement: Node) -> None:
        target = statement.kids[0]
        if fact.taint.wraps and statement.text != "Sub":
            self.into(fact.holding(fact.taint.shuffled()), target, None, statement)
            if target.kind == "name":
                self.bind(fact.holding(fact.taint.shuffled()), target)
        elif statement.text == "Add" and target.kind == "name":
            bindings = [*self.names.scopes.reaching(target), target]
            for text in self._renderer(fact).of_variable(list(dict.fromkeys(bindings))):
                if taint := _as_text(fact.taint, text):
                    self.bind(fact.holding(taint), target)

    def _in_param(self, fact: Fact, parameter: Node) -> None:
        if fact.node is parameter.kids[1]:
            self.bind(fact, parameter)

    def _in_match(self, fact: Fact, match: Node) -> None:
        for pattern in (case.kids[0] for case in match.kids[1:]):
            self._as_code(fact, pattern, pattern)
            for capture in pattern.of_kind("capture"):
                inner = fact.taint if capture is pattern else fact.taint.at(None)
                if inner and capture.text != "_":
                    self.bind(fact.holding(inner), capture)

    def _in_return(self, fact: Fact, statement: Node) -> None:
        self.leave(fact, statement, fact.taint)

    _in_lambda = _in_return

    def _in_yield(self, fact: Fact, expression: Node) -> None:
        self.leave(fact, expression, fact.taint.within(Wrap("item")))


def _position(node: Node, siblings: list[Node]) -> int | None:
    at = siblings.index(node)
    return None if any(each.kind == "star" for each in siblings[:at]) else at


def _as_text(taint: Taint, text: str) -> Taint | None:
    """What a string with the state in it amounts to: the state, SQL, a piece of SQL, or prose."""
    if text == DONE:
        return taint
    if taint.form == "sql":  # once whole, a statement stays as it is, so loops come to an end
        return Taint("sql", sql=text) if sql.is_sql(text) and not sql.is_sql(taint.sql) else taint
    if sql.is_sql(text) or _ASSIGNMENT.search(text):
        return Taint("sql", sql=text)
    return None
