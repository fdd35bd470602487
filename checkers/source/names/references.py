"""From a definition to the places that use it, anywhere in the project."""

import re
from collections.abc import Iterator

from ..reading.tree import Module, Node
from .resolver import Resolver
from .scopes import class_of_method, decorators, is_target, scope_of
from .targets import nodes_among, remembered

_FEW_FILES = 10
_IMPORT = re.compile(rb"\n[ \t]*from [\w.]+ import (?:\([^)]*\)|[\w, ]*)")
_TEST = re.compile(rb"(?:[\w)\]] (?:==|!=|is|is not|in) |\.(?:not_)?in_\()[\w.]*\Z")


class References:
    def __init__(self, names: Resolver) -> None:
        self.names = names
        self.project = names.project
        self.answers = names.answers

    @remembered
    def to(self, binding: Node) -> Iterator[Node]:
        """The names, attributes and `getattr` calls that can read a binding.

        Files that only compare with a variable are left out.
        """
        if binding.kind == "attr":
            for owner in self.names.classes(binding.kids[0]):
                yield from self.to_member(owner, binding.text)
            return
        yield from self.names.scopes.uses(binding)
        home = self.names.scopes.home(binding, binding.text) or scope_of(binding)
        if home.kind == "class":
            yield from self.to_member(home, binding.text)
        elif home.kind == "module":
            yield from self._to_global(binding)

    def _to_global(self, binding: Node) -> Iterator[Node]:
        project, words = self.project, [binding.text]
        for word in words:
            # Elsewhere the name can only arrive by an import, an attribute or getattr.
            arrives = rf"""[."']{word}\b|import\s+(?:\*|(?:\([^)]*|(?:.|\\\r?\n)*)\b{word}\b)"""
            files = project.having(arrives, word)
            if binding.kind == "name":
                files = (f for f in files if not _only_tests(project.data(f), word.encode()))
            for module in project.modules(files):
                readers = _readers(module, word, "name", "attr")
                yield from (node for node in readers if binding in self.names.resolve(node))
                for alias in module.imports_of(word):
                    if alias.text not in words and binding in self.names.imported(alias):
                        words.append(alias.text)

    @remembered
    def to_member(self, owner: Node, name: str) -> Iterator[Node]:
        """Where a receiver's class is unknown, it counts if the name leaves little doubt."""
        project, is_unique = self.project, self._is_unique(owner, name)
        is_rare = name.isupper() or len(project.holders(name)) <= _FEW_FILES
        clues = [*(c.text for c in self.names.lineage(owner)), owner.module.name.rpartition(".")[2]]
        near = {owner.module.path, *(file.path for clue in clues for file in project.holders(clue))}
        likely = (f for f in project.holders(name) if is_unique or is_rare or f.path in near)
        search = re.compile(rf"""[."']\s*{re.escape(name)}\b""".encode()).search
        for module in project.modules(file for file in likely if search(project.data(file))):
            readers = _readers(module, name, "attr")
            yield from (node for node in readers if self._may_read(node, owner, name, is_unique))

    def _may_read(self, node: Node, owner: Node, name: str, is_unique: bool) -> bool:
        receiver = node.kids[0 if node.kind == "attr" else 1]
        owners = self.names.definitions(receiver) or self.names.types(receiver)
        if not owners:
            is_namesake = receiver.label.strip("_").casefold() == owner.text.casefold()
            return is_unique or is_namesake or (node.module is owner.module and not name.isupper())
        own = self.names.member(owner, name)
        for other in nodes_among(owners, "class"):
            found = self.names.member(other, name)
            if other is owner or (own and found == own) or other in self.names.lineage(owner):
                return True
            if any(map(is_stub, nodes_among(found))):
                return True
        return False

    def _is_unique(self, owner: Node, name: str) -> bool:
        defines = rf"(?m)(?:def |^[ \t]+|self\.){re.escape(name)}\s*[(:=]"
        definers = self.project.having(defines, name)
        rivals = (
            node
            for node in owner.module.named(name, "def", "name")
            if scope_of(node).kind == "class" and not owner.holds(node)
            if node.kind == "def" or is_target(node)
        )
        return not any(rivals) and all(file.path == owner.module.path for file in definers)

    @remembered
    def methods(self, name: str) -> Iterator[Node]:
        """Every method of the project with this name."""
        for module in self.project.matching(rf"\n[ \t]+(?:async )?def\s+{name}\b", name):
            yield from filter(class_of_method, module.named(name, "def"))

    @remembered
    def overrides(self, method: Node) -> Iterator[Node]:
        """The methods that can run in its place. Those of a protocol need not inherit from it."""
        owner = class_of_method(method)
        if owner is None or method.text.startswith("__"):
            return
        is_protocol = _is_protocol(owner)
        for other in self.methods(method.text):
            heir = class_of_method(other)
            if other is not method and heir and (is_protocol or owner in self.names.lineage(heir)):
                yield other


def _only_tests(data: bytes, word: bytes) -> bool:
    """Whether a file does no more with a name than `x in NAME`, so that it need not be parsed."""
    code = _IMPORT.sub(lambda found: found[0] if word + b" as" in found[0] else b"", data)
    for found in re.finditer(rb"%s\b" % re.escape(word), code):
        before = code[code.rfind(b"\n", 0, found.start()) + 1 : found.start()]
        is_whole = code[found.end() : found.end() + 1] in b":),\r\n "
        if not (is_whole and _TEST.search(before[-200:]) and b"for " not in before):
            return False
    return True


def _is_protocol(owner: Node) -> bool:
    return any(node.label == "Protocol" for node in owner.kids[1].walk())


def is_stub(function: Node) -> bool:
    """Whether a method only declares its signature."""
    if function.kind != "def" or (owner := class_of_method(function)) is None:
        return False
    if "abstractmethod" in decorators(function):
        return True
    body = [s for s in function.kids[-1].kids if s.kind != "expr" or s.kids[0].kind != "str"]
    # Outside a protocol, a docstring alone is a hook that does nothing.
    return (bool(body) or _is_protocol(owner)) and all(
        (s.kind == "expr" and s.kids[0].kind == "ellipsis")
        or (s.kind == "raise" and s.kids[0].label == "NotImplementedError")
        for s in body
    )


def _readers(module: Module, word: str, *kinds: str) -> Iterator[Node]:
    for node in module.by_text.get(word, ()):
        if node.kind in kinds and not is_target(node):
            yield node
        elif node.kind == "str" and node.parent.is_call_of("getattr"):
            yield from [node.parent] if node.parent.kids[2:3] == [node] else []
