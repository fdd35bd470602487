"""Resolves names across modules, loading each module only when a name leads into it."""

import builtins
import re
from collections.abc import Hashable, Iterable, Iterator
from typing import Any

from ..reading.project import Project
from ..reading.tree import Node
from .scopes import (
    Scopes,
    annotation_of,
    bound_to,
    decorators,
    is_property,
    is_target,
    parameters,
    returned,
    scope_of,
    value_of,
)
from .targets import Package, Target, is_class, nodes_among, outside_among, remembered
from .words import word_set

_SHAPELESS = ("typing", "typing_extensions", "collections", "builtins")
# Outside calls, and whose class their result has: the argument itself, its class, the receiver's.
_OF_NAMED_CLASS = word_set("cast get get_object_or_404 get_one query select")
_OF_FIRST_ARGUMENT = word_set(
    "copy deepcopy exec execute list merge next replace reversed scalar scalars sorted type"
)
_OF_RECEIVER = word_set(
    "aget afirst all copy create distinct earliest exclude filter filter_by first get iterator "
    "join last latest limit model_copy offset one one_or_none options order_by pop "
    "prefetch_related scalar scalar_one scalar_one_or_none scalars select_for_update "
    "select_related unique values where with_for_update"
)
_BUILTINS = frozenset(dir(builtins))
_DOTTED = re.compile(r"[^\W\d][\w.]*")


