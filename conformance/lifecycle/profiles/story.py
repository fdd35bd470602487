"""Tells what profiles add to a trace."""

import json
from collections.abc import Iterator

from ....spec.commands import Command
from ....spec.profile_replies import ProfileReply
from ....spec.replies import Reply
from .definitions import OPS

_TOLD_ALREADY = ("op", "initiative", "plan", "item", "approve")
_GO_WITHOUT_SAYING = (("absolute", False), ("cost", 0), ("missing", None))


def said(command: Command) -> Iterator[str]:
    if "profiles" in command:
        yield f"profiles=[{', '.join(command['profiles'])}]"
    if "files" in command:
        files = (
            f"{f['path']} -> {f['link']}" if "link" in f else f["path"] for f in command["files"]
        )
        yield f"files=[{', '.join(files)}]"
    for item in command.get("items") or ():
        yield from (
            f"{item['id']}.{key}={item[key]}" for key in ("parent", "stakes") if key in item
        )
    for key, value in command.items() if command["op"] in OPS else ():
        if key == "tests":
            runs = (f"{run['command']}: {'passed' if run['passed'] else 'failed'}" for run in value)
            yield f"tests=[{', '.join(runs)}]"
        elif key not in _TOLD_ALREADY and (key, value) not in _GO_WITHOUT_SAYING:
            yield f"{key}={json.dumps(value, ensure_ascii=False):.120}"


def news(command: Command, reply: Reply) -> Iterator[str]:
    if isinstance(reply, ProfileReply) and (tool := reply.profiles.tool):
        found = tool.text if tool.entries is None else tool.entries
        yield "error" if found is None else f"got {json.dumps(found, ensure_ascii=False):.120}"
    if command["op"] not in ("hand_in", "age") or command["initiative"] not in reply.state:
        return
    for plan in reply.state[command["initiative"]].plans[command["plan"] :][:1]:
        if command.get("item") in plan.items:
            yield f"{command['item']} {plan.items[command['item']].status}"
        elif "assembly" in command and plan.assemblies:
            yield f"assembly {plan.assemblies[-1].status}"
