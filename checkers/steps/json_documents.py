"""JSON, and JSON Lines as a list."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from .documents import MOST_DEPTH, TOO_DEEP, Document, Span

UNFENCED = "text stands beside the JSON; give one plan alone, or put it in a Markdown fence"
OPENINGS = ("[", "{", "//", "/*", "<<<<<<<")  # of what is meant for JSON, though some are not
_BETWEEN = re.compile(r"[\s,:]*")
_SPACE = re.compile(r"\s*")
_DECODER = json.JSONDecoder()


class JsonDocument(Document):
    def __init__(self, text: str, name: str, start: int, end: int) -> None:
        super().__init__(text, name)
        self.root = Span(start, start, end)
        self._children: dict[int, dict[int | str, Span]] = {}
        self._repeats_a_key = False
        spans, values = zip(*self._values(start, text[:end]), strict=True)
        self.data = values[0]
        if len(values) > 1:
            self.root, self.data = Span(start, -1, end), list(values)
            self._children[self.root.start] = dict(enumerate(spans))
        if text.count("[") + text.count("{") > MOST_DEPTH and _too_deep(self.data):
            raise self.error(start, TOO_DEEP)
        pending = [self.root] if self._repeats_a_key else []
        while pending:  # `children` raises at the repeated key
            pending += self.children(pending.pop()).values()

    def _values(self, at: int, text: str) -> Iterator[tuple[Span, Any]]:
        decoder = json.JSONDecoder(object_pairs_hook=self._object)
        while at < len(text):
            if text[at] in "}],:":
                problem = f"{text[at]!r} follows its end, so a brace or bracket is one too many"
                raise self.error(at, f"not valid JSON: {problem}")
            if not text.startswith(OPENINGS, at):
                raise self.error(at, UNFENCED)
            try:
                value, end = decoder.raw_decode(text, at)
            except json.JSONDecodeError as error:
                raise self.error(error.pos, f"not valid JSON: {_cause(error)}") from None
            except RecursionError:
                raise self.error(at, TOO_DEEP) from None
            except ValueError:
                raise self.error(at, "a number is too long") from None
            yield Span(at, at, end), value
            at = _past(_SPACE, text, end)

    def _object(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        self._repeats_a_key |= len(result := dict(pairs)) < len(pairs)
        return result

    def children(self, span: Span) -> dict[int | str, Span]:
        if span.start not in self._children:
            found = self._children[span.start] = {}
            opener, at = self.text[span.start], _past(_BETWEEN, self.text, span.start + 1)
            while opener in "[{" and self.text[at] not in "]}":
                key: int | str = len(found)
                start = at
                if opener == "{":
                    key, after = _DECODER.raw_decode(self.text, at)
                    start = _past(_BETWEEN, self.text, after)
                if key in found:
                    raise self.error(at, f"the key {key!r} is given twice")
                found[key] = Span(at, start, _DECODER.raw_decode(self.text, start)[1])
                at = _past(_BETWEEN, self.text, found[key].end)
        return self._children[span.start]


def _past(filler: re.Pattern[str], text: str, at: int) -> int:
    found = filler.match(text, at)
    return found.end() if found else at


def _cause(error: json.JSONDecodeError) -> str:
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :].strip()
    if not rest or error.msg.startswith("Unterminated"):
        return "it ends with a brace, bracket or quote still open"
    if rest.startswith(("//", "/*")):
        return "it has no comments; remove this one"
    if rest.startswith("<<<<<<<"):
        return "a merge conflict is left in it"
    if before.endswith(",") and rest[0] in "}]":
        return "the comma before this has nothing after it"
    return error.msg


def _too_deep(data: Any) -> bool:
    level = [data]
    for _ in range(MOST_DEPTH):
        level = [child for value in level for child in _inside(value)]
    return any(isinstance(value, dict | list) for value in level)


def _inside(value: Any) -> Iterable[Any]:
    return value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
