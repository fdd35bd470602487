"""Guesses what a machine's states mean, from their names and from its table."""

import re
from collections import Counter
from dataclasses import replace

from ....machine.configured import interrupts_among
from ....machine.table import no_exit, reachable, starts
from ..names.words import word_set, words
from ..tables.reader import SourceTable
from .candidates import Candidate

Keys = dict[str, str | list[str]]

_DONE = re.findall(
    r"\w+",
    "completed complete done succeeded success successful finished delivered fulfilled published "
    "resolved shipped paid approved accepted passed submitted closed sent processed ok",
)
FAILING = re.compile(
    "(?i)fail|error|cancel|abort|reject|crash|expire|timed?_?out|supersed|abandon|forgot|delet|kill"
    "|(?<![a-z])err|dead|revoke|stopped|terminated"
)
UNDER_WAY = re.compile(
    "(?i)run|start|progress|work|process|execut|queue|doing|active|busy|provision"
)
_OFTEN_FIRST = word_set("accepted submitted")  # of work that has yet to run
_NOT_YET = word_set(
    "almost before for not partial partially request requested retry retryable will"
)


def _telling(candidate: Candidate) -> dict[str, tuple[str, ...]]:
    """Each state's words, without a prefix such as TASK_STATE_."""
    parts = {name: words(name) for name in candidate.states.by_name}
    shared = set.intersection(*(set(each[:-1]) for each in parts.values())) | {"status", "state"}
    return {name: tuple(w for w in each if w not in shared) for name, each in parts.items()}


def done_state(candidate: Candidate) -> str | None:
    telling, table = _telling(candidate), candidate.table
    ends = table.machine().ends() if table else frozenset()
    likely = [name for word in _DONE for name, parts in telling.items() if parts == (word,)]
    likely += [  # such as exec_done
        name
        for word in _DONE[:5]
        for name, parts in telling.items()
        if parts[-1:] == (word,) and len(parts) == 2 and parts[0] not in _NOT_YET
    ]
    if any(UNDER_WAY.search("_".join(parts)) for parts in telling.values()) and not table:
        likely = [name for name in likely if telling[name][0] not in _OFTEN_FIRST]
    ways_in = Counter(target for _, target in (table.edges if table else ()))
    good_ends = [s for s in telling if s in ends and ways_in[s] == 1 and not FAILING.search(s)]
    if any(ways_in[state] == 0 for state in ends):  # states that it never names: it is no lifecycle
        good_ends = []
    return next(iter([s for s in likely if s in ends] or likely or good_ends), None)


def bypasses_done(candidate: Candidate) -> bool:
    """Whether a table is some other map of states: it leaves out most, the done one among them."""
    named = {state for edge in (candidate.table.edges if candidate.table else ()) for state in edge}
    done = done_state(replace(candidate, table=None))
    return done is not None and done not in named and len(named) * 2 < len(candidate.states.by_name)


def ending_keys(candidate: Candidate, done: str) -> Keys:
    """With no table, names decide: CANCELLED is an end, CANCELLING and UP_FOR_RETRY are not."""
    if candidate.table:
        machine = candidate.table.machine(done)
        ends = machine.in_order(machine.ends())
    else:
        ends = [
            name
            for name, parts in _telling(candidate).items()
            if name == done or FAILING.search("_".join(parts))
            if _NOT_YET.isdisjoint(parts) and not any(part.endswith("ing") for part in parts)
        ]
    keys: Keys = {"terminal": ends} if ends and (candidate.table or len(ends) > 1) else {}
    if candidate.column and (interrupts := interrupts_among(ends)):
        keys["interrupts"] = [name for name in ends if name in interrupts]
    return keys


def edge_keys(table: SourceTable, done: str, notes: list[str]) -> Keys:
    """Those of the rules on edges that hold today."""
    keys: Keys = {}
    plain = table.machine(done)
    ends = plain.ends()
    entered = {target for source, target in table.edges if source != target}
    roots = [state for state in table.states.by_name if state not in entered and state not in ends]
    if len(reachable(plain)) < len(plain.states) and roots and not table.initial:
        keys["initial"] = roots[0] if len(roots) == 1 else roots
    elif not table.initial:
        keys["initial"] = starts(plain)[0]
    before = [source for source, target in table.edges if target == done and source != done]
    if before:
        keys["done-from"] = before[0] if len(before) == 1 else sorted(before)
    if len(before) > 1:
        notes.append(f"{done} has {len(before)} ways in; one is safer")
    free = tuple(state for state in table.states.by_name if FAILING.search(state))
    trapped = [e.state for e in no_exit(replace(plain, unconditional=frozenset(free))) if e.fault]
    if free and not trapped:
        keys["unconditional"] = list(free)
    elif free:
        notes.append(f"no-exit is off: {', '.join(trapped)} cannot simply fail")
    return keys
