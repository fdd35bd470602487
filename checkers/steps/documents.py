"""The data of a plan, with where each value stands in its text."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from ...spec.errors import CannotCheck
from ...spec.steps import step_id

MOST_BYTES = 30_000_000
MOST_DEPTH = 100
TOO_DEEP = f"nested deeper than the limit of {MOST_DEPTH}"

Pointer = tuple[int | str, ...]


class Span(NamedTuple):
    """Offsets into the text. In an object `key` is where the key begins, else it is `start`."""

    key: int
    start: int
    end: int


class Document:
    """The text of a plan and the data in it."""

    data: Any
    root: Span
    is_checklist = False

    def __init__(self, text: str, name: str) -> None:
        self.text, self.name = text, name

    def children(self, span: Span) -> dict[int | str, Span]:
        raise NotImplementedError

    def place(self, pointer: Pointer) -> tuple["Document", Span]:
        """The file and span of the value at `pointer`, or of the nearest one round it."""
        span = self.root
        for key in pointer:
            if (child := self.children(span).get(key)) is None:
                break
            span = child
        return self, span

    def position(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self.line_starts, offset)
        return line, offset - self.line_starts[line - 1] + 1

    def line(self, number: int, *, longest: int) -> str | None:
        start, end = self.line_starts[number - 1 : number + 1]
        return self.text[start:end].strip() if end - start <= longest else None

    def error(self, offset: int, message: str) -> CannotCheck:
        line, column = self.position(offset)
        return CannotCheck(f"{self.name}:{line}:{column}: {message}")

    def error_at(self, pointer: Pointer, message: str) -> CannotCheck:
        file, span = self.place(pointer)
        return file.error(span.key, message)

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self.text)), len(self.text) + 1]


class Folder(Document):
    """Files that make one list."""

    def __init__(self, files: Sequence[Document], name: str) -> None:
        super().__init__("", name)
        self.files, self.data, self.root = files, [file.data for file in files], Span(0, 0, 0)

    def place(self, pointer: Pointer) -> tuple[Document, Span]:
        return self.files[int(pointer[0])].place(pointer[1:]) if pointer else (self, self.root)


@dataclass(frozen=True, slots=True)
class PlacedValue:
    """A value that knows where it stands. One that is not there is None."""

    document: Document
    pointer: Pointer
    value: Any

    def __getitem__(self, key: int | str) -> "PlacedValue":
        is_there = isinstance(key, int) if isinstance(self.value, list) else self.has(key)
        value = self.value[key] if is_there else None
        return PlacedValue(self.document, (*self.pointer, key), value)

    def names(self) -> list[str]:
        return list(self.value) if isinstance(self.value, dict) else []

    def has(self, *keys: int | str) -> bool:
        """Whether it has any of them."""
        return isinstance(self.value, dict) and not self.value.keys().isdisjoint(keys)

    def first_of(self, *keys: str) -> str:
        return next(filter(self.has, keys), keys[0])

    def objects(self) -> list["PlacedValue"]:
        """The objects in it, if it is a list."""
        values = enumerate(self.value) if isinstance(self.value, list) else ()
        return [self[at] for at, value in values if isinstance(value, dict)]

    def items(self) -> list["PlacedValue"]:
        if self.value is not None and not isinstance(self.value, list):
            raise self.error(f"{self.pointer[-1]} must be a list")
        return [self[at] for at in range(len(self.value or ()))]

    def id(self) -> int | str:
        if isinstance(self.value, float) and not self.value.is_integer():  # 3.10 is not 3.1
            file, span = self.document.place(self.pointer)
            return file.text[span.start : span.end]
        try:
            return step_id(self.value)
        except ValueError as error:
            raise self.error(str(error)) from None

    def ids(self) -> list[int | str]:
        return [item.id() for item in self.items()]

    def error(self, message: str) -> CannotCheck:
        return self.document.error_at(self.pointer, message)


def refuse_lfs_pointer(text: str, name: str) -> None:
    if text.startswith("version https://git-lfs.github.com/spec/"):
        raise CannotCheck(f"{name}: this is a Git LFS pointer, not the file; run `git lfs pull`")
