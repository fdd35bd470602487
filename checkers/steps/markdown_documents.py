"""The checkboxes of a Markdown file."""

import re
from typing import Any

from markdown_it import MarkdownIt

from .documents import Document, Span

# Not `[P]`, which Spec Kit's notes begin an item with, nor a link.
_BOX = re.compile(r"[ \t>]*(?:[-*+]|\d+[.)])[ \t]*(\[ ?([^\]\w]?|[xX]) ?\])(?![(\[])")
# Writers indent subtasks as they please, and mean no code by it.
_PARSER = MarkdownIt("commonmark").disable(["code", "inline"])


class Checklist(Document):
    """Its data is a list of boxes. The `text` of one takes in the plain bullets under it."""

    is_checklist = True

    def __init__(self, text: str, name: str) -> None:
        super().__init__(text, name)
        self.data, self.root = [], Span(0, 0, len(self.text))
        self._spans: dict[int | str, Span] = {}
        around: list[dict[str, Any] | None] = [None]  # the box that each open list item is in
        lines = self.text.split("\n")
        for token in _PARSER.parse(self.text):
            first, end = token.map or (0, 0)
            if token.type == "list_item_open":
                around.append(around[-1])
            elif token.type == "list_item_close":
                around.pop()
            elif token.type == "fence" and token.content.count("\n") != end - first - 2:
                if any(map(_BOX.match, lines[first:end])):
                    problem = "this fence is never closed, and hides the tasks below"
                    raise self.error(self.line_starts[first], problem)
            elif token.type == "inline":
                # By line, since Markdown takes an item that is indented too far for more words.
                for number in range(first, end):
                    if found := _BOX.match(lines[number]):
                        around[-1] = self._add(found, number, is_nested=around[-1] is not None)
                    elif box := around[-1]:
                        box["lines"] += ["", lines[number]] if number == first else [lines[number]]
        for box in self.data:
            box["text"] = "\n".join(box.pop("lines"))

    def _add(self, found: re.Match[str], number: int, *, is_nested: bool) -> dict[str, Any]:
        start = self.line_starts[number] + found.start(1)
        self._spans[len(self.data)] = Span(start, start, start)
        box = {"mark": found[2], "lines": [found.string[found.end() :]], "nested": is_nested}
        self.data.append(box)
        return box

    def children(self, span: Span) -> dict[int | str, Span]:
        return self._spans if span == self.root else {}
