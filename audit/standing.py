"""Says in one sentence where a plan stands, and no more than its rows show."""

from ..machine.verdicts import falls_short
from ..spec.lifecycle import PROJECT_FOLLOWS
from .findings import MALFORMED, first_of_each_rule
from .ledger import Case, Ledger
from .reading.surroundings import Json
from .reading.values import instant


def standing_of(ledger: Ledger, case: Case, facts: Json) -> Json:
    mirrored = _mirrored(facts)
    broken = [fault.rule for fault in first_of_each_rule(case.faults)]
    broken += [MALFORMED] * bool(case.history.flaws)
    delivered = False
    if facts["stage"] != "COMPLETED":
        reason = _not_completed(ledger, facts)
    elif broken:
        reason = f"it is marked {facts['status']}, but its rows break {', '.join(broken)}"
    elif ledger.layout.reports is None:
        reason = f"it is marked {facts['status']}, but no reports were read to bear that out"
    else:
        delivered, reason = True, "each criterion was met, with evidence, before it completed"
    return {"delivered": delivered, "reason": reason, "project_mirrored": mirrored}


def _mirrored(facts: Json) -> bool | None:
    """None if the project is unknown, or is not bound to follow this plan."""
    project, due = facts.get("project"), PROJECT_FOLLOWS.get(facts["stage"])
    if not project or not project["stage"] or due is None:
        return None
    if project["stage"] == "CANCELLED" and due == "FAILED":
        return None
    return bool(project["stage"] == due)


def _not_completed(ledger: Ledger, facts: Json) -> str:
    match facts["stage"]:
        case "PENDING_REVIEW":
            return "it waits for a person to approve it"
        case "EXECUTING" if facts["round"]:
            return f"an item regressed after round {facts['round']}, and not all are done again"
        case "EXECUTING":
            return "not all of its items are done, so the tail has not begun"
        case "INTEGRATING":
            return f"parked: no assembly has passed its review gate{_last_test_run(facts)}"
        case "EVALUATING":
            return f"parked: {_unjudged(ledger, facts)}"
        case "REJECTED" | "SUPERSEDED" | "FAILED":
            return _ending(facts)
    return f"{facts['status'] or 'its status'} is no stage of the lifecycle"


def _ending(facts: Json) -> str:
    cause = facts["failure_reason"] or _shortfall(facts)
    if not cause and facts["left"] == "INTEGRATING":
        cause = "no assembly had passed its review gate"
    actor = facts["moved_by"] or "(nobody)"
    ended = f"{actor} ended it in {facts['left']} at {facts['since']}"
    return (ended if facts["left"] else "it has ended") + f": {cause}" * bool(cause)


def _last_test_run(facts: Json) -> str:
    runs = facts.get("test_runs")
    if runs is None:
        return ""
    try:
        recent = runs and instant(runs[0]["time"]) >= instant(facts["since"])
    except ValueError:
        return ""
    if not recent:
        return "; no test run has been recorded in this round"
    result = {True: "passed", False: "failed", None: "has no result"}[runs[0]["passed"]]
    return f"; the newest test run {result}: {runs[0]['command']}"


def _shortfall(facts: Json) -> str | None:
    if not facts.get("report", {}).get("of_this_round"):
        return None
    short = [each for each in facts["criteria"] if falls_short([each.get("outcome")])]
    named = ", ".join(f"{each['criterion']!r} {each['outcome']}" for each in short)
    return f"report {facts['report']['attempt']} found {named}" if short else None


def _unjudged(ledger: Ledger, facts: Json) -> str:
    if ledger.layout.reports is None:
        return "it waits for a verdict, and no reports were read"
    if not facts["criteria"]:
        return "its objective has no criteria to judge, so it must be replanned or cancelled"
    if not facts.get("report", {}).get("of_this_round"):
        return "this round has no report: the judge is still at work, unwired or out of attempts"
    if shortfall := _shortfall(facts):
        return f"{shortfall}, so it waits for a replan or a decision"
    return (
        f"report {facts['report']['attempt']} is stored, but the hop to COMPLETED was not written"
    )
