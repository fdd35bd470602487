"""The state is an argument: finds the parameter or field that receives it."""

from ..names.indirect import functions_behind
from ..names.references import is_stub
from ..names.scopes import annotation_of, bound_to, decorators, parameters, scope_of, value_of
from ..names.targets import Target, is_class, nodes_among, outside_among
from ..names.words import words
from ..reading.tree import DISPLAYS, FUNCTIONS, Node, qualified
from .arguments import Argument, as_handed_on, receivers
from .codes import encodes
from .outside import OutsideCalls
from .taint import Wrap
from .vocabulary import GENERIC, READS, cannot_store, is_for_people, is_query_class, is_status
from .worklist import Fact

MOST_NAMESAKES = 12

_LOADERS = ("model_validate", "parse_obj")


class CallFollower(OutsideCalls):
    def passed(self, fact: Fact, argument: Argument) -> None:
        if fact.taint.is_encoded and self.subject.stores_codes_in(argument.keyword or ""):
            fact = fact.holding(fact.taint._replace(is_encoded=False))  # it is given as a status
        call, taint = argument.call, fact.taint
        function = call.kids[0]
        if call.label in ("debug", "info", "warning", "exception", "print"):
            return
        if taint.is_one_of_many and "Filter" in call.label:
            return
        if self.subject.is_states(function):
            self.move(fact, call, taint.as_member())
            return
        if function.kind == "attr" and argument.position == 0 and taint.is_member:
            is_numbered = call.label == "index"
            if is_numbered or (call.label == "get" and encodes(self.subject, function.kids[0])):
                self.move(fact, call, taint.encoded())
        called = self.names.definitions(function)
        if self._is_listed_reader(function, called):
            return
        if taint.form != "sql" and self.bound_to_sql(fact, argument):
            return
        inside = nodes_among(called)
        outside = (self._handed_on, self.modelled, self._loaded)
        if not inside and any(follows(fact, argument) for follows in outside):
            return
        if not called:
            function = self._attribute_behind(function)
            inside = functions_behind(self.references, function) or self._namesakes(fact, function)
        if any(map(cannot_store, outside_among(called))):
            return
        if not self._followed(fact, argument, inside, function):
            self.escape(fact, argument)

    def _loaded(self, fact: Fact, argument: Argument) -> bool:
        """`Plan.model_validate({"status": state})`."""
        call, taint = argument.call, fact.taint
        function = call.kids[0]
        if function.kind != "attr" or call.label not in _LOADERS or taint.outer != "value":
            return False
        field = Argument(call, None, taint.keyword)
        models = nodes_among(self.names.definitions(function.kids[0]), "class")
        return self._followed(fact.holding(taint.inner()), field, models, function)

    def _is_listed_reader(self, function: Node, called: list[Target]) -> bool:
        names = [qualified(each) if isinstance(each, Node) else each for each in called]
        names.append(_written(function))
        for reader in self.subject.readers:
            if any(f"{name}.".removeprefix("builtins.").startswith(f"{reader}.") for name in names):
                return True
            is_namesake = reader.rpartition(".")[2] == function.label
            if is_namesake and not nodes_among(called) and (not called or "." not in reader):
                return True
            if any(each in called for each in self.names.dotted(reader)):
                return True
        return False

    def _attribute_behind(self, function: Node) -> Node:
        """`task.finish`, for a call of `finish` after `finish = task.finish`."""
        values = self.names.values(function) if function.kind == "name" else []
        return next((value for value in values if value.kind == "attr"), function)

    def _namesakes(self, fact: Fact, function: Node) -> list[Node]:
        """With a receiver of unknown class, the project's methods of that name."""
        is_distinct = function.kind == "attr" and function.text not in GENERIC | READS
        is_worthwhile = fact.taint.form == "member" or is_status(function.label)
        if not (is_distinct and is_worthwhile):
            return []
        methods = self.references.methods(function.text)
        receiver = words(function.kids[0].label)
        fitting = [m for m in methods if receiver and words(scope_of(m).text) == receiver]
        return fitting or (methods if len(methods) <= MOST_NAMESAKES else [])

    def _handed_on(self, fact: Fact, argument: Argument) -> bool:
        """`partial(f, state)`, `pool.submit(f, state)`, `Thread(target=f, args=(state,))`."""
        call, position, keyword = argument
        if fact.taint.outer == "result" or keyword == "key":
            return False
        for at, node in enumerate(call.kids[1:3]):
            reference = node.kids[0] if node.kind == "kw" else node
            if reference.kind not in ("name", "attr", "lambda") or node.holds(fact.node):
                continue
            if position is not None and position < at:
                continue
            found = nodes_among(self.names.definitions(reference))
            is_partial = call.label.startswith("partial")
            if functions := [each for each in found if is_partial or each.kind in FUNCTIONS]:
                inner, taint = as_handed_on(argument, fact.taint, after=at)
                return not taint or self._followed(fact.holding(taint), inner, functions, reference)
        return False

    def _followed(self, fact: Fact, argument: Argument, called: list[Node], written: Node) -> bool:
        is_followed = False
        for target in called:
            if target.kind == "class":
                is_followed |= self._construct(fact, argument, target)
                continue
            receiver = written.kids[0] if written.kind == "attr" else None
            on_class = receiver and any(map(is_class, self.names.definitions(receiver)))
            is_bound = bound_to(target) and (not on_class or "classmethod" in decorators(target))
            heirs = self.references.overrides(target) if fact.taint.form == "member" else []
            for function in [target, *heirs]:
                for parameter, taint in receivers(function, argument, fact.taint, bool(is_bound)):
                    if not is_stub(function):
                        self.enter(fact, argument.call, parameter, taint)
                        is_followed = True
                    elif (tied := self.tied(taint, annotation_of(parameter))) != taint:
                        self.move(fact, fact.node, tied)
        return is_followed

    def _construct(self, fact: Fact, argument: Argument, owner: Node) -> bool:
        call, position, keyword = argument
        subject, taint = self.subject, fact.taint
        bases = self.names.outside_bases(owner)
        if any(base.endswith(("Enum", "Choices")) for base in bases):
            self.move(fact, call, taint.as_bare())
            return True
        is_exception = any(base.endswith(("Error", "Exception")) for base in bases)
        if is_exception or subject.is_elsewhere([owner]):
            return True
        if keyword and taint.form == "bare" and not taint.wraps and subject.is_message(owner):
            is_state = subject.field_ties(owner, keyword) or is_status(keyword)
            if not is_state:
                return True
        initialisers = self.names.methods(owner, "__init__")
        named = [p.text for each in initialisers for p in parameters(each) if not p.kids[2].text]
        fields = named[1:] if initialisers else self._fields(owner)
        name = keyword or (fields[position] if position is not None and fields[position:] else None)
        if name and not taint.wraps and not _is_catalogue_entry(call):
            is_state = taint.form == "member" or subject.field_ties(owner, name)
            if is_state and taint.form != "sql" and subject.is_record_field(owner, name):
                self.write(fact, call, f"is stored in {owner.text}.{name}", name)
                return True
        for function in initialisers:
            for parameter, inner in receivers(function, argument, taint, True):
                self.enter(fact, call, parameter, inner)
        if not initialisers and (name or subject.is_message(owner)):
            is_tied = name and not taint.wraps and subject.field_ties(owner, name)
            is_dict = any(base.endswith("TypedDict") for base in bases)
            held = (taint.as_member() if is_tied else taint).within(
                Wrap("value" if is_dict else "field", name)
            )
            held = held._replace(is_sought=is_query_class(owner.text) and subject.is_message(owner))
            self.move(fact.noting(call, f"held in {owner.text}.{name}"), call, held)
            return True
        return bool(initialisers)

    def _fields(self, owner: Node) -> list[str]:
        blocks = [each.kids[-1] for each in reversed([*self.names.lineage(owner)])]
        declared = (s for block in blocks for s in block.kids if s.kind == "declare")
        fields = (s for s in declared if not any(n.text == "ClassVar" for n in s.kids[1].walk()))
        return list(dict.fromkeys(each.kids[0].text for each in fields))

    def method_called(self, fact: Fact, attribute: Node) -> None:
        """The state, or an object that holds it, is `self` in one of its methods."""
        call = attribute.parent if attribute.parent.kind == "call" else attribute
        enum = None if fact.taint.wraps else self.subject.states.enum
        found = self.names.member(enum, attribute.text) if enum else self.names.resolve(attribute)
        methods = nodes_among(found, "def")
        is_field = call is attribute and not methods
        if is_field and not is_for_people(attribute.text) and not attribute.text.isupper():
            self.move(fact, attribute, fact.taint.encoded())  # as with `DONE = ("done", 20)`
        for method in filter(parameters, methods):
            self.enter(fact, call, parameters(method)[0], fact.taint)


def _is_catalogue_entry(call: Node) -> bool:
    """As in `TABS = [Tab("Done", status=DONE), ...]`, which is a constant and not a record."""
    statement = call.inside("assign", "declare")
    is_constant = statement is not None and value_of(statement.kids[0]) is not None
    in_display = call.parent.kind in (*DISPLAYS, "pair")
    return is_constant and in_display and scope_of(call).kind in ("module", "class")


def _written(node: Node) -> str:
    return f"{_written(node.kids[0])}.{node.text}" if node.kind == "attr" else node.text
