"""Python's scoping rules within one module, and which assignments can reach which uses."""

from ..reading.tree import FUNCTIONS, Module, Node

_LEAVES_BLOCK = ("return", "raise", "continue", "break")


def scope_of(node: Node) -> Node:
    """The module, class, function or comprehension in which a node is evaluated."""
    inner = node
    for outer in node.ancestors():
        if outer.kind in ("def", "lambda", "class"):
            if inner is outer.kids[-1] or (node.kind == "param" and node.parent is inner):
                return outer
        elif outer.kind == "comp" and not outer.kids[1].kids[1].holds(node):
            is_walrus = node.parent.kind == "walrus" and node.parent.kids[0] is node
            if not is_walrus:
                return outer
        inner = outer
    return node.module.root


def is_target(node: Node) -> bool:
    """Whether a name, attribute or subscript is assigned to rather than read."""
    while node.parent.kind in ("tuple", "list", "star"):
        node = node.parent
    parent = node.parent
    if parent.kind in ("assign", "walrus"):
        return node is not parent.kids[-1]
    if parent.kind in ("declare", "augment", "for", "clause"):
        return node is parent.kids[0]
    return parent.kind in ("item", "except") and node is parent.kids[1]


def value_of(target: Node) -> Node | None:
    """The expression that a plain assignment gives to a target."""
    parent = target.parent
    if parent.kind in ("assign", "declare", "walrus"):
        return parent.kids[-1] if parent.kids[-1].kind != "empty" else None
    if parent.kind in ("tuple", "list") and is_target(parent):
        values = value_of(parent)
        if values and values.kind in ("tuple", "list") and len(values.kids) == len(parent.kids):
            return values.kids[parent.kids.index(target)]
    return None


def annotation_of(binding: Node) -> Node | None:
    """The declared type of a variable or parameter, or of what a function returns."""
    if binding.kind in ("param", "def"):
        found = binding.kids[0 if binding.kind == "param" else 2]
        return found if found.kind != "empty" else None
    return binding.parent.kids[1] if binding.parent.kind == "declare" else None


def parameters(function: Node) -> list[Node]:
    return function.kids[1 if function.kind == "def" else 0].kids


def decorators(definition: Node) -> set[str]:
    is_decorable = definition.kind in ("def", "class")
    return {each.label for each in definition.kids[0].kids} if is_decorable else set()


def is_property(binding: Node) -> bool:
    return any(name.endswith("property") for name in decorators(binding))


def class_of_method(function: Node) -> Node | None:
    scope = scope_of(function)
    return scope if scope.kind == "class" else None


def bound_to(function: Node) -> Node | None:
    """The class of a method that takes `self` or `cls`."""
    return None if "staticmethod" in decorators(function) else class_of_method(function)


def base_labels(owner: Node) -> list[str]:
    return [base.label for base in owner.kids[1].kids] if owner.kind == "class" else []


def returned(function: Node) -> list[Node]:
    if function.kind == "lambda":
        return [function.kids[1]]
    return [n.kids[0] for n in function.of_kind("return") if n.inside(*FUNCTIONS) is function]


def leaves(block: Node) -> bool:
    """Whether control never runs off the end of a block."""
    last = block.kids[-1] if block.kids else block
    if last.kind == "if":
        return leaves(last.kids[1]) and leaves(last.kids[2])
    return last.kind in _LEAVES_BLOCK


