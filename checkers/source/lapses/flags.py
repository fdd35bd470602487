"""Whether a flag keeps its default, because nothing in the project sets it."""

from ..names.references import References
from ..names.scopes import class_of_method, decorators, is_target, parameters, value_of
from ..names.words import word_set
from ..reading.tree import Node

# A framework fills in the parameters of a function that one of these registers.
_ENTRY_POINTS = word_set("api_route command delete get option patch post put route task tool")


def is_always(references: References, flag: Node, value: bool, depth: int = 0) -> bool:
    """Of a constant, a parameter, or an attribute of `self`. What is in doubt may be set."""
    if flag.kind == "name" and flag.text in ("True", "False", "None"):
        return (flag.text == "True") == value
    bindings = references.names.resolve(flag) if depth < 4 else []
    own = [each for each in bindings if isinstance(each, Node)]
    if not own or len(own) < len(bindings):
        return False
    given = [each for binding in own for each in _given(references, binding)]
    return all(each and is_always(references, each, value, depth + 1) for each in given)


def _given(references: References, binding: Node) -> list[Node | None]:
    """Each value that it can get, where None is one that cannot be seen."""
    if binding.kind == "param":
        return [binding.kids[1], *_arguments(references, binding)]
    if binding.inside("def") and binding.kind == "name":
        return [value_of(binding)]
    owner = binding.inside("class")
    if owner and binding.kind == "name" and references.names.outside_bases(owner):
        return [None]  # a field, which settings or a request may fill in
    given = [value_of(binding)]
    for module in references.project.matching("", binding.text):
        for node in module.by_text.get(binding.text, ()):
            if node.kind == "kw" and owner:
                given.append(node.kids[0])
            elif node.kind == "str":  # for setattr, or a key of settings
                given.append(None)
            elif node.kind in ("attr", "name") and is_target(node) and node is not binding:
                is_local = node.kind == "name" and node.inside(
                    "def", "class", "module"
                ) is node.inside("def")
                given += [] if is_local else [value_of(node)]
    return given


def _arguments(references: References, parameter: Node) -> list[Node | None]:
    function = parameter.parent.parent
    if decorators(function) & _ENTRY_POINTS:
        return [None]
    owner = class_of_method(function)
    is_bound = owner is not None and "staticmethod" not in decorators(function)
    position = parameters(function).index(parameter) + 1 - is_bound
    called = owner.text if owner and function.text == "__init__" else function.text
    given: list[Node | None] = []
    # By name, as the class of a receiver is often unknown, and it may be passed through `**`.
    for module in references.project.matching("", parameter.text):
        given += [
            each.kids[0]
            for each in module.named(parameter.text, "kw")
            if each.kids[0].text != parameter.text or each.parent.label == called
        ]
        given += [None for _ in module.named(parameter.text, "str")]
    for module in references.project.matching("", called):
        for use in module.named(called, "name", "attr"):
            if use.parent.kind == "call" and not parameter.kids[2].text:
                plain = [each for each in use.parent.kids if each.kind not in ("kw", "dstar")]
                after = plain[plain.index(use) :]
                given += [None] if any(e.kind == "star" for e in after) else after[position:][:1]
    return given
