"""The tour with profiles: each alone, and then with every declared profile on."""

from collections.abc import Iterator, Sequence

from ....spec.commands import Command
from ....spec.lifecycle import collaborators_of
from ....spec.profiles import Profile
from ....strategies.profile_values import handed_in, with_profiles
from ...driver.outcome import Trace
from .. import tour as plain
from ..tour import ASK, RECOMPUTE, UNMET
from .definitions import DEFINITIONS
from .episodes import gated_assemblies


def tour(capabilities: frozenset[str]) -> Iterator[Trace]:
    """What gives every rule a witness comes first, so that even a short run is conclusive."""
    declared = [each for each in Profile if each in capabilities]
    highlights, rest = [], []
    for profile in declared:
        definition = DEFINITIONS[profile]
        alone = [[_reset(capabilities, [profile]), *episode] for episode in definition.episodes()]
        highlights += alone[: definition.highlights]
        rest += alone[definition.highlights :]
    base = plain.tour(capabilities)
    yield from (next(base) for _ in plain.HIGHLIGHTS)
    yield from highlights
    yield from rest
    yield from _degraded(capabilities, declared)
    if len(declared) > 1:
        yield from _together(capabilities, declared, highlights)
    yield from base


def _reset(capabilities: frozenset[str], on: Sequence[Profile]) -> Command:
    return with_profiles(plain.full_reset(capabilities), on)


def _degraded(capabilities: frozenset[str], declared: list[Profile]) -> Iterator[Trace]:
    on = [each for each in declared if each in (Profile.DISPOSITIONS, Profile.SUBSYSTEMS)]
    for late in collaborators_of(capabilities) if on and "degraded" in capabilities else ():
        reset = _reset(capabilities, on)
        reset["wired"].remove(late)
        yield [reset, *UNMET, *ASK, RECOMPUTE, {"op": "wire", "collaborator": late}, RECOMPUTE]


def _together(
    capabilities: frozenset[str], declared: list[Profile], highlights: list[Trace]
) -> Iterator[Trace]:
    reset = _reset(capabilities, declared)
    gated = Profile.REVIEW_GATE in declared
    for _, *episode in highlights:
        yield [reset, *(handed_in(each) if gated else each for each in episode)]
    for episode in gated_assemblies() if gated else ():
        yield [reset, *episode]
