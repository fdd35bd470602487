"""YAML with JSON's values, and with limits on what aliases expand to."""

import re
from typing import Any, ClassVar

import yaml

from ...spec.errors import CannotCheck
from .documents import MOST_BYTES, MOST_DEPTH, TOO_DEEP, Document, Span

_TAG = "tag:yaml.org,2002:"
_VALUE_COST = 10  # in characters, so that one limit bounds both long text and many values


class NotYaml(CannotCheck):
    """Its syntax is wrong, so it may never have been meant as YAML."""


class _Loader(yaml.CSafeLoader):
    """YAML 1.1 would read `equals: NO` as false, `010` as 8 and `2026-03-01` as a date."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}  # type: ignore[misc]


for _kind, _pattern in {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(0|[1-9][0-9]{0,99})",
    "float": r"[-+]?[0-9]+\.[0-9]+([eE][-+]?[0-9]+)?",
    "merge": r"<<",
}.items():
    _Loader.add_implicit_resolver(_TAG + _kind, re.compile(rf"(?:{_pattern})\Z"), None)


class YamlDocument(Document):
    def __init__(self, text: str, name: str, start: int, end: int) -> None:
        super().__init__(text, name)
        self._offset, body = start, text[start:end]
        self._children: dict[Span, dict[int | str, Span]] = {}
        try:
            self._hold_to_limits(body)
            loader = _Loader(body)
            if (node := loader.get_single_node()) is None:
                raise self.error(start, "the plan is empty")
            self.root = self._index(node, node, set())
            self.data = loader.construct_document(node)
        except yaml.MarkedYAMLError as error:
            at = start + (error.problem_mark.index if error.problem_mark else 0)
            if "another document" in str(error.problem):
                problem = "a second YAML document begins; give each plan a file"
                raise self.error(at, problem) from None
            raise NotYaml(*self.error(at, f"not valid YAML: {error.problem}").args) from None
        except (yaml.YAMLError, ValueError, LookupError, AttributeError) as error:  # a bad !!tag
            raise self.error(start, f"not valid YAML: {str(error).splitlines()[0]}") from None

    def children(self, span: Span) -> dict[int | str, Span]:
        return self._children.get(span._replace(key=0), {})

    def _hold_to_limits(self, body: str) -> None:
        """Measure the expanded size and depth from events, before anything is built."""
        size = 0
        anchors: dict[str | None, tuple[int, int]] = {}  # size and height
        around: list[tuple[str | None, int]] = []  # anchor, and the size before it
        deepest = [0]
        for event in yaml.parse(body, _Loader):
            at = self._offset + (event.start_mark.index if event.start_mark else 0)
            if isinstance(event, yaml.CollectionStartEvent):
                anchors[event.anchor] = (MOST_BYTES + 1, 0)  # if it holds itself
                around.append((event.anchor, size))
                deepest.append(len(around))
                size += _VALUE_COST
            elif isinstance(event, yaml.CollectionEndEvent):
                (anchor, before), depth = around.pop(), deepest.pop()
                anchors[anchor] = (size - before, depth - len(around))
                deepest[-1] = max(deepest[-1], depth)
            elif isinstance(event, yaml.ScalarEvent):
                anchors[event.anchor] = (_VALUE_COST + len(event.value), 0)
                size += anchors[event.anchor][0]
            elif isinstance(event, yaml.AliasEvent):
                repeated, height = anchors.get(event.anchor, (0, 0))
                size += repeated
                deepest[-1] = max(deepest[-1], len(around) + height)
            if size > MOST_BYTES:
                raise self.error(at, f"the YAML expands past the limit of {MOST_BYTES:,} bytes")
            if deepest[-1] > MOST_DEPTH:
                raise self.error(at, TOO_DEEP)

    def _index(self, node: Any, key_node: Any, seen: set[int]) -> Span:
        marks = (key_node.start_mark, node.start_mark, node.end_mark)
        span = Span(*(self._offset + mark.index for mark in marks))
        if id(node) in seen:  # an alias
            return span
        seen.add(id(node))
        found: dict[int | str, Span] = {}
        if isinstance(node, yaml.SequenceNode):
            found = {at: self._index(item, item, seen) for at, item in enumerate(node.value)}
        elif isinstance(node, yaml.MappingNode):
            for key, value in node.value:
                at = self._offset + key.start_mark.index
                if not isinstance(key, yaml.ScalarNode):
                    raise self.error(at, "a key must be text")
                if key.value in found:
                    raise self.error(at, f"the key {key.value!r} is given twice")
                found[key.value] = self._index(value, key, seen)
        if found:
            self._children[span._replace(key=0)] = found
        return span