class Scopes:
    """Works name by name, so that a large file costs only what is asked of it."""

    def __init__(self) -> None:
        self._bound: dict[tuple[Module, str], dict[Node, list[Node]]] = {}
        self._used: dict[tuple[Module, str], dict[Node, list[Node]]] = {}
        self._reaching: dict[tuple[Node, str], list[Node]] = {}
        self._places: dict[Node, tuple[int, Node]] = {}  # when and in what a binding takes effect

    def bindings(self, scope: Node, name: str) -> list[Node]:
        return self._by_scope(scope.module, name).get(scope, [])

    def home(self, place: Node, name: str) -> Node | None:
        """The scope whose variable a name means at some place."""
        bound = self._by_scope(place.module, name)
        first = scope = scope_of(place)
        while True:
            if scope in bound and (scope is first or scope.kind != "class"):
                # In `done = done`, a class body reads the outer name.
                early = scope.kind == "class" and not any(
                    b is place or _position(b) < place.index for b in bound[scope]
                )
                if not early:
                    return scope
            if scope.kind == "module":
                return None
            scope = scope_of(scope)

    def reaching(self, use: Node) -> list[Node]:
        """The bindings whose value a name can have. Any other expression has none."""
        return self.reaching_as(use, use.text) if use.kind == "name" else []

    def reaching_as(self, use: Node, name: str) -> list[Node]:
        if (found := self._reaching.get((use, name))) is None:
            home = self.home(use, name)
            found = self.bindings(home, name) if home else []
            if home and len(found) > 1:
                is_later = _frame_of(use) is not _frame(home)
                found = self.final(home, name) if is_later else self._surviving(found, use, home)
            self._reaching[use, name] = found
        return found

    def _surviving(self, bindings: list[Node], use: Node, home: Node) -> list[Node]:
        killer = next((b for b in reversed(bindings) if _dominates(b, use)), None)
        around = list(use.ancestors())
        loops = [
            n for n in around if n.kind in ("for", "while") and not (killer and n.holds(killer))
        ]
        is_tried = any(node.kind == "try" for node in around)

        def survives(binding: Node) -> bool:
            position, frame = self._places[binding]
            if binding is killer or frame is not home or any(n.holds(binding) for n in loops):
                return True
            if position > use.index or (killer and binding.index < killer.index):
                return False
            return is_tried or _can_go_on_to(binding, use)

        return list(filter(survives, bindings))

    def final(self, scope: Node, name: str) -> list[Node]:
        """The bindings that can stand once a module or class body has run."""
        bindings = self.bindings(scope, name)
        if scope.kind not in ("module", "class"):
            return bindings
        certain = [b for b in bindings if _replaces(b) and _statement(b).parent is scope.kids[-1]]
        last = certain[-1].index if certain else 0
        return [b for b in bindings if b.index >= last or _frame_of(b) is not scope]

    def uses(self, binding: Node) -> list[Node]:
        """The names in a binding's own module that can read its value."""
        key = binding.module, binding.text
        if key not in self._used:
            used = self._used[key] = {}
            for node in binding.module.named(binding.text, "name"):
                for each in () if is_target(node) else self.reaching(node):
                    used.setdefault(each, []).append(node)
        return self._used[key].get(binding, [])

    def _by_scope(self, module: Module, name: str) -> dict[Node, list[Node]]:
        if (bound := self._bound.get((module, name))) is not None:
            return bound
        bound = self._bound[module, name] = {}
        nodes = module.by_text.get(name, ())
        outward = {scope_of(n): n.parent.kind for n in nodes if n.parent.kind in _OUTWARD}
        for node in nodes:
            if node.kind in _BINDERS or (node.kind == "name" and is_target(node)):
                scope = scope_of(node)
                while scope in outward and scope.kind != "module":
                    scope = module.root if outward[scope] == "global" else scope_of(scope)
                bound.setdefault(scope, []).append(node)
                self._places[node] = _position(node), _frame_of(node)
        return bound


_OUTWARD = ("global", "nonlocal")
_BINDERS = ("def", "class", "param", "alias", "capture")


def _frame_of(node: Node) -> Node:
    return _frame(scope_of(node))


def _frame(scope: Node) -> Node:
    """A comprehension runs at once, as a part of the scope round it."""
    return _frame_of(scope) if scope.kind == "comp" else scope


def _statement(node: Node) -> Node:
    while node.parent.kind not in ("block", "module"):
        node = node.parent
    return node


def _position(binding: Node) -> int:
    """The index of the last node that is evaluated before the binding takes effect."""
    statement = _statement(binding)
    is_plain = (
        statement.kind in ("assign", "declare", "augment") and binding.parent.kind != "walrus"
    )
    return statement.index if is_plain and not statement.holds(scope_of(binding)) else binding.index


def _replaces(binding: Node) -> bool:
    """Whether the binding always throws the earlier value away."""
    if binding.kind == "def":
        return not decorators(binding) & {"setter", "deleter", "expression", "register"}
    return binding.kind in ("class", "alias") or (
        value_of(binding) is not None and binding.parent.kind != "walrus"
    )


def _dominates(binding: Node, use: Node) -> bool:
    statement = _statement(binding)
    if statement.kind == "for" and statement.kids[0].holds(binding):
        return statement.kids[2].holds(use)
    return _replaces(binding) and statement.index < use.index and statement.parent.holds(use)


def _can_go_on_to(binding: Node, use: Node) -> bool:
    """Whether a use is neither in another branch, nor past a return."""
    for block in binding.ancestors():
        if block.holds(use):
            return block.kind not in ("if", "match") or block.kids[0].holds(binding)
        if block.kind == "block" and block.kids[-1].kind == "return":
            return False
    return True
