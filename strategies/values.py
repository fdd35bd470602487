"""Strategies for what goes into commands. All give plain JSON values, as the protocol has them."""

from collections.abc import Callable, Sequence

from hypothesis import strategies as st

from ..spec.commands import Json
from ..spec.lifecycle import OUTCOMES
from .flaws import BLANKS, FLAWS, MALFORMATIONS, Flaw, Malformation, flawed, malformed

# Some differ only in case, blanks or accents' form, or begin another,
# to catch engines that match criteria loosely.
CRITERIA = (
    "tests pass",
    "report shows currency",
    "Tests pass",
    "tests pass on arm64",
    'the "total" row isn\'t empty',
    "größe ≤ 5 MB",
    "gro\u0308ße ≤ 5 MB",
    " tests pass\t",
)
EVIDENCE = (
    "seen",
    "row 1 reads EUR",
    "0",
    "  12 Passed \r\n",
    "cafe\u0301 ﬁle 🎉",
    'log:\n  "✓" 12 passed\\0 failed',
    "passed; " * 40 + ".",
)
# Trimming, folding case, normalising or a narrow encoding makes one of these into another.
SPELLINGS = ("é1", "É1", " é1", "é1 ", "e\u03011", "é1🎉")
OPTIONS = {"d1": ("eur", "usd"), "d2": ("keep", "Keep", " différer ")}
_ARTIFACTS = ("report.sql", "out/Résumé final.md", " notes.txt ")


def criteria(*, min_size: int = 0, max_size: int = 4) -> st.SearchStrategy[list[str]]:
    """Lists of distinct success criteria, of at most eight."""
    sizes = st.integers(min_size, min(max_size, len(CRITERIA)))
    return st.builds(lambda order, size: order[:size], st.permutations(CRITERIA), sizes)


@st.composite
def items(draw: st.DrawFn, *, decisions: bool = True, max_size: int = 4) -> list[Json]:
    """Valid lists of items. Ids recur between lists, and an id always has one kind."""
    ids = [f"w{n + 1}" for n in range(max_size)] + (list(OPTIONS) if decisions else [])
    chosen = draw(st.permutations(ids))[: draw(st.integers(1, max_size))]
    return [
        {"id": name, "kind": "decision", "options": list(OPTIONS[name])}
        if name in OPTIONS
        else {"id": name, "kind": "work", "artifacts": draw(_artifacts)}
        for name in chosen
    ]


_artifacts = st.builds(
    lambda real, around: [*around[:-1], real, *around[-1:]],
    st.sampled_from(_ARTIFACTS),
    st.sampled_from([(), (), (), (), ("notes.md",), (BLANKS[0],), (BLANKS[1], BLANKS[0])]),
)


def invalid_items(
    *, flaw: Flaw | None = None, decisions: bool = True
) -> st.SearchStrategy[list[Json]]:
    """Lists of items that an engine must refuse, with one flaw: `flaw`, or any of `FLAWS`."""
    possible = [each for each in FLAWS if decisions or each != "no-options"]
    flaws = st.just(flaw) if flaw else st.sampled_from(possible)
    return st.builds(flawed, items(decisions=decisions), flaws, _picks)


def verdicts(
    criteria: Sequence[str], *, all_met: bool | None = None
) -> st.SearchStrategy[list[Json]]:
    """Well-formed verdicts on `criteria`, in any order. `all_met` makes them pass, or not."""
    if all_met is False and not criteria:
        raise ValueError("a verdict on no criteria cannot have one that is not met")

    @st.composite
    def entries(draw: st.DrawFn) -> list[Json]:
        outcomes = st.just("met") if all_met else st.sampled_from(OUTCOMES)
        drawn = [
            {"criterion": each, "outcome": draw(outcomes), "evidence": draw(_evidence)}
            for each in draw(st.permutations(criteria))
        ]
        if all_met is False:
            draw(st.sampled_from(drawn))["outcome"] = draw(st.sampled_from(OUTCOMES[1:]))
        return drawn

    return entries()


def malformed_verdicts(
    criteria: Sequence[str], *, how: Malformation | None = None
) -> st.SearchStrategy[list[Json]]:
    """Verdicts on `criteria` that an engine must refuse: in the way `how`, or any way."""
    if not criteria:
        raise ValueError("give at least one criterion: without one, nothing is judged")
    ways = st.just(how) if how else st.sampled_from(MALFORMATIONS)
    return st.builds(malformed, verdicts(criteria), ways, _picks)


def settings() -> st.SearchStrategy[Json]:
    """Engine settings, with caps low enough for a walk to reach them."""
    return st.fixed_dictionaries(
        {
            "auto_replan": st.sampled_from([True, True, True, False]),
            "max_generations": st.sampled_from([2, 1, 1, 0, 3]),
            "max_attempts": st.sampled_from([3, 2, 2, 1, 1, 4]),
        }
    )


def _picker(number: int) -> Callable[[int], int]:
    return lambda sides: number % sides


_evidence = st.sampled_from(EVIDENCE)
_picks = st.integers(0, 839).map(_picker)
