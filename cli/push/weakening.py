"""How one configuration lets through what another did not."""

from collections.abc import Iterator
from typing import Any

from ...core.options.root import Options

Key = tuple[str, ...]

# A machine's rule is on while its key is there.
_SWITCHES = {
    "writers": "sole-writer",
    "done-from": "single-predecessor",
    "terminal": "terminal-has-exit",
    "unconditional": "no-exit",
    "forbidden": "forbidden-edge",
}
# Each entry of these excuses something. Of any other key, each entry asks for something.
_EXCUSES = {
    *("writers", "done-from", "unconditional", "initial", "transitions", "tools", "actors"),
    *("exclude", "readers", "reopens", "waive", "known-failures", "since"),
}
_CHECKS_NOTHING = {"run", "seed", "timeout"}


def weakenings(old: Options, new: Options) -> Iterator[str]:
    before, after = (dict(_entries(o.model_dump(mode="json", by_alias=True))) for o in (old, new))
    yield from (f"machines.{name} is removed" for name in old.machines if name not in new.machines)
    kept = old.machines.keys() & new.machines.keys()
    for key in before | after:
        if key[0] != "machines" or key[1] in kept:
            yield from _weaker(key, before.get(key), after.get(key))
    if old.source is None and new.source is not None:
        yield f"source is now only {_listed(list(new.source))}"


def _weaker(key: Key, was: list[Any] | None, now: list[Any] | None) -> Iterator[str]:
    name, words = ".".join(key), set(key[2:] if key[0] == "machines" else key)
    if words & _CHECKS_NOTHING:
        return
    if now is None:
        if not words & {"waive", "since", "source"}:
            rule = _SWITCHES.get(key[-1])
            yield f"{name} is removed" + (f", which switches {rule} off" if rule else "")
    elif words & _EXCUSES:
        is_switched_on = was is None and words & {*_SWITCHES, "tools", "transitions"}
        if not is_switched_on and (gained := [each for each in now if each not in (was or ())]):
            yield f"{name} now has {_listed(gained)}"
    elif lost := [each for each in was or () if each not in now]:
        yield f"{name} no longer has {_listed(lost)}"


def _entries(table: dict[str, Any], above: Key = ()) -> Iterator[tuple[Key, list[Any]]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _entries(value, (*above, name))
        elif value is not None:
            yield (*above, name), value if isinstance(value, list) else [value]


def _listed(entries: list[Any]) -> str:
    return ", ".join(map(str, entries))
