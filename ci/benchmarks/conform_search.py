"""Visits every state of the reference engine at small scope, judging every command in each.

Exits 1 if a rule fires, a live state has no exit, or a rule had no witness.
"""

import argparse
import sys
import time
from collections import deque
from dataclasses import replace
from multiprocessing import Pool

import msgspec
from memory_reference import MemoryAdapter

from plangate.conformance.lifecycle.oracle import LifecycleOracle
from plangate.conformance.lifecycle.preconditions import why_invalid
from plangate.conformance.lifecycle.story import tell
from plangate.core.rules import rules_of_contract
from plangate.spec.lifecycle import LIVE, Capability, Collaborator
from plangate.spec.replies import Reply

SETTINGS = {"auto_replan": True, "max_generations": 1, "max_attempts": 2}
W1, W2 = ({"id": name, "kind": "work", "artifacts": ["out.md"]} for name in ("w1", "w2"))
D1 = {"id": "d1", "kind": "decision", "options": ["eur", "usd"]}
# The longest search first, so that the others fit beside it.
SHAPES = {
    "two work items": ([W1, W2], ["c"]),
    "a work item and a decision": ([W1, D1], ["c"]),
    "one work item": ([W1], ["c"]),
    "one decision": ([D1], ["c"]),
    "one work item, no criteria": ([W1], []),
}
# One status for each class: live, stuck, failed and done.
STATUSES = ("IN_PROGRESS", "SUSPENDED", "FAILED", "COMPLETED")


def commands(initiative, items):
    yield from ({"op": "wire", "collaborator": each.value} for each in Collaborator)
    yield from ({"op": "set", "settings": SETTINGS | {"auto_replan": on}} for on in (True, False))
    yield from ({"op": "recompute"}, {"op": "restart"}, {"op": "cancel", "initiative": "a"})
    last = len(initiative.plans) - 1
    for fields in events(initiative.plan, items):
        yield {"initiative": "a", "plan": last} | fields
    if last:
        yield {"op": "replan", "initiative": "a", "plan": last - 1, "items": items}


def events(plan, items):
    yield from ({"op": "review", "approve": approve} for approve in (True, False))
    yield {"op": "review", "approve": True, "dispatch": "unsuccessful"}
    yield from ({"op": "force", "status": status} for status in ("FAILED", "COMPLETED"))
    yield from ({"op": "replan", "items": each} for each in (items, []))
    for item in items:
        yield {"op": "choose", "item": item["id"], "option": "eur"}
        yield from ({"op": "task", "item": item["id"], "status": status} for status in STATUSES)
    for status in STATUSES if plan.assemblies else ():
        yield {"op": "assembly", "assembly": len(plan.assemblies) - 1, "status": status}
    if plan.judgements:
        verdict = {"op": "verdict", "judgement": len(plan.judgements) - 1}
        yield verdict | {"op": "judge_error"}
        for outcome in ("unknown", "unmet", "partial", "met"):
            verdict |= {"verdicts": [{"criterion": "c", "outcome": outcome, "evidence": "seen"}]}
            yield dict(verdict)
        yield from (verdict | {"fault": fault} for fault in ("report_write", "completion_write"))
    for result in (items, None) if plan.requests else ():
        yield {"op": "planner", "request": len(plan.requests) - 1, "items": result}
    for approve in (True, False) if plan.decisions else ():
        yield {"op": "answer", "decision": len(plan.decisions) - 1, "approve": approve}


def key(initiative, policy):
    """A state, less the ledger and what is closed for good, which grow without end."""
    plan = initiative.plan
    place = (policy, initiative.status, len(initiative.plans), plan.status)
    still_open = tuple(each for each in (*plan.requests, *plan.decisions) if each.open)
    if plan.status not in LIVE:
        return (*place, still_open, any(each.open for each in plan.judgements))
    return (
        *place,
        plan.generation,
        plan.round,
        # Two work items are alike, so their order is no difference.
        tuple(sorted(repr(replace(item, id="")) for item in plan.items)),
        tuple(each for each in plan.assemblies if each.round == plan.round),
        tuple(each for each in plan.judgements if each.round == plan.round),
        tuple(each.verdicts for each in plan.reports if each.round == plan.round),
        still_open,
        min(SETTINGS["max_attempts"], sum(each.errored for each in plan.requests)),
    )


def search(shape, rounds, plans, wired):
    items, criteria = SHAPES[shape]
    adapter, oracle = MemoryAdapter(), LifecycleOracle(frozenset(Capability))

    def step(trace):
        fields = dict(trace[-1])
        accepted = getattr(adapter, fields.pop("op"))(**fields)
        reply = msgspec.json.encode({"accepted": accepted, "state": adapter.state()})
        if breaches := oracle.judge(trace[-1], msgspec.json.decode(reply, type=Reply)):
            raise AssertionError("\n".join([*tell(trace), str(breaches)]))
        return adapter.memory.saved.get("a"), adapter.engine.policy

    start = (
        {"op": "reset", "settings": SETTINGS, "wired": wired},
        {"op": "submit", "initiative": "a", "criteria": criteria, "items": items},
    )
    step(start[:1])
    first = step(start)
    seen, queue = {key(*first)}, deque([(*first, oracle.history, start)])
    sent = live = 0
    while queue:
        initiative, policy, history, trace = queue.popleft()
        has_exit = False
        for command in commands(initiative, items):
            if why_invalid(command, history):
                continue
            adapter.memory.saved, adapter.engine.policy = {"a": initiative}, policy
            oracle.history = replace(history, items=dict(history.items), facts=dict(history.facts))
            after, then = step((*trace, command))
            sent += 1
            has_exit |= after.plan.status not in LIVE
            if (after is initiative and then == policy) or after.plan.round > rounds:
                continue
            if len(after.plans) <= plans and (found := key(after, then)) not in seen:
                seen.add(found)
                queue.append((after, then, oracle.history, (*trace, command)))
        if initiative.plan.status in LIVE:
            live += 1
            if not has_exit:
                raise AssertionError("\n".join([*tell(trace), "no command ends this plan"]))
    return len(seen), live, sent, oracle.witnesses


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--plans", type=int, default=2)
    parser.add_argument("--items", type=int, choices=(1, 2), default=1)
    parser.add_argument("--wired", nargs="*", default=[], help="from the start; the rest come late")
    parser.add_argument("--jobs", type=int)
    scope = parser.parse_args()
    shapes = [name for name, (items, _) in SHAPES.items() if len(items) <= scope.items]
    began = time.monotonic()
    with Pool(scope.jobs) as pool:
        searches = [(each, scope.rounds, scope.plans, scope.wired) for each in shapes]
        results = pool.starmap(search, searches, 1)
    print("| Plan | States | Live, each with an exit | Commands judged |\n|---|---|---|---|")
    rows = [(shape, *result[:3]) for shape, result in zip(shapes, results, strict=True)]
    rows.append(("all", *(sum(row[column] for row in rows) for column in (1, 2, 3))))
    for shape, states, live, sent in rows:
        print(f"| {shape} | {states:,} | {live:,} | {sent:,} |")
    print(f"\nNo rule fired. {time.monotonic() - began:.0f} s.")
    rules = [rule.name for rule in rules_of_contract("lifecycle")]
    unseen = [rule for rule in rules if not any(each[3][rule] for each in results)]
    sys.exit(f"no witness for {', '.join(unseen)}" if unseen else 0)


if __name__ == "__main__":
    main()
