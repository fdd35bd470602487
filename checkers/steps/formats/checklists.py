"""The `tasks.md` of GitHub Spec Kit and of Kiro, which differ in their ids."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ....spec.steps import step_id
from ..documents import PlacedValue, Pointer
from .outline import Id, Outline, PlanTask, State

_TAG = r"\[(?:P|US\d+)\]"
_SPEC_KIT_ID = r"T-?\d{1,9}(?:[A-Za-z]\d*|[.-](?:\d+|[a-z]))?\b"
_KIRO_ID = r"[A-Z]?\d{1,9}[a-z]?(?:\.\d{1,9}[a-z]?){0,9}"
_MARKUP = r"(?:[\s*_~`\\]|[^\w\0-\x7f])*+"  # emphasis and emoji
_SPEC_KIT = re.compile(rf"{_MARKUP}(?:{_TAG} *)*\[?({_SPEC_KIT_ID})")
_KIRO = re.compile(rf"{_MARKUP}(?:Task )?({_KIRO_ID})([.:]?)[*_~\\]*(?:\s|$)")

_DEPENDS = r"depend(?:s|ent)? (?:on|upon)|blocked by|(?:depends|dependenc(?:y|ies)|deps)[*_]*:"
_WAITS = re.compile(
    rf"(?:(?P<denied>\bnot|n't|\bno longer|\bT\d+|\bwhich|\bthat) )?"
    rf"(?:{_DEPENDS}|prerequisites?[*_]*:|(?:requires|needs|(?<=\()after)(?=:? T\d))",
    re.IGNORECASE,
)
_ASIDE = re.compile(r"\([^()]*\)")
_CLAUSE_END = re.compile(r"[);]|\.(?:\s|$)| [—-]+ (?!T?\d+\b)|\n\n")
_RANGE = r" ?(?:[-\u2013\u2014]|\.\.+|through) ?"
_SPEC_KIT_WAIT = re.compile(rf"\b(T-?\d+){_RANGE}(T-?\d+)|\b({_SPEC_KIT_ID})")
_KIRO_WAIT = re.compile(rf"({_KIRO_ID}){_RANGE}({_KIRO_ID})|({_KIRO_ID})")
# Versions and requirements look like Kiro's ids, so a clause must hold nothing else.
_KIRO_LIST = re.compile(rf"(?:{_KIRO_ID}|tasks?|and|through|[\W_])*+", re.IGNORECASE)
_EXCUSED = re.compile(
    r"^\s*(?:~~|\\?\*(?!\*))|^\s*[\d.]+\\?\*\s|^\s*\S+ ~~.*~~\s*$"
    r"|[(\[](?:optional|deferred|cancell?ed)\s*[)\]:,—-]",
    re.IGNORECASE,
)


def spec_kit(root: PlacedValue) -> Iterator[Outline]:
    boxes = _boxes(root)
    named = [(box, found[1]) for box in boxes if (found := _SPEC_KIT.match(box["text"].value))]
    if not named and any(re.match(_TAG, box["text"].value.lstrip()) for box in boxes):
        named = [(box, str(number)) for number, box in enumerate(boxes, 1)]
    if any(not box["nested"].value for box, _ in named):
        yield Outline("Spec Kit", _tasks(named, _SPEC_KIT_WAIT))


def kiro(root: PlacedValue) -> Iterator[Outline]:
    numbered = [(box, found) for box in _boxes(root) if (found := _KIRO.match(box["text"].value))]
    dotted = {found[1] for _, found in numbered if "." in found[1] or found[2]}
    # "3 tests pass" is no task, unless there is a 3.1 and no other 3.
    parents = {each.rpartition(".")[0] for each in dotted} - dotted
    named = [(box, f[1]) for box, f in numbered if "." in f[1] or f[2] or f[1] in parents]
    if any(not box["nested"].value and not re.match(r"T\d", id_) for box, id_ in named):
        latest: dict[str, Pointer] = {}
        tasks = []
        for task in _tasks(named, _KIRO_WAIT):
            parent = latest.get(str(task.id).rpartition(".")[0])
            tasks.append(task if parent is None else replace(task, part_of=[parent]))
            latest[str(task.id)] = task.pointer
        yield Outline("Kiro", tasks)


def _boxes(root: PlacedValue) -> list[PlacedValue]:
    return root.items() if root.document.is_checklist else []


def _tasks(named: Sequence[tuple[PlacedValue, str]], wait: re.Pattern[str]) -> list[PlanTask]:
    ids = [step_id(id_) for _, id_ in named]
    order = {id_: at for at, id_ in enumerate(ids)}
    tasks = []
    for (box, written), id_ in zip(named, ids, strict=True):
        text, waits = box["text"].value, list[Id]()
        for first, last, alone in _stated(text, wait):
            ends = [step_id(each) for each in (first, last, alone) if each]
            is_range = len(ends) == 2 and all(end in order for end in ends)
            between = ids[order[ends[0]] : order[ends[1]]] if is_range else []
            waits += [*ends, *(each for each in between if each != id_)]
        title = text.partition("\n")[0]
        state: State = "excused" if _EXCUSED.search(title) else "open"
        state = "done" if box["mark"].value in ("x", "X", "✓", "✔", "✅") else state
        label = title.partition(written)[2].lstrip(".:*~]\\ ") or title
        tasks.append(PlanTask(id_, waits, box.pointer, "", label, state=state))
    return tasks


def _stated(text: str, wait: re.Pattern[str]) -> Iterator[tuple[str, str, str]]:
    """The ends of each range, or else the id, in clauses such as "depends on T1, T3-T5"."""
    for phrase in _WAITS.finditer(text):
        clause = _CLAUSE_END.split(_ASIDE.sub("", text[phrase.end() : phrase.end() + 500]))[0]
        if not phrase["denied"] and (wait is _SPEC_KIT_WAIT or _KIRO_LIST.fullmatch(clause)):
            yield from wait.findall(clause)
