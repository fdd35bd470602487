"""The state is assigned, returned or passed: to a variable, a field, a container or a caller."""

from ..names.indirect import arguments_for
from ..names.scopes import annotation_of, class_of_method, is_property, scope_of, value_of
from ..names.targets import nodes_among
from ..reading.tree import FUNCTIONS, Node
from .guards import is_ruled_out
from .taint import Taint, Wrap
from .vocabulary import is_criterion, is_plural, is_prose, is_status
from .worklist import CallFrame, Fact, Worklist

ANY_FIELD = "<any>"  # of `setattr` with a name that is not written out

_DISPLAYED = ("dict", "list", "set", "comp")
_NEW_CONTAINERS = ("dict", "list", "set", "defaultdict", "OrderedDict", "deque", "copy", "dump")
_CONSTRUCTORS = ("__init__", "__post_init__")


class Stores(Worklist):
    def assign(self, fact: Fact, target: Node) -> None:
        if target.kind == "name":
            self.bind(fact, target)
        elif target.kind == "attr":
            self.set_field(fact, target.kids[0], target.text, target)
        elif target.kind == "sub":
            self.set_item(fact, target.kids[0], self.key_of(target.kids[1]), target)
        elif target.kind in ("tuple", "list"):
            is_ragged = any(part.kind == "star" for part in target.kids)
            for at, part in enumerate(target.kids):
                item = fact.taint.at(None if is_ragged else at)
                if part.kind == "star":
                    self.assign(fact.holding(fact.taint.shuffled()), part.kids[0])
                elif item and fact.taint.outer != "value":
                    self.assign(fact.holding(item), part)

    def bind(self, fact: Fact, binding: Node) -> None:
        taint, scope = self.tied(fact.taint, annotation_of(binding)), scope_of(binding)
        name = binding.text
        if scope.kind == "class" and not taint.wraps:
            if self.subject.is_in_enum(binding):
                taint = taint.as_bare()  # another enum borrows the value
            elif name.islower() and self._is_stored_by(scope, name, taint):
                self.write(fact, binding, f"is the default of {scope.text}.{name}", name)
                return
        if taint.outer == "item" and len(taint.wraps) == 1 and is_plural(name):
            taint = taint.inner().within(Wrap("choice"))
        if binding.kind != "param" or fact.frame is None:
            fact = fact.noting(binding, f"held in {name}")
        for use in self.references.to(binding):
            if self.visits.has(fact.frame, use, taint):
                continue
            is_local = use.kind == "name" and use.module is binding.module
            if taint.wraps or not is_local or not is_ruled_out(self.subject, use, binding):
                self.move(fact, use, self._as_read_by(use, scope, taint))

    def _is_stored_by(self, owner: Node, name: str, taint: Taint) -> bool:
        is_record_field = self.subject.is_record_field(owner, name)
        return is_record_field and (taint.form == "member" or self.subject.field_ties(owner, name))

    def _as_read_by(self, use: Node, scope: Node, taint: Taint) -> Taint | None:
        """What one heir supplies to an inherited method is not there for the others."""
        if scope.kind != "class" or use.kind != "attr":
            return taint
        names, receiver, holder = self.names, use.kids[0], taint.holder
        if holder is None or scope not in names.lineage(holder):
            holder = scope
        if receiver.label in ("type", "__class__"):
            receiver = receiver.kids[-1]
        if names.is_self(receiver):
            is_inherited = any(base.holds(use) for base in [*names.lineage(holder)][1:])
            return taint._replace(holder=holder) if is_inherited else taint
        if holder is scope:
            return taint
        named = nodes_among(names.definitions(receiver))
        is_exact = named and receiver.label[:1].isupper()
        owners = named or names.classes(receiver)
        may_be = not owners or any(
            holder in names.lineage(each) or (not is_exact and each in names.lineage(holder))
            for each in owners
        )
        return taint._replace(holder=None) if may_be else None

    def tied(self, taint: Taint, annotation: Node | None) -> Taint:
        is_tied = taint.form == "bare" and self.subject.ties(annotation, taint)
        return taint.as_member() if is_tied else taint

    def set_field(self, fact: Fact, receiver: Node, name: str, site: Node) -> None:
        subject, taint = self.subject, fact.taint
        owners, is_own = subject.classes_of(receiver), self.names.is_self(receiver)
        if taint.form == "bare" and not taint.wraps:
            is_untyped = subject.states.symbol is None and is_status(name)
            if is_untyped or any(subject.field_ties(owner, name) for owner in owners):
                taint = taint.as_member()
            elif is_status(name) and (not is_own or fact.frame):
                return  # the status of something else
        frame, noted = fact.frame, fact.noting(site, f"held in .{name}")
        is_own_call = is_own and frame and frame.function is site.inside("def")
        if taint.is_member and any(subject.is_record_field(owner, name) for owner in owners):
            self.write(fact, site, f"is stored in .{name}", name)
        elif frame and is_own_call and frame.function.text in _CONSTRUCTORS:
            self.give_back(noted, taint.within(Wrap("field", name)))
        else:
            if not is_own:
                self.into(fact.holding(taint), receiver, Wrap("field", name), site)
            read = owners if is_own or taint.is_member else []
            uses = [use for owner in read for use in self.references.to_member(owner, name)]
            for use in uses:
                self.move(noted, use, taint)
            is_message = any(subject.is_message(owner) for owner in owners)
            is_other = is_criterion(name) or is_prose(name) or subject.is_elsewhere(owners)
            is_followed = (
                is_own and name != ANY_FIELD and (uses or not any(map(subject.is_record, owners)))
            )
            if taint.is_member and not (is_message or is_other or is_followed):
                self.write(fact, site, f"is stored in .{name}", name)

    def set_item(self, fact: Fact, receiver: Node, key: int | str | None, site: Node) -> None:
        wrap = Wrap("value", key)
        taint = fact.taint
        for binding in self.names.bindings(receiver):
            if self.tied(taint.within(wrap), annotation_of(binding)).form == "member":
                taint = taint.as_member()
        is_other_key = isinstance(key, str) and not self.subject.is_status_field(key)
        is_aside = is_other_key and not taint.wraps
        is_row = len(taint.wraps) == 1 and taint.outer == "value" and is_status(taint.name or "")
        is_state = taint.form == "member" and (is_row or not taint.wraps)
        if is_state and not is_aside and not self.is_own_container(receiver, site):
            note = f"is stored in {receiver.label or 'a container'}[...]"
            self.write(fact, site, note, taint.name or str(key))
        else:
            self.into(fact.holding(taint), receiver, wrap, site)

    def is_own_container(self, receiver: Node, site: Node) -> bool:
        """Whether a container was made where it is filled, so that all its uses can be seen."""
        while receiver.kind == "sub":
            receiver = receiver.kids[0]
        bindings = self.names.bindings(receiver) if receiver.kind == "name" else []
        values = [value_of(each) for each in bindings if scope_of(each) is scope_of(site)]
        return bool(values) and all(
            value and (value.kind in _DISPLAYED or value.label.endswith(_NEW_CONTAINERS))
            for value in values
        )

    def into(self, fact: Fact, receiver: Node, wrap: Wrap | None, site: Node) -> None:
        """The container or object that a variable refers to now holds the state."""
        taint = fact.taint.within(wrap) if wrap else fact.taint
        while receiver.kind == "sub" or receiver.is_call_of("setdefault"):
            taint = taint.within(Wrap("value"))
            receiver = receiver.kids[0] if receiver.kind == "sub" else receiver.kids[0].kids[0]
        for binding in nodes_among(self.names.resolve(receiver), "name", "param", "attr"):
            if not self.admit(fact.frame, binding, taint):  # many fill it, and many read it
                continue
            noted = fact.noting(site, f"put in {binding.text}")
            held = self.tied(taint, annotation_of(binding))
            for use in self.references.to(binding):
                self.move(noted, use, held)
            if binding.kind == "param" and taint.is_sequence and not fact.frame:
                for given in arguments_for(self.references, binding):  # the lists that it fills
                    for variable in self.names.bindings(given) if given.kind == "name" else ():
                        for use in self.references.to(variable):
                            self.move(fact.noting(given, f"put in {given.label}"), use, taint)

    def key_of(self, node: Node) -> int | str | None:
        """A constant key. The name of a member or column stands for it."""
        if node.kind == "num":
            return int(node.text) if node.text.isdecimal() else None
        if node.kind == "attr":
            is_constant = node.text.isupper() and self.subject.states.find(node.text)
            owner = node.kids[0].label  # a model, or the `c` of a table
            is_column = is_status(node.text) and (owner[:1].isupper() or owner == "c")
            return node.text if is_constant or is_column else None
        if node.kind == "str":
            state = self.subject.states.find(node.text)
            return state.name if state else node.text
        return None

    def leave(self, fact: Fact, place: Node, taint: Taint) -> None:
        """The function round `place` returns the state."""
        function = place if place.kind == "lambda" else place.inside(*FUNCTIONS)
        if function is None:
            return
        if function.kind == "def":
            taint = self.tied(taint, annotation_of(function))
            fact = fact.noting(place, f"returned by {function.text}()")
        if fact.frame and fact.frame.function is function:
            self.give_back(fact, taint)
        elif function.kind == "lambda":
            self.move(fact, function, taint.within(Wrap("result")))
        else:
            given = taint if is_property(function) else taint.within(Wrap("result"))
            for use in self.references.to(function):
                self.move(fact, use, self._as_read_by(use, scope_of(function), given))

    def give_back(self, fact: Fact, taint: Taint) -> None:
        if fact.frame and taint not in fact.frame.results:
            fact.frame.results[taint] = fact.trail
            for caller, call in list(fact.frame.callers):
                self._resume(caller._replace(trail=caller.trail + fact.trail), call, taint)

    def _resume(self, fact: Fact, call: Node, taint: Taint) -> None:
        if call.label == "__init__":  # super().__init__(...)
            self.give_back(fact, taint)
        elif call.label == "map":
            self.move(fact, call, taint.within(Wrap("item")))
        elif call.label.startswith("partial"):
            self.move(fact, call, taint.within(Wrap("result")))
        else:
            self.move(fact, call, taint)

    def enter(self, fact: Fact, call: Node, parameter: Node, taint: Taint) -> None:
        function = parameter.parent.parent
        given = taint.inner() if parameter.kids[2].text in ("*", "**") else taint
        if self.tied(given, annotation_of(parameter)).form == "member":
            taint = taint.as_member()
        owner = class_of_method(function) if function.text == "__init__" else None
        name = (owner or function).text or "lambda"
        fact = fact.noting(call, f"passed to {name}() as {parameter.text}")
        frame = self.frames.get((parameter, taint))
        if frame is None:
            frame = self.frames[parameter, taint] = CallFrame(function)
            self.bind(Fact(parameter, taint, (), frame), parameter)
        frame.callers.append((fact, call))
        if frame.write:
            self.charge_caller(fact, call, frame.write)
        for result, trail in list(frame.results.items()):
            self._resume(fact._replace(trail=fact.trail + trail), call, result)
