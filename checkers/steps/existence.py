"""Finds what a step needs and does not have."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence

from ...spec.errors import did_you_mean
from ...sql.catalog import EVERY_COLUMN, Name, describe
from ...sql.footprint import ROW_CHANGES, Access, Action, Key, Missing
from .analysis import Analysed
from .documents import Pointer
from .graph import MOST_HINTED, Graph, PlanFault
from .world import World

MOST_HINTS = 20


class Existence:
    def __init__(self, steps: Sequence[Analysed], graph: Graph, world: World) -> None:
        self.steps, self.graph, self.world = steps, graph, world
        self.explained: set[tuple[int, Name]] = set()  # so that no conflict repeats the finding
        self._reported: set[Key] = set()
        self.absent: list[PlanFault] = []  # nothing makes it
        self.too_late: list[PlanFault] = []  # only a later step does
        self.assumed: set[Name] = set()  # taken to exist, for want of a schema
        self._hints_left = MOST_HINTS
        self._unreadable: dict[str, int] = {}  # the steps whose unreadable SQL has each word
        self._places: dict[tuple[str, Key], list[int]] = {}
        for each in steps:
            for action, name, part in each.footprint.ordered_accesses():
                if action in (Action.MAKES, Action.REMOVES, *ROW_CHANGES):
                    kind = "fills" if action in ROW_CHANGES else action
                    self._places.setdefault((kind, (name, part)), []).append(each.at)
            if each.is_opaque and each.step.sql:
                for word in set(re.findall(r"\w+", each.step.sql.lower())):
                    self._unreadable[word] = self._unreadable.get(word, 0) | 1 << each.at
        for each in steps:
            for missing in () if each.is_opaque and each.step.sql else each.footprint.missing:
                if self._is_a_fault(each, missing):
                    self.explained.update((each.at, name) for name in missing.names)
        self.too_late += self._read_while_empty()
        self.absent += [fault for each in steps for fault in self._in_probes(each)]

    def _next(self, kind: str, key: Key, after: int) -> int | None:
        places = self._places.get((kind, key), ())
        at = bisect_right(places, after)
        return places[at] if at < len(places) else None

    def _later_producer(self, at: int, missing: Missing) -> tuple[int, Name] | None:
        for name in missing.names:
            key = (name, missing.part)
            if (maker := self._next(Action.MAKES, key, at)) is None:
                maker = self._next(Action.MAKES, (name, None), at)
                made = None if maker is None else self.steps[maker].footprint.made.get(name)
                has_part = missing.part and made and missing.part.name in made.columns
                if not (missing.certain and has_part):
                    continue
            if maker is not None and (missing.certain or self._shows_absence(at, maker, key)):
                return maker, name
        return None

    def _shows_absence(self, reader: int, maker: int, key: Key) -> bool:
        """Where we cannot see, does the maker's own statement prove that it was not there?"""
        if key[0].kind == "file":  # a file may be read first and rewritten afterwards
            rewrites = self._next(Action.MAKES, key, -1) != maker
            return not rewrites and not self.graph.waits(maker, reader)
        removers = [self._next(Action.REMOVES, each, reader - 1) for each in (key, (key[0], None))]
        is_removed = any(remover is not None and remover <= maker for remover in removers)
        is_ensured = key in self.steps[maker].footprint.ensured
        is_ours = self.world.catalog.complete and key[0].kind in ("function", "type")
        return not is_removed and (is_ours or not is_ensured)

    def _is_a_fault(self, each: Analysed, missing: Missing) -> bool:
        graph, at = self.graph, each.at
        name, part = missing.names[0], missing.part
        key = ("args", "q") if each.step.sql else ("reads",)
        if not missing.removal and (found := self._later_producer(at, missing)):
            maker, name = found
            if graph.waits(at, maker):  # in a cycle, which is the finding
                return False
            self._reported.add((name, part))
            self.too_late.append(self._comes_later(at, maker, describe(name, part), "makes"))
            return True
        if not missing.certain:
            is_table = part is None and name.kind == "relation"
            if is_table and not self.world.catalog.complete:
                self.assumed.add(name)
            return False
        word = (part or name).name.lower()
        if self._unreadable.get(word, 0) & ~(1 << at) and not missing.removal:
            return False  # a step that we could not read may make it
        self._reported.update((each_name, part) for each_name in missing.names)
        self.absent.append(self._absence(at, key, graph.name(at), missing))
        return True

    def _comes_later(self, at: int, maker: int, thing: str, verb: str) -> PlanFault:
        graph = self.graph
        step, later = graph.name(at), graph.name(maker)
        message = f"{step} needs {thing}, but only the later {later} {verb} it"
        if graph.may_wait(at, maker):
            repair = graph.add_edge_advice(at, maker)
            return PlanFault(at, ("depends_on",), message, repair, maker, True, thing)
        repair = f"move {later} before {step}, and make {step} depend on it"
        return PlanFault(at, ("depends_on",), message, repair, about=thing)

    def _absence(self, at: int, key: Pointer, who: str, missing: Missing) -> PlanFault:
        part, removal = missing.part, missing.removal
        things = [describe(name, part) for name in missing.names]
        if removal:
            remover = self.graph.name(removal.step) if removal.step >= 0 else "the schema file"
            why = f"but {remover} has {removal.how} by then"
            repair = "use the new name" if "renamed" in removal.how else "do without it"
            repair += f", or run before {remover}"
        else:
            why = "which does not exist and which no step makes"
            why += "" if self.world.catalog.entries else " (the schema is empty)"
            repair = "add a step that makes it (another tool must list it in `writes`)"
            repair += self._hint(missing)
        message = f"{who} needs {' or '.join(things)}, {why}"
        return PlanFault(at, key, message, repair, about=things[0])

    def _hint(self, missing: Missing) -> str:
        self._hints_left -= 1
        if self._hints_left <= 0:
            return ""
        if missing.part:
            return did_you_mean(missing.part.name, missing.near)
        name = missing.names[0]
        made = (key[0] for kind, key in self._places if kind == Action.MAKES)
        alike = (n for n in (*self.world.catalog.entries, *made) if n.kind == name.kind)
        others = [str(n) for n in alike if n.schema == name.schema or n.name == name.name]
        return did_you_mean(str(name), others[:MOST_HINTED])

    def _read_while_empty(self) -> Iterator[PlanFault]:
        """A step reads a table or column that the plan made empty and fills only afterwards."""
        empty = {key: each.at for each in self.steps for key in each.footprint.empty}
        for each in self.steps if empty else ():
            accesses, changes = each.footprint.accesses, each.changes
            for (action, name, part), direct in accesses.items():
                made = empty.get((name, part), each.at)
                if action != Action.READS or not direct or made >= each.at:
                    continue
                keys = [(name, part), (name, None), (name, EVERY_COLUMN)]
                fillers = [self._next("fills", key, made - 1) for key in keys]
                filler = min((place for place in fillers if place is not None), default=each.at)
                own = {change.action for change in changes if change.name == name}
                if filler <= each.at or own - ({Action.ALTERS} if part else set()):
                    continue
                # With the order spelt out, it may be a look beforehand, or a list of what is done.
                is_only_input = all(a.name == name for a in accesses if a.action == Action.READS)
                if self.graph.waits(filler, each.at) and not (changes and is_only_input):
                    continue
                if not self.graph.waits(each.at, filler):
                    yield self._comes_later(each.at, filler, describe(name, part), "fills")

    def _in_probes(self, each: Analysed) -> Iterator[PlanFault]:
        for index, (_, sight) in enumerate(() if each.is_opaque else each.success):
            if sight is None or sight.unreadable or sight.writes:
                continue
            remade = (Access(Action.MAKES, change.name) for change in each.changes)
            if each.changes and not any(map(sight.sees, remade)):
                continue  # a vacuous probe
            for missing in sight.footprint.missing:
                keys = {(name, missing.part) for name in missing.names}
                is_hidden = (missing.part or missing.names[0]).name.lower() in self._unreadable
                if not missing.certain or keys & self._reported or is_hidden:
                    continue
                if missing.removal or not self._later_producer(each.at, missing):
                    who = f"the success probe of {self.graph.name(each.at)}"
                    yield self._absence(each.at, ("success", index), who, missing)
