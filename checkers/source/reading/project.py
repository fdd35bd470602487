"""A project's files. Each is chosen by its bytes, and parsed only when a question needs it."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib.util import decode_source

from . import lower
from .cache import Cache
from .files import SourceFile
from .limits import MOST_BYTES, Unparsable
from .protobuf import spelt_out
from .tree import Module

_WORD = re.compile(rb"[\w\x80-\xff]+")
_SCANS_BEFORE_INDEXING = 60  # an index of every word costs about as much as these


class Project:
    def __init__(self, files: Sequence[SourceFile], cache: Cache | None) -> None:
        self.files = files
        self.unparsable: dict[str, Unparsable] = {}  # by path: the files that mattered and failed
        self.loaded: dict[str, Module] = {}
        self.on_parse: Callable[[int], object] = lambda _: None  # is told the size of each file
        self._cache = cache
        self._data = {file.path: self._read(file) for file in files}
        self._by_name: dict[str, list[SourceFile]] = {}
        for file in files:
            for name in file.names:
                offering = self._by_name.setdefault(name, [])
                offering.insert(0 if name == file.names[0] else len(offering), file)
        self.module_names = {
            ".".join(name.split(".")[:depth])
            for name in self._by_name
            for depth in range(1, name.count(".") + 2)
        }
        self._holders: dict[bytes, list[SourceFile]] = {}
        self._indexed = False

    def module(self, name: str) -> Module | None:
        file = self.file_of(name)
        return self.load(file) if file else None

    def file_of(self, name: str) -> SourceFile | None:
        return next(iter(self.offering(name)), None)

    def offering(self, name: str) -> list[SourceFile]:
        """The files that can be imported by a name. One whose full name it is comes first."""
        return self._by_name.get(name, [])

    def meanings(self, name: str, importer: Module) -> list[str]:
        """What an import means. Of rival packages, that is the importer's own, or else any."""
        if len(rivals := self.offering(name)) < 2:
            return [name]
        full = [file.names[0] for file in rivals]
        own = importer.name.split(".")
        homes = {each: each.split(".")[: -name.count(".") or None] for each in full}
        return [each for each, home in homes.items() if own[: len(home)] == home] or full

    def data(self, file: SourceFile) -> bytes:
        return self._data[file.path]

    def holders(self, word: str) -> list[SourceFile]:
        """The files in which an identifier appears."""
        key = word.encode()
        if key not in self._holders and not self._indexed:
            if len(self._holders) < _SCANS_BEFORE_INDEXING:
                whole = re.compile(re.escape(key) + rb"(?<!\w%s)(?!\w)" % re.escape(key))
                near = (file for file in self.files if key in self._data[file.path])
                self._holders[key] = [file for file in near if whole.search(self.data(file))]
            else:
                self._index()
        return self._holders.get(key, [])

    def having(self, pattern: str, word: str | None = None) -> Iterator[SourceFile]:
        """The files whose bytes match a pattern, which only those with `word` can."""
        search = re.compile(pattern.encode()).search
        return (f for f in (self.holders(word) if word else self.files) if search(self.data(f)))

    def matching(self, pattern: str, word: str | None = None) -> Iterator[Module]:
        return self.modules(self.having(pattern, word))

    def modules(self, files: Iterable[SourceFile]) -> Iterator[Module]:
        return filter(None, map(self.load, files))

    def load(self, file: SourceFile) -> Module | None:
        if file.path not in self.loaded and file.path not in self.unparsable:
            self.on_parse(len(self.data(file)))
            try:
                self.loaded[file.path] = self._parse(file)
            except Unparsable as error:
                self.unparsable[file.path] = error
        return self.loaded.get(file.path)

    def _index(self) -> None:
        self._holders, self._indexed = {}, True
        for file in self.files:
            for word in set(_WORD.findall(self._data[file.path])):
                self._holders.setdefault(word, []).append(file)

    def _read(self, file: SourceFile) -> bytes:
        try:
            with open(file.location, "rb") as stream:
                data = stream.read()
        except OSError as error:
            self.unparsable[file.path] = Unparsable(str(error.strerror))
            return b""
        return spelt_out(file.location, data) if file.path.endswith("_pb2.py") else data

    def _parse(self, file: SourceFile) -> Module:
        data = self._data[file.path]
        if len(data) > MOST_BYTES:
            raise Unparsable(f"larger than the limit of {MOST_BYTES:,} bytes")
        try:
            text = decode_source(data)
        except (SyntaxError, UnicodeError, LookupError):
            raise Unparsable("not UTF-8, nor in an encoding that it declares") from None
        summary = self._cache.load(file.path, data) if self._cache else None
        if summary is None:
            summary = lower.summarise(text)
            if self._cache:
                self._cache.store(file.path, data, summary)
        return Module(file.names[0] if file.names else "", file.path, text, summary)
