"""An explanation as lines for people."""

from collections.abc import Iterator

from .reading.surroundings import Json


def as_lines(facts: Json) -> list[str]:
    verdict = "was delivered" if facts["delivered"] else "was not delivered"
    if facts["stage"] == "COMPLETED" and not facts["delivered"]:
        verdict = "cannot be shown to be delivered"
    sections = {
        "Criteria": _criteria(facts),
        "Completion": _completion(facts),
        "Project": _project(facts),
        "Test runs, newest first": _test_runs(facts),
        "Timeline": facts["timeline"],
    }
    lines = [f"Plan {facts['plan']} ({facts['status'] or 'gone'}) {verdict}: {facts['reason']}."]
    for heading, section in sections.items():
        if body := list(section):
            lines += ["", heading, *(f"  {line}" for line in body)]
    return lines


def _when(row: Json) -> str:
    return str(row["time"]) if row["seq"] is None else f"{row['time']} #{row['seq']}"


def _criteria(facts: Json) -> Iterator[str]:
    if report := facts.get("report"):
        stale = "" if report["of_this_round"] else ", which is not of this round"
        yield f"as judged in report {report['attempt']}{stale}"
    for entry in facts["criteria"]:
        yield f"{entry.get('outcome') or 'unjudged':9}{entry['criterion']}"
        if "evidence" in entry:
            yield f"{'':9}evidence: {entry['evidence'].strip() or '(none)'}"


def _completion(facts: Json) -> Iterator[str]:
    if not (hop := facts.get("completion")):
        return
    yield f"hop      from {hop['from'] or '(new)'} at {_when(hop)}"
    whose = "the evaluate stage" if hop["actor_allowed"] else "which is not the evaluate stage"
    yield f"actor    {hop['actor'] or '(nobody)'}, {whose}"
    if report := facts.get("report"):
        order = "before the hop" if hop["report_first"] else "after the hop"
        if hop["order_assumed"]:
            order = f"taken as {order}, though the times cannot tell"
        yield f"report   stored at {_when(report)}, {order}"
    else:
        yield "report   none"


def _project(facts: Json) -> Iterator[str]:
    if not (project := facts.get("project")):
        yield "not known, as the plan has no project_id"
        return
    follows = {
        True: ", which mirrors the plan",
        False: ", which does not mirror the plan",
        None: "",
    }
    status = f"is {project['status']}" if project["status"] else "has no rows"
    yield f"{project['id']} {status}{follows[facts['project_mirrored']]}"
    for plan in project["plans"] if len(project["plans"]) > 1 else ():
        generation = "" if plan["generation"] is None else f", generation {plan['generation']}"
        yield f"plan {plan['id']}: {plan['status']}{generation}"


def _test_runs(facts: Json) -> Iterator[str]:
    if facts.get("test_runs") == []:
        yield "none recorded"
    for run in facts.get("test_runs") or ():
        result = {True: "passed", False: "failed", None: "?"}[run["passed"]]
        yield f"{run['time']}  {result}  {run['task']}: {run['command']}"
