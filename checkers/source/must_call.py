"""`must-call`: whether anything that runs in a caller reaches a callee."""

from collections.abc import Iterable, Iterator

from .names.indirect import collections_behind
from .names.references import References
from .names.scopes import class_of_method, decorators, is_property, is_target, leaves, value_of
from .names.targets import Package, Target, is_class, nodes_among, outside_among
from .names.words import word_set
from .reading.tree import FUNCTIONS, Node

# Python or a framework calls these on every instance that is made, checked or stored.
_HOOKS = word_set(
    "__new__ __init__ __post_init__ __attrs_post_init__ model_post_init __setattr__ __call__ "
    "__enter__ __aenter__"
)
_FRAMEWORK_HOOKS = ("clean", "full_clean", "save", "validate", "perform_", "pre_save")
_NO_FRAMEWORK = ("pydantic", "abc", "typing", "builtins")
_HOOK_DECORATORS = ("valid", "listens_for", "pre_load", "post_load", "setter")
_HANDS_ON = ("call", "kw", "list", "tuple", "set", "pair", "return")
_NEVER = ("False", "None", "TYPE_CHECKING", "0")


def reaches(references: References, caller: Target, callee: list[Target]) -> bool:
    search = _Search(references, caller)
    for target in search.queue:  # grows while it is read
        if target in callee:
            return True
        if isinstance(target, Node):
            search.explore(target)
    return False


class _Search:
    def __init__(self, references: References, caller: Target) -> None:
        self.references = references
        self.names = references.names
        self.queue: list[Target] = []
        self._seen: set[Target] = set()
        self._own = None  # the class of `self`, whose overrides hide what they override
        if isinstance(caller, Package):
            module = self.names.project.module(caller.name)
            tops = module.root.kids[0].kids if module else []
            public = [n for n in tops if n.kind in ("def", "class") and not n.text.startswith("_")]
            self._add([*public, *([module.root] if module else [])])
        elif isinstance(caller, Node):
            self._own = caller if caller.kind == "class" else class_of_method(caller)
            self._add([caller, *(self._used_methods(caller) if caller.kind == "class" else ())])

    def explore(self, node: Node) -> None:
        if node.kind == "class":
            self._add(each for each in self._methods(node) if self._is_hook(each))
            for owner in self.names.lineage(node):
                self._scan(owner.kids[-1], is_declaration=True)
                self._decorate(owner)
        elif node.kind in (*FUNCTIONS, "module"):
            self._scan(node.kids[-1])
            if node.kind == "def":
                self._decorate(node)
        elif value := value_of(node):  # a variable that is called, or an alias of a type
            self._add(self._used(value))
            self._scan(value, is_declaration=node.inside("def") is None)

    def _decorate(self, definition: Node) -> None:
        for decorator in definition.kids[0].kids:
            self._add(self.names.definitions(decorator))
            self._scan(decorator)

    def _add(self, targets: Iterable[Target]) -> None:
        for target in targets:
            if target not in self._seen:
                self._seen.add(target)
                self.queue.append(target)

    def _methods(self, owner: Node) -> list[Node]:
        members = (node for each in self.names.lineage(owner) for node in each.kids[-1].kids)
        names = [node.text for node in members if node.kind == "def"]
        return [method for name in names for method in self.names.methods(owner, name)]

    def _is_hook(self, method: Node) -> bool:
        owner = class_of_method(method)
        bases = self.names.outside_bases(owner) if owner else []
        has_framework = not all(base.startswith(_NO_FRAMEWORK) for base in bases)
        return (
            method.text in _HOOKS
            or (has_framework and method.text.startswith(_FRAMEWORK_HOOKS))
            or any(word in name for name in self._decorators(method) for word in _HOOK_DECORATORS)
        )

    def _decorators(self, method: Node) -> set[str]:
        """By the names that they are written with, and by their own."""
        written = (n.kids[0] if n.kind == "call" else n for n in method.kids[0].kids)
        found = (each for node in written for each in self.names.definitions(node))
        return decorators(method) | set(outside_among(found))

    def _used_methods(self, owner: Node) -> Iterator[Node]:
        """The public methods that the rest of the project uses."""
        for method in self._methods(owner):
            is_public = not method.text.startswith("_") and not self._is_hook(method)
            if is_public and not all(map(owner.holds, self.references.to(method))):
                yield method

    def _scan(self, code: Node, *, is_declaration: bool = False) -> None:
        for node in _live(code):
            parent = node.parent
            if node.kind == "call":
                self._add(collections_behind(self.names, node.kids[0]))
            elif node.kind == "lambda":
                is_only_named = parent.kind in ("assign", "declare", "expr")
                self._add([] if is_only_named else [node])
            elif node.kind in ("name", "attr") and not is_target(node):
                if node.is_called:
                    self._add(self._used(node))
                elif parent.kind in _HANDS_ON or _is_installed(node):
                    # Handed to something that will call it. A class in a type is not built.
                    if parent.label not in ("isinstance", "print", "callable", "repr"):
                        self._add(self._used(node, is_called=False))
                elif node.kind == "attr" and self.names.is_self(node.kids[0]):
                    self._add(each for each in nodes_among(self._used(node)) if is_property(each))
                if is_declaration and parent.kind in ("declare", "sub", "binop"):
                    self._add(nodes_among(self.names.resolve(node), "name"))  # aliases of types

    def _used(self, node: Node, *, is_called: bool = True) -> list[Target]:
        names, own = self.names, self._own
        is_of_self = own and node.kind == "attr" and names.is_self(node.kids[0])
        if own and is_of_self and any(each.holds(node) for each in names.lineage(own)):
            return names.member(own, node.text)
        found = [*names.resolve(node), *names.definitions(node)]
        return [each for each in found if is_called or not is_class(each)]


def _is_installed(value: Node) -> bool:
    """As in `cls.__post_init__ = value`."""
    return value.parent.kind == "assign" and value.parent.kids[0].text in _HOOKS


def _live(node: Node) -> Iterator[Node]:
    """The nodes that can run when this one does."""
    stack = [node]
    while stack:
        node = stack.pop()
        yield node
        kids = node.kids
        if node.kind in (*FUNCTIONS, "class"):
            continue
        if node.kind == "block":
            kids = kids[: next((at + 1 for at, kid in enumerate(kids) if _ends(kid)), None)]
        elif node.kind in ("if", "while", "ifexp", "boolop"):
            test, body = (1, 0) if node.kind == "ifexp" else (0, 1)
            if (truth := _truth(kids[test])) is not None:
                dead = (body if not truth else 2) if node.text != "Or" else (body if truth else 2)
                kids = [kid for at, kid in enumerate(kids) if at != dead]
        stack += kids


def _ends(statement: Node) -> bool:
    if statement.kind != "if":
        return statement.kind in ("return", "raise", "continue", "break")
    test, then, otherwise = statement.kids
    return leaves(then) and (leaves(otherwise) or _truth(test) is True)


def _truth(test: Node) -> bool | None:
    if test.kind == "unary" and test.text == "Not":
        return None if (inner := _truth(test.kids[0])) is None else not inner
    if test.kind == "boolop":
        decisive = test.text == "Or"
        return decisive if decisive in map(_truth, test.kids) else None
    if test.kind in ("name", "attr", "num") and test.text in (*_NEVER, "True", "1"):
        return test.text not in _NEVER
    return None
