"""Tells a trace as lines that a person can follow: each command, and what came of it."""

import json
from collections.abc import Iterator, Sequence

from ...spec.commands import DEFAULT_SETTINGS, POSITIONS, Command, Json
from ...spec.lifecycle import Collaborator
from ...spec.replies import Initiative, Plan, Reply, State
from .profiles import story as profile_story


def tell(trace: Sequence[Command], replies: Sequence[Reply] = ()) -> list[str]:
    said = [f"{number}. {_said(command)}" for number, command in enumerate(trace, start=1)]
    if not replies:
        return said
    lines = []
    state: State = {}
    for line, command, reply in zip(said, trace, replies, strict=True):
        results = list(profile_story.news(command, reply)) if reply.accepted else ["refused"]
        for name, after in reply.state.items():
            if command["op"] != "reset" and (news := ", ".join(_news(state.get(name), after))):
                where = "" if name == command.get("initiative") else f"in {_name(name)}: "
                results.append(where + news)
        lines.append(line + (f" -> {'; '.join(results)}" if results else ""))
        state = reply.state
    return lines


def _said(command: Command) -> str:
    op = command["op"]
    words = [op]
    if "initiative" in command:
        plan = f"/{command['plan']}" if "plan" in command else ""
        words.append(_name(command["initiative"]) + plan)
    if op in POSITIONS:
        words.append(f"#{command[POSITIONS[op][0]]}")
    words += [
        _name(command[key])
        for key in ("collaborator", "item", "option", "status")
        if key in command
    ]
    if "approve" in command:
        words.append("approve" if command["approve"] else "reject")
    if "items" in command:
        items = command["items"]
        words.append("error" if items is None else f"items=[{', '.join(map(_item, items))}]")
    if "criteria" in command:
        words.append(f"criteria={_quoted(command['criteria'])}")
    if "verdicts" in command:
        words.append(f"[{', '.join(map(_entry, command['verdicts']))}]")
    for name, value in command.get("settings", {}).items():
        if op == "set" or value != DEFAULT_SETTINGS[name]:
            words.append(f"{name}={_quoted(value)}")
    if op == "reset" and len(command["wired"]) < len(Collaborator):
        words.append(f"wired=[{', '.join(command['wired'])}]")
    words += [f"{key}={command[key]}" for key in ("reason", "dispatch", "fault") if key in command]
    return " ".join([*words, *profile_story.said(command)])


def _item(item: Json) -> str:
    listed = "artifacts" if item["kind"] == "work" else "options"
    plain = item[listed] and all(each.strip() for each in item[listed])
    name = _name(item["id"])
    return name if plain else f"{name}({listed}={_quoted(item[listed])})"


def _entry(entry: Json) -> str:
    outcome = entry["outcome"] if entry["outcome"].isalpha() else _quoted(entry["outcome"])
    evidence = (
        "" if entry["evidence"] == "seen" else f" with evidence {_quoted(entry['evidence']):.60}"
    )
    return f"{_quoted(entry['criterion'])}: {outcome}{evidence}"


def _name(text: str) -> str:
    return text if text.isidentifier() else _quoted(text)


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _news(before: Initiative | None, after: Initiative) -> Iterator[str]:
    for index, plan in enumerate(after.plans):
        if before is None or index >= len(before.plans):
            yield f"plan {index} {plan.status}"
        else:
            yield from _plan_news(index, before.plans[index], plan)
    # The project mostly follows its plan, so only its endings are news.
    if before and before.project != after.project in ("COMPLETED", "FAILED", "CANCELLED"):
        yield f"project {after.project}"


def _plan_news(index: int, before: Plan, after: Plan) -> Iterator[str]:
    for report in after.reports[len(before.reports) :]:
        yield f"report {report.attempt} stored"
    if before.status != after.status:
        reason = f" ({after.failure_reason})" if after.failure_reason else ""
        yield f"plan {index} {after.status}{reason}"
    for position in range(len(before.assemblies), len(after.assemblies)):
        yield f"assembly #{position} made"
    for position in range(len(before.judgements), len(after.judgements)):
        yield f"judgement #{position} opened"
    for position in range(len(before.requests), len(after.requests)):
        request = after.requests[position]
        kind = "granted request" if request.granted else "request"
        yield f"{kind} #{position} opened ({request.reason})"
    for position in range(len(before.decisions), len(after.decisions)):
        yield f"decision #{position} opened ({after.decisions[position].reason})"
