"""Looks up the dotted names of the configuration."""

from ...spec.errors import did_you_mean
from .names.resolver import Resolver
from .names.targets import Package, Target
from .reading.project import Project
from .reading.tree import Node
from .tables.dependencies import members_used
from .tables.evaluation.values import Unreadable


def defined(names: Resolver, dotted: str) -> list[Node | Package]:
    """What a name means in the project. One that is gone is `Unreadable`, with the nearest."""
    _refuse_if_ambiguous(names.project, dotted)
    found = [target for target in names.dotted(dotted) if not isinstance(target, str)]
    if not found:
        raise Unreadable(f"{dotted} is not defined in the source{_nearest(names, dotted)}")
    return found


def states_named(names: Resolver, dotted: str) -> Target:
    """As `defined`, but it may be a dependency's, if the project uses members of it."""
    targets = names.dotted(dotted)
    if targets and isinstance(outside := targets[-1], str) and members_used(names, outside):
        return outside
    return defined(names, dotted)[-1]


def callable_named(names: Resolver, dotted: str) -> list[Target]:
    """As `defined`, but it may be outside the project, and any second name is seen through."""
    if dotted.partition(".")[0] not in names.project.module_names:
        return [dotted]
    targets = names.dotted(dotted) or defined(names, dotted)
    return [each for target in targets for each in names.defined_by(target) or [target]]


def _refuse_if_ambiguous(project: Project, dotted: str) -> None:
    module = dotted
    while module and not project.offering(module):
        module = module.rpartition(".")[0]
    if len(rivals := project.offering(module)) > 1:
        paths = " and ".join(file.path for file in rivals[:3])
        raise Unreadable(
            f"{module} is ambiguous, as {paths} each offer it; "
            f"`exclude` the copies, or give a full name such as {rivals[-1].names[0]}"
        )


def _nearest(names: Resolver, dotted: str) -> str:
    parent, _, last = dotted.rpartition(".")
    known = names.project.module_names
    for owner in names.dotted(parent) if parent else ():
        module = names.project.module(owner.name) if isinstance(owner, Package) else None
        scope = module.root if module else owner
        if isinstance(scope, Node):
            words = {node.text for node in scope.of_kind("name", "def", "class")}
            own = {word for word in words if names.scopes.bindings(scope, word)}
            inner = {name.rpartition(".")[2] for name in known if name.startswith(parent)}
            close = did_you_mean(last, sorted(own | inner))
            return close.replace("'", f"'{parent}.", 1)
    return did_you_mean(dotted if parent in known or not parent else parent, sorted(known))