class Resolver:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.scopes = Scopes()
        self.answers: dict[Hashable, list[Any]] = {}

    def dotted(self, name: str) -> list[Target]:
        """What a configured name such as `app.models.Plan.check` is."""
        parts = name.split(".")
        for depth in range(len(parts), 0, -1):
            if (module := ".".join(parts[:depth])) in self.project.module_names:
                return self._along([Package(module)], parts[depth:])
        return [name]

    @remembered
    def resolve(self, node: Node) -> Iterator[Target]:
        """The bindings that a name or attribute reads, through any imports."""
        if node.kind == "name":
            yield from self._lookup(node, node.text)
        elif node.kind == "attr":
            yield from self._attribute(node.kids[0], node.text)
        elif node.label == "getattr" and len(node.kids) > 2 and node.kids[2].kind == "str":
            yield from self._attribute(node.kids[1], node.kids[2].text)
        elif node.label == "import_module" and len(node.kids) == 2 and node.kids[1].kind == "str":
            yield from self.dotted(node.kids[1].text)

    def bindings(self, node: Node) -> list[Node]:
        return nodes_among(self.resolve(node))

    def values(self, node: Node) -> list[Node]:
        """What plain assignments give to a variable or attribute."""
        return list(filter(None, map(value_of, self.bindings(node))))

    def functions(self, node: Node) -> list[Node]:
        return nodes_among(self.definitions(node), "def")

    def methods(self, owner: Node, name: str) -> list[Node]:
        return nodes_among(self.member(owner, name), "def")

    def receiving(self, argument: Node) -> list[Node]:
        """The parameters that get a positional argument of a function called by a bare name."""
        call = argument.parent
        if call.kind != "call" or call.kids[0].kind != "name" or argument.is_called:
            return []
        at = call.kids.index(argument)
        return [p for each in self.functions(call.kids[0]) for p in parameters(each)[at - 1 : at]]

    def _attribute(self, receiver: Node, name: str) -> list[Target]:
        if receiver.is_call_of("super"):
            owner = receiver.inside("class")
            inherited = (self.member(base, name) for base in (self.bases(owner) if owner else ()))
            return next(filter(None, inherited), [])
        owners = self.definitions(receiver) or self.types(receiver)
        return [found for owner in owners for found in self.member(owner, name)]

    @remembered
    def definitions(self, node: Node) -> Iterator[Target]:
        """The functions, classes and modules that an expression is, through any second names."""
        if node.text == "None":
            return
        if node.kind == "lambda":
            yield node
        elif node.kind in ("ifexp", "boolop"):
            yield from (*self.definitions(node.kids[0]), *self.definitions(node.kids[-1]))
        elif node.is_call_of("type") and len(node.kids) == 2:
            yield from self.classes(node.kids[1])
        elif node.kind == "attr" and node.text == "__class__":
            yield from self.classes(node.kids[0])
        elif node.kind == "sub":  # Generic[T]
            yield from filter(is_class, self.definitions(node.kids[0]))
        for target in self.resolve(node):
            yield from self.defined_by(target)

    def defined_by(self, target: Target) -> list[Target]:
        if not isinstance(target, Node) or target.kind in ("def", "class"):
            return [] if isinstance(target, Node) and is_property(target) else [target]
        if target.kind == "param":
            owner = self._owner(target)
            if owner and "classmethod" in decorators(target.parent.parent):
                return [owner]
            annotation, default, _ = target.kids
            if annotation.kind == "sub" and annotation.kids[0].label in ("type", "Type"):
                found = [*self.annotated(annotation.kids[1]), *self.definitions(default)]
                return list(filter(is_class, found))
            return [*nodes_among(self.definitions(default))]
        return self.definitions(value) if (value := value_of(target)) else []

    @remembered
    def member(self, owner: Target, name: str) -> Iterable[Target]:
        if isinstance(owner, str):
            return [f"{owner}.{name}"]
        if isinstance(owner, Package):
            return self._exported(owner.name, name)
        if owner.kind != "class":
            return self.scopes.bindings(owner, name)
        for each in self.lineage(owner):
            if found := self.scopes.final(each, name) or self._fields(each, name):
                return [target for binding in found for target in self.imported(binding)]
        return []

    def _fields(self, owner: Node, name: str) -> list[Node]:
        """The `self.name` that the methods of a class assign to."""
        return [n for n in owner.named(name, "attr") if is_target(n) and self.is_self(n.kids[0])]

    def is_self(self, node: Node) -> bool:
        return any(
            each.kind == "param" and self._owner(each) for each in self.scopes.reaching(node)
        )

    @remembered
    def bases(self, owner: Node) -> Iterator[Target]:
        for base in owner.kids[1].kids:
            yield from self.definitions(base.kids[0] if base.kind == "sub" else base)

    def lineage(self, owner: Node) -> Iterator[Node]:
        """A class, then the project's classes that it inherits from."""
        queue = [owner]
        for each in queue:
            yield each
            queue += [b for b in self.bases(each) if isinstance(b, Node) and b not in queue]

    def outside_bases(self, owner: Node) -> list[str]:
        return outside_among(base for each in self.lineage(owner) for base in self.bases(each))

    def classes(self, node: Node) -> list[Node]:
        return nodes_among(self.types(node))

    @remembered
    def types(self, node: Node) -> Iterator[Target]:
        """The classes of a value. A container counts as being of the classes of its contents."""
        if node.kind in ("ifexp", "boolop", "walrus"):
            yield from (*self.types(node.kids[0]), *self.types(node.kids[-1]))
        elif node.kind in ("sub", "comp"):
            yield from self.types(node.kids[0])
        elif node.kind == "call":
            yield from self._result_types(node)
        else:
            if node.kind == "attr" and node.text in ("objects", "query", "__class__"):
                yield from self.definitions(node.kids[0]) or self.types(node.kids[0])
            for binding in self.bindings(node):
                yield from self.binding_types(binding)

    @remembered
    def binding_types(self, binding: Node) -> Iterable[Target]:
        if binding.kind == "class" or (binding.kind == "def" and not is_property(binding)):
            return []
        if binding.kind == "param" and (owner := self._owner(binding)):
            return [owner]
        if (annotation := annotation_of(binding)) and (named := self.annotated(annotation)):
            return named
        if binding.parent.kind in ("for", "clause"):
            return self.types(binding.parent.kids[1])
        if binding.parent.kind == "item":
            return self.types(binding.parent.kids[0])
        return self.types(value) if (value := value_of(binding)) else []

    def _result_types(self, call: Node) -> Iterator[Target]:
        function, *arguments = call.kids
        called = self.definitions(function)
        for target in called:
            if isinstance(target, str):
                yield from [target] if target.rpartition(".")[2][:1].isupper() else []
            elif is_class(target):
                yield target
            elif isinstance(target, Node) and (annotation := annotation_of(target)):
                is_own = annotation.label == "Self" and function.kind == "attr"
                yield from self.types(function.kids[0]) if is_own else self.annotated(annotation)
                if arguments and target.kind == "def" and _is_generic(target, annotation):
                    yield from self.types(arguments[0])
            elif isinstance(target, Node):
                yield from (each for value in returned(target) for each in self.types(value))
        if not nodes_among(called):
            if arguments and call.label in _OF_NAMED_CLASS:
                yield from filter(is_class, self.definitions(arguments[0]))
            if function.kind == "attr" and call.label in _OF_RECEIVER:
                yield from filter(is_class, self.types(function.kids[0]))
            if arguments and call.label in _OF_FIRST_ARGUMENT:
                yield from self.types(arguments[0])

    @remembered
    def annotated(self, annotation: Node) -> Iterator[Target]:
        """The classes that an annotation names."""
        if annotation.kind == "sub":
            base, inner = annotation.kids
            if base.label == "Annotated" and inner.kids:
                yield from self.annotated(inner.kids[0])
            elif base.label not in ("Literal", "Callable"):
                found = [*self.annotated(base), *self.annotated(inner)]
                yield from list(filter(is_class, found)) or found
        elif annotation.kind in ("tuple", "binop"):
            yield from (each for kid in annotation.kids for each in self.annotated(kid))
        for target in self.type_names(annotation):
            if isinstance(target, str):
                yield from [target] if target.partition(".")[0] not in _SHAPELESS else []
            elif is_class(target):
                yield target
            elif isinstance(target, Node) and (value := value_of(target)):
                yield from self.annotated(value.keyword("bound") or value)  # of a TypeVar

    def type_names(self, annotation: Node) -> list[Target]:
        """As `resolve`, but a string is read as the names in it."""
        if annotation.kind != "str":
            return self.resolve(annotation)
        paths = (dotted.split(".") for dotted in _DOTTED.findall(annotation.text))
        found = (self._along(self._lookup(annotation, first), rest) for first, *rest in paths)
        return [target for targets in found for target in targets]

    def _along(self, targets: list[Target], names: list[str]) -> list[Target]:
        for name in names:
            owners = [owner for target in targets for owner in self.defined_by(target)]
            targets = [found for owner in owners for found in self.member(owner, name)]
        return targets

    def _owner(self, parameter: Node) -> Node | None:
        """The class for which a parameter is `self` or `cls`."""
        function = parameter.parent.parent
        is_first = parameters(function)[0] is parameter and not parameter.kids[2].text
        return bound_to(function) if is_first and function.kind == "def" else None

    def _lookup(self, place: Node, name: str) -> list[Target]:
        if bindings := self.scopes.reaching_as(place, name):
            return [target for binding in bindings for target in self.imported(binding)]
        return self._starred(place.module.root, name) or [f"builtins.{name}"]

    def imported(self, binding: Node) -> list[Target]:
        """What an import binds. Any other binding is itself."""
        if binding.kind != "alias":
            return [binding]
        module, _, name = binding.kids[0].text.partition(":")
        if dots := len(module) - len(module.lstrip(".")):
            package = binding.module.package.split(".")
            module = ".".join(filter(None, [*package[: len(package) - dots + 1], module[dots:]]))
        elif module.partition(".")[0] not in self.project.module_names:
            module = self._beside(binding, module)
        owners: list[Target] = [module]
        if module in self.project.module_names or not module:
            owners = [Package(each) for each in self.project.meanings(module, binding.module)]
        if name in ("", "*"):
            return owners
        return [found for owner in owners for found in self.member(owner, name)]

    def _beside(self, binding: Node, module: str) -> str:
        """A script imports its neighbours by their bare names."""
        package = binding.module.package
        is_script = self.project.file_of(package) is None
        nearby = f"{package}.{module}"
        return nearby if is_script and nearby in self.project.module_names else module

    def _exported(self, module_name: str, name: str) -> list[Target]:
        inner = f"{module_name}.{name}".lstrip(".")
        submodule: list[Target] = [Package(inner)] if inner in self.project.module_names else []
        file = self.project.file_of(module_name)
        if file is None or (submodule and file not in self.project.holders(name)):
            return submodule
        if (module := self.project.load(file)) is None:
            return submodule
        bindings = self.scopes.final(module.root, name)
        found = [target for binding in bindings for target in self.imported(binding)]
        return found or submodule or self._starred(module.root, name)

    def _starred(self, root: Node, name: str) -> list[Target]:
        stars = [star for star in root.module.named("*", "alias") if scope_of(star) is root]
        owners = [owner for star in reversed(stars) for owner in self.imported(star)]
        inside = (self.member(owner, name) for owner in owners if isinstance(owner, Package))
        outside: list[Target] = [f"{owner}.{name}" for owner in outside_among(owners)]
        return next(filter(None, inside), [] if name in _BUILTINS else outside)


def _is_generic(function: Node, returns: Node) -> bool:
    """Whether it returns the type that it is given, as `def required(value: T | None) -> T`."""
    taken = [node.text for first in parameters(function)[:1] for node in first.kids[0].walk()]
    return len(returns.text.strip("_")) == 1 and returns.text in taken
