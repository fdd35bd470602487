"""The data of a plan, with where each value stands in its text."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from ...spec.errors import CannotCheck

MOST_BYTES = 30_000_000
MOST_DEPTH = 100

Pointer = Sequence[int | str]

UNFENCED = "text stands beside the JSON; give one plan alone, or put it in a Markdown fence"
_BETWEEN = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class Span(NamedTuple):
    """Offsets into the text. In an object `key` is where the key begins, else it is `start`."""

    key: int
    start: int
    end: int


class Document:
    """The text of a plan and the data in it."""

    data: Any
    root: Span

    def __init__(self, text: str, name: str) -> None:
        self.text, self.name = text, name

    def children(self, span: Span) -> dict[int | str, Span]:
        raise NotImplementedError

    def find(self, pointer: Pointer) -> Span:
        """The span of the value at `pointer`, or of the nearest value around it that is there."""
        span = self.root
        for key in pointer:
            if (child := self.children(span).get(key)) is None:
                break
            span = child
        return span

    def position(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    def line(self, number: int, *, longest: int) -> str | None:
        start, end = self._line_starts[number - 1 : number + 1]
        return self.text[start:end].strip() if end - start <= longest else None

    def error(self, offset: int, message: str) -> CannotCheck:
        line, column = self.position(offset)
        return CannotCheck(f"{self.name}:{line}:{column}: {message}")

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self.text)), len(self.text) + 1]


class JsonDocument(Document):
    def __init__(self, text: str, name: str, start: int, end: int) -> None:
        super().__init__(text, name)
        self.root = Span(start, start, end)
        self._children: dict[int, dict[int | str, Span]] = {}
        self._repeats_a_key = False
        try:
            self.data = json.loads(text[start:end], object_pairs_hook=self._object)
        except json.JSONDecodeError as error:
            problem = UNFENCED if error.msg == "Extra data" else f"not valid JSON: {error.msg}"
            raise self.error(start + error.pos, problem) from None
        except RecursionError:
            raise self.error(start, f"nested deeper than the limit of {MOST_DEPTH}") from None
        except ValueError:
            raise self.error(start, "a number is too long") from None
        if text.count("[") + text.count("{") > MOST_DEPTH and _too_deep(self.data):
            raise self.error(start, f"nested deeper than the limit of {MOST_DEPTH}")
        pending = [self.root] if self._repeats_a_key else []
        while pending:  # `children` raises at the repeated key
            pending += self.children(pending.pop()).values()

    def _object(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        self._repeats_a_key |= len(result := dict(pairs)) < len(pairs)
        return result

    def children(self, span: Span) -> dict[int | str, Span]:
        if span.start not in self._children:
            found = self._children[span.start] = {}
            opener, at = self.text[span.start], self._skip(span.start + 1)
            while opener in "[{" and self.text[at] not in "]}":
                key: int | str = len(found)
                start = at
                if opener == "{":
                    key, after = _DECODER.raw_decode(self.text, at)
                    start = self._skip(after)
                if key in found:
                    raise self.error(at, f"the key {key!r} is given twice")
                found[key] = Span(at, start, _DECODER.raw_decode(self.text, start)[1])
                at = self._skip(found[key].end)
        return self._children[span.start]

    def _skip(self, at: int) -> int:
        found = _BETWEEN.match(self.text, at)
        return found.end() if found else at


def _too_deep(data: Any) -> bool:
    level = [data]
    for _ in range(MOST_DEPTH):
        level = [child for value in level for child in _values(value)]
    return any(isinstance(value, dict | list) for value in level)


def _values(value: Any) -> Iterable[Any]:
    return value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
