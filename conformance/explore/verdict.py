"""Which findings stand, how each rule fared, and what was not done."""

from dataclasses import dataclass

from ...core.finding import RuleResult
from ...core.results import Unwitnessed, rule_results
from ...core.rules import rule_named, rules_of
from ...core.words import counted
from ...spec.errors import did_you_mean
from .explorer import ABOUT_TIME, Found, SearchTally
from .records import Schedule
from .search import MOST_ACTIONS, MOST_DISTURBANCES
from .terms import Terms

_UNWITNESSED = Unwitnessed(
    "unsupported",
    "its occasion never arose",
    {
        "forbidden-edge": "the harness names no machine with edges",
        "single-predecessor": "the harness names no machine with done-from",
        "done-without-work": "the harness has no `needs`",
        "effect-repeated": "no effect in `once` happened",
    },
)
_FAULTS = {"pause": "paused", "crash": "dies", "error": "fails", "lost": "loses the reply"}


@dataclass(frozen=True, slots=True)
class ExploreReporter:
    terms: Terms
    tally: SearchTally

    def reached_done(self) -> bool:
        return any(target == self.terms.machine.done for _, target in self.tally.edges)

    def standing(self) -> list[Found]:
        """Errors first. Where a harness cannot run its job at all, a wait is no finding."""
        is_broken = not self.reached_done() and (self.tally.mishap or self.tally.hint)
        found = [
            each
            for each in self.tally.found.values()
            if not (is_broken and each.violation.rule in ABOUT_TIME)
        ]
        return sorted(found, key=lambda it: rule_named(it.violation.rule).severity != "error")

    def rules(self) -> list[RuleResult]:
        names, tally = [rule.name for rule in rules_of("explore")], self.tally
        unrepeated = {
            it.rule: f"seen at {it.site.path}:{it.site.line}, and not on replay"
            for it, *_ in tally.unrepeated.values()
            if rule_named(it.rule).severity == "error"
        }
        withheld = {key[0]: "the job never ran" for key in tally.found}
        return rule_results(
            names,
            failed={each.violation.rule for each in self.standing()},
            witnesses=tally.witnesses,
            unwitnessed=_UNWITNESSED,
            inconclusive=unrepeated | withheld,
        )

    def unchecked(self, seconds: float) -> list[str]:
        tally = self.tally
        reasons = [f"not run: {outline(steps)}: {why}" for steps, why in tally.breakdowns]
        if not tally.met_point:
            reasons.append(
                "no action met a scheduling point: call effect() in the job's body, and for a store"
                " other than SQLite, PostgreSQL or Redis set `points = [calls(Store, ...)]`"
            )
        if not self.reached_done():
            reasons.append(self._why_never_done())
        if not (tally.ran_likeliest or tally.breakdowns):
            reasons.append(
                f"{seconds:g} s ran out before the likeliest schedules were all tried;"
                " raise --seconds"
            )
        if tally.strayed * 2 > tally.executions:
            reasons.append(
                f"{tally.strayed:,} schedules did not meet a point that an earlier run had met:"
                " fresh() has to leave the same state each time"
            )
        return reasons

    def summary(self) -> str:
        tally = self.tally
        stores = " and ".join(sorted(tally.stores)) or "no known store"
        return f"{counted(tally.executions, 'execution')} on {stores}"

    def bounds(self, *, quick: bool) -> str:
        if self.tally.ran_all:
            return (
                f"the search ended: up to {MOST_ACTIONS} actions from each start state,"
                f" with {MOST_DISTURBANCES} pre-emptions, or one and a fault"
            )
        if self.tally.ran_likeliest:
            more = "" if quick else ", and more until time ran out"
            return f"one pre-emption or fault at each likeliest point{more}"
        return "some of the likeliest schedules"

    def _why_never_done(self) -> str:
        done, seen = self.terms.machine.done, sorted({target for _, target in self.tally.edges})
        cause = "; ".join(filter(None, [self.tally.hint, self.tally.mishap])) or (
            f"the statuses seen were {', '.join(seen) or 'none'}{did_you_mean(done, seen)};"
            " fresh() must add a job, and an action must run it to its end"
        )
        return f"{done} was never reached: {cause}"


def outline(schedule: Schedule) -> str:
    """As in `work, paused at UPDATE jobs | cancel`."""
    steps = [
        f"{step.action}, {_FAULTS[step.then]} at {step.at.call}"
        if step.then and step.at
        else step.action
        for step in schedule
    ]
    return " | ".join(steps) or "the quiet rounds alone"
