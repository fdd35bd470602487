"""Tells from a file's bytes where an idle guard may be, so that few files need parsing."""

import re
from collections.abc import Iterator

_WRITE = re.compile(
    rb"""(?:stat(?:us|e)|phase)(?<!  state)(?<!  status)\w*+["'\]]*+(?: ?=(?!=)|\([^)])|setattr\("""
)
# Its test, and up to twenty lines of its branches.
_IF = re.compile(
    rb"\n([ \t]++)(?:el)?if (?=([^:]{0,400}+):((?:.*+\n(?=\1[ \t]|\1else|\s*?\n)){0,20}+.*))"
)
_ABOUT = re.compile(rb"(?i)(?:stat(?:us|e)|phase)\b|terminal|final|finished|ended|done|complete")
_LOGS = re.compile(
    rb"(?i)(?:\s|#.*+)*+(?:(?:pass|if|else|message|msg|text)\b|[\w.()]*(?:log|warn|print|inc))"
)
_EXITS = re.compile(rb"\s(?:raise|return|continue)\b")
_TESTS = re.compile(rb"\sif ([^:]*):")
_FLAG = re.compile(
    rb"(?:^|\band\s)[\s(]*(?:not )?(?:self\.|\w+\.(?=[A-Z]))?(\w++)[\s)]*(?=$|and\s)"
)
_DEFAULT = rb"(?:(?::[^=\n]*)? ?= ?(?:False|True)|=None|: [^=\n]*bool[^=\n]*= None)"


def outlined_lines(data: bytes) -> Iterator[range]:
    """Of each function that has such an `if`, and after it something like a write of a status."""
    ends = {data.rfind(b"def ", 0, each.start()): each.end() for each in _WRITE.finditer(data)}
    for start, end in ends.items():
        if any(_may_be_idle(data, test, body) for _, test, body in _IF.findall(data, start, end)):
            first = data.count(b"\n", 0, max(start, 0)) + 1
            yield range(first, first + data.count(b"\n", max(start, 0), end) + 1)


def _may_be_idle(data: bytes, test: bytes, body: bytes) -> bool:
    """It begins by logging and has no exit, or it has a flag that is somewhere given a constant."""
    if not _EXITS.search(body):
        return bool(_ABOUT.search(test) and _LOGS.match(body))
    tests = [test, *_TESTS.findall(body)]
    flags = [flag for each in tests for flag in _FLAG.findall(each)]
    return any(map(_ABOUT.search, tests)) and any(
        flag.isupper() or re.search(flag + _DEFAULT, data) for flag in flags
    )
