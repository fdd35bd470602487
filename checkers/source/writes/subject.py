"""The done state of one machine, and what ties a type, field or model to its states."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

from ..names.references import References
from ..names.scopes import annotation_of, scope_of, value_of
from ..names.targets import nodes_among, outside_among
from ..reading.tree import Node
from ..tables.states import SourceState, States
from .taint import Taint
from .vocabulary import is_criterion, is_message_class, is_status, keeps_a_code, nouns

_UNIONS = ("Optional", "Union", "Final", "ClassVar", "Mapped", "Required", "NotRequired")


@dataclass
class Subject:
    references: References
    states: States
    done: SourceState
    machine: str
    column: str | None  # as table.column
    readers: tuple[str, ...]
    table_at: Node | None = None
    triggers: frozenset[str] = frozenset()  # the methods by which a library enters the done state
    code: str | int | None = None  # what the configuration says that the done state is stored as
    mentions: set[Node] = field(default_factory=set)
    steps_left: float = math.inf  # `init` gives up on a lesser machine that costs too much

    def __post_init__(self) -> None:
        self.names = self.references.names
        spelt = () if self.done.constant else (self.done.name, *self.done.aliases)
        values = [self.done.value, self.code]
        self.spellings = tuple(dict.fromkeys([*(v for v in values if isinstance(v, str)), *spelt]))
        self.numbers = tuple(dict.fromkeys(str(v) for v in values if isinstance(v, int)))
        *_, self.table, self.field = ["", "", *(self.column or ".").casefold().split(".")]
        symbol = self.states.symbol.text if self.states.symbol else ""
        self.nouns = nouns(symbol) | nouns(self.machine) | nouns(self.table)

    def state_of(self, node: Node) -> SourceState | None:
        """The state that a member, a constant or a string spells."""
        state = self.states.find(node.text) if node.kind in ("attr", "name", "str") else None
        if state is None or node.kind == "str":
            return state
        if node.kind == "attr" and self.is_states(node.kids[0]):
            return state
        found = self.names.resolve(node)
        is_dependency = state.outside and outside_among(found)
        return state if is_dependency or state.constant in found or state.at in found else None

    def value_behind(self, node: Node) -> Node | None:
        """The one value of a constant or variable. A member of an enum is not its value."""
        match self.names.resolve(node):
            case [Node() as binding] if not self.is_in_enum(binding):
                return value_of(binding)
        return None

    def is_in_enum(self, node: Node) -> bool:
        """Whether it stands in the body of any enum."""
        scope = scope_of(node)
        bases = self.names.outside_bases(scope) if scope.kind == "class" else []
        return any("Enum" in base or "Choices" in base for base in bases)

    def is_status_field(self, name: str) -> bool:
        return is_status(name) or name.casefold() == self.field

    def is_untyped(self, name: str) -> bool:
        """Whether it is a status field, and there is no type that it could be declared with."""
        return self.states.symbol is None and self.is_status_field(name)

    def stores_codes_in(self, name: str) -> bool:
        return keeps_a_code(name) or (bool(name) and name.casefold() == self.field)

    def is_states(self, node: Node, depth: int = 0) -> bool:
        """Whether an expression is the enum or type of the states, by whatever name."""
        if node is self.states.symbol:
            return True
        if node.kind == "attr" and node.text in ("__members__", "_value2member_map_"):
            node = node.kids[0]
        if node.label in ("type", "__class__"):
            return self.states.symbol in self.names.definitions(node)
        for target in self.names.resolve(node) if self.states.symbol and depth < 10 else ():
            if self.states.symbol in (target, *self.names.defined_by(target)):
                return True
            value = value_of(target) if isinstance(target, Node) else None
            if value and self.is_states(value, depth + 1):
                return True
        return False

    def ties(self, annotation: Node | None, taint: Taint, depth: int = 0) -> bool:
        """Whether a type says that the place where a value has the string holds a state."""
        if annotation is None or depth > 10:
            return False
        if annotation.kind in ("binop", "tuple"):
            return any(self.ties(kid, taint, depth) for kid in annotation.kids)
        if annotation.kind == "sub":
            return self._generic_ties(annotation, taint, depth)
        for target in self.names.type_names(annotation):
            if target is self.states.symbol:
                return not taint.wraps or annotation.kind == "str"
            if isinstance(target, Node) and target.kind == "class":
                if len(taint.wraps) == 1 and taint.name and self.field_ties(target, taint.name):
                    return True
            elif isinstance(target, Node) and self.ties(value_of(target), taint, depth + 1):
                return True
        return False

    def _generic_ties(self, annotation: Node, taint: Taint, depth: int) -> bool:
        base, inner = annotation.kids
        parts = inner.kids if inner.kind == "tuple" and inner.kids else [inner]
        if base.label in _UNIONS:
            return self.ties(inner, taint, depth)
        if base.label == "Annotated":
            return self.ties(parts[0], taint, depth)
        if base.label == "Literal":
            return not taint.wraps and any(p.kind == "attr" and p in self.mentions for p in parts)
        if not taint.wraps:
            return False
        kind, key = taint.wraps[0]
        if base.label.lower() == "tuple" and parts[-1].kind != "ellipsis" and isinstance(key, int):
            chosen = parts[key : key + 1]
        else:
            chosen = parts[-1:] if kind in ("value", "result") else parts[:1]
        return any(self.ties(part, taint.inner(), depth) for part in chosen)

    def field_ties(self, owner: Node, name: str) -> bool:
        """Whether a field of a class is declared to hold one of the states."""
        if name.casefold() == self.field and self.table in self.tables_of(owner, guess=True):
            return True
        if self.is_untyped(name):
            return True
        for binding in nodes_among(self.names.member(owner, name)):
            if binding is self.states.symbol:
                return True
            value = value_of(binding)
            sources = [binding, *(self.names.bindings(value) if value else ())]
            if any(self.ties(annotation_of(each), Taint("bare")) for each in sources):
                return True
            if value and value.kind != "dict" and any(map(self.is_states, value.walk())):
                return True
        return False

    def is_record_field(self, owner: Node, name: str) -> bool:
        """Whether setting this field gives a record its status."""
        if is_criterion(name) or self.is_message(owner) or self.is_elsewhere([owner]):
            return False
        if self.is_status_field(name):
            return True
        is_ours = nouns(owner.text) <= self.nouns or any(self.tables_of(owner))
        return is_ours and self.field_ties(owner, name)

    def is_record(self, owner: Node) -> bool:
        """Whether a class is named for the machine, or has a base that may store its fields."""
        return bool(nouns(owner.text) & self.nouns or self.names.outside_bases(owner))

    def is_message(self, owner: Node) -> bool:
        """`PlanRequest` is about a record, but with a `RequestStatus` a `Request` is the record."""
        if not is_message_class(owner.text) or nouns(owner.text) <= self.nouns:
            return False
        is_stored = any(base.startswith("django.db") for base in self.names.outside_bases(owner))
        return not (is_stored or any(self.tables_of(owner)))

    def is_elsewhere(self, models: list[Node]) -> bool:
        """Whether models are stored in other tables than that of the configured column."""
        tables = [set(self.tables_of(model)) for model in models]
        return bool(self.table and models) and all(t and self.table not in t for t in tables)

    def tables_of(self, model: Node, *, guess: bool = False) -> Iterator[str]:
        """The table of a model class or of a `Table(...)` call."""
        if model.kind == "call":
            yield model.kids[1].text.casefold()
            return
        for owner in self.names.lineage(model):
            for name in ("__tablename__", "db_table", "table_name"):
                values = map(value_of, owner.named(name, "name"))
                yield from (v.text.casefold() for v in values if v and v.kind == "str")
        noun = model.text.casefold()
        if guess and self.table.rpartition("_")[2] in (noun, f"{noun}s"):  # as ORMs name tables
            yield from [self.table] if self.names.outside_bases(model) else []

    def models_of(self, call: Node) -> list[Node]:
        """What a call such as `update(Plan).where(...).values(...)` acts on."""
        places = [node for node in call.kids[1:2] if node.kind in ("name", "attr")]
        models, queue = [], [call.kids[0]]
        for node in queue:
            if node.is_call_of("Table", "table") and node.kids[1:]:
                models.append(node)
            elif node.kind in ("call", "attr"):
                queue.append(node.kids[0])
                if node.is_call_of("update", "insert", "query"):
                    queue += node.kids[1:2]
            if node.kind in ("name", "attr") and len(queue) < 30:
                places.append(node)
                queue += self.names.values(node)
        for place in places:
            models += nodes_among(
                [*self.names.definitions(place), *self.classes_of(place)], "class"
            )
        return models

    def classes_of(self, node: Node) -> list[Node]:
        """As the resolver says, or else what the functions that a variable is given to expect."""
        names = self.names
        uses = (
            use for binding in names.scopes.reaching(node) for use in names.scopes.uses(binding)
        )
        expected = (t for use in uses for p in names.receiving(use) for t in names.binding_types(p))
        return names.classes(node) or nodes_among(expected)
