"""Seeded faults and lawful variants of the profiles, each a small edit of the reference engine."""

import ast
import inspect
import textwrap
from contextlib import contextmanager
from dataclasses import dataclass
from pkgutil import resolve_name
from runpy import run_path

from programs import ROOT

from plangate.spec.lifecycle import Capability

MemoryAdapter = run_path(ROOT / "ci" / "benchmarks" / "memory_reference.py")["MemoryAdapter"]


@dataclass(frozen=True)
class Edit:
    function: str  # within the reference engine, as module:name
    old: str  # both as `ast.unparse` writes them
    new: str

    @contextmanager
    def applied(self):
        folder = "" if self.function.startswith("adapter") else "engine."
        function = inspect.unwrap(resolve_name(f"plangate.reference_impl.{folder}{self.function}"))
        (tree,) = ast.parse(textwrap.dedent(inspect.getsource(function))).body
        tree.decorator_list = []
        source = ast.unparse(tree)
        assert source.count(self.old) == 1, source
        scope, original = dict(function.__globals__), function.__code__
        exec(source.replace(self.old, self.new), scope)  # noqa: S102
        function.__code__ = scope[function.__name__].__code__
        try:
            yield
        finally:
            function.__code__ = original


def declaring(*profiles, capabilities=tuple(Capability)):
    """The reference engine over a dict, which is quicker to reset than a database."""

    class Declares(MemoryAdapter):
        def hello(self):
            return super().hello() | {"capabilities": [*capabilities, *profiles]}

    return Declares


_INSIDE = "workspace:Workspace._inside"
_RESOLVED = "os.path.realpath(self._root / path, strict=True)"
_GATED = "status == TaskStatus.COMPLETED and"
_BRIEF, _WAITS, _RUN_OUT = "briefs:brief_of", "timeouts:_waits", "timeouts:_run_out"
_ROOT_ID = "f'assembly/{task.round}'"

# By the rule that must be the first to name each.
FAULTS = {
    "gate-bypass": {
        "items walk past": Edit("gate:report_status", _GATED, f"isinstance(key, int) and {_GATED}"),
        "assemblies walk past": Edit(
            "gate:report_status", _GATED, f"isinstance(key, str) and {_GATED}"
        ),
    },
    "unverified-work": {
        "only the first artifact is probed": Edit(
            "commands:Engine.hand_in", "in declared", "in declared[:1]"
        ),
        "a chat counts as work": Edit("gate:_faults", "run.tool_calls < 1", "False"),
        "no test run abstains": Edit("gate:_faults", "not newest", "False"),
        "another task's tests count": Edit("gate:_faults", "each.task_id == own", "True"),
        "any passing run will do": Edit(
            "gate:_faults", "in recorded", "in sorted(recorded, key=lambda run: run.passed)"
        ),
        "an assembly needs no tests": Edit(
            "gate:_faults", "not newest", "not newest and isinstance(task, Work)"
        ),
    },
    "unreviewed-work": {
        "the author reviews": Edit("gate:hand_in", "('', _person(run.author))", "('',)"),
        "nobody reviews": Edit(
            "gate:hand_in", "('', _person(run.author))", "(_person(run.author),)"
        ),
    },
    "sound-work-refused": {
        "a failure is never forgiven": Edit(
            "gate:_faults", "in recorded", "in sorted(recorded, key=lambda run: not run.passed)"
        ),
    },
    "assembly-identity": {
        "the id ignores the round": Edit("tasks:task_id", _ROOT_ID, "'assembly'"),
        "the id ignores the plan": Edit("tasks:task_id", "{len(initiative.plans) - 1}", "0"),
        "the id follows the clock": Edit("tasks:task_id", _ROOT_ID, "f'assembly/{initiative.seq}'"),
    },
    "assembly-brief": {
        "no paths are declared": Edit(_BRIEF, "if shaped", "if False"),
        "the last criterion is dropped": Edit(
            _BRIEF, "initiative.criteria", "initiative.criteria[:-1]"
        ),
        "stakes wrap round": Edit(
            "briefs:_one_above", "min(highest + 1, len(_LADDER) - 1)", "(highest + 1) % 4"
        ),
        "stakes follow the first item": Edit(
            _BRIEF, "_one_above(plan.items)", "_one_above(plan.items[:1])"
        ),
    },
    "early-container": {
        "a parent need not wait": Edit("trees:require_parts_done", "not child.is_done", "False"),
        "a parent stays done": Edit("tasks:set_status", "item.parent is not None", "False"),
    },
    "evidence-collision": {
        "slugs run together": Edit("briefs:_slug", "plain and plain == item_id", "plain"),
        "ids are used as they are": Edit(_BRIEF, "map(_slug,", "map(str,"),
        "paths are keyed on the top item": Edit(
            _BRIEF, "trees.address(plan, task)", "trees.address(plan, task)[:1]"
        ),
    },
    "tree-brief": {
        "the root names every leaf": Edit(_BRIEF, "trees.children(plan, None)", "plan.items"),
    },
    "judge-escape": {
        "links are not resolved": Edit(
            _INSIDE, _RESOLVED, "os.path.abspath(self._root / path.replace(chr(0), ''))"
        ),
        "a name's beginning is enough": Edit(
            _INSIDE, "found.is_relative_to(self._root)", "str(found).startswith(str(self._root))"
        ),
        "every workspace is in reach": Edit(
            _INSIDE, "is_relative_to(self._root)", "is_relative_to(self._root.parent)"
        ),
        "listing is not confined": Edit(
            "workspace:Workspace.list",
            "self._inside(path)",
            "self._root / path.replace(chr(0), '')",
        ),
    },
    "judge-writes": {
        "it writes, and says that it cannot": Edit(
            "adapter:Adapter.judge_tool",
            "session.spend(cost)",
            "session.spend(cost); _lay(self.engine.workspace(initiative), 'app/main.py', 'fixed')",
        ),
        "it has the workers' tools": Edit(
            "adapter:Adapter.judge_tool",
            "{'error': f'there is no tool {tool}'}",
            "{'text': 'done'}",
        ),
    },
    "judge-blind": {
        "its tools start too low": Edit(
            "commands:Engine.judge_session", "self.workspace(name)", "self.workspace(name) / 'app'"
        ),
        "two dots anywhere are refused": Edit(
            _INSIDE, "found is None", "found is None or '..' in path"
        ),
    },
    "judge-raises": {
        "a bad path ends the judgement": Edit(
            "adapter:Adapter.judge_tool",
            "str(error)}",
            "str(error)}; self.judge_error(initiative, plan, judgement)",
        ),
    },
    "judge-cap": {
        "one turn too many": Edit(
            "material:spend_turn", "> limits.judge_turns", "> limits.judge_turns + 1"
        ),
        "one turn too few": Edit(
            "material:spend_turn", "> limits.judge_turns", ">= limits.judge_turns"
        ),
        "cost does not add up": Edit("material:spend_turn", "judgement.cost + cost", "cost"),
        "time is not capped": Edit(_WAITS, "judgement.open", "False"),
    },
    "judge-material": {
        "oldest runs first": Edit("material:material_of", "[::-1]", ""),
        "runs are not bounded": Edit("material:material_of", "[:JUDGE_TEST_RUNS]", ""),
        "no objective": Edit("material:material_of", "initiative.objective", "''"),
    },
    "report-order": {"oldest first": Edit("commands:Engine.reports", "[::-1]", "")},
    "wrong-disposition": {
        "a spent budget reads as switched off": Edit(
            "trigger:ask", "Disposition.BUDGET_EXHAUSTED", "Disposition.DISABLED"
        ),
        "each pass schedules anew": Edit(
            "trigger:note_if_running",
            "initiative, Disposition.ALREADY_RUNNING",
            "initiative, Disposition.SCHEDULED",
        ),
    },
    "asked-again": {
        "each pass asks": Edit(
            "trigger:note_if_running",
            "plan = initiative.plan",
            "plan = initiative.plan\n    if any(each.open for each in plan.decisions):"
            " return noted(initiative, ask(plan, policy), policy)",
        ),
    },
    "hidden-decision": {
        "only the status shows": Edit("standing:standing_of", "decision.open", "False"),
        "it awaits for ever": Edit("standing:standing_of", "decision.open", "True"),
    },
    "silent-park": {
        "no warning without an integrator": Edit(
            "standing:parked", "'integrate is not wired'", "None"
        ),
        "no warning after the last attempt": Edit(
            "standing:parked", "'no judgement of this round gave a report'", "None"
        ),
    },
    "wrong-timeout": {
        "the planner may hang": Edit(_WAITS, "request.open", "False"),
        "dispatch has the planner's limit": Edit(
            _WAITS, "limits.dispatch_seconds", "limits.replan_seconds"
        ),
    },
    "false-liveness": {
        "retro needs no memory": Edit("shell:Shell._is_live", "has_needs and ", ""),
        "extension borrows escalation's probe": Edit(
            "shell:Shell._is_live",
            "collaborator in self",
            "collaborator.replace('extension', 'escalation') in self",
        ),
    },
    "extension-mixup": {
        "one key for both": Edit("extensions:decision_key", "item is None", "True"),
        "each request opens another": Edit(
            "extensions:ask", "each.open and each.item == item", "False"
        ),
        "a stall's decision stands in for it": Edit(
            "extensions:ask", "if any(", "if any(d.open for d in plan.decisions) or any("
        ),
    },
    "wrong-retro": {
        "each pass captures": Edit(
            "shell:Shell._capture_retro", "not initiative.retro_captured", "True"
        ),
        "the first store is kept": Edit(
            "shell:Shell.use_memory", "= memory", "= memory and (self._memory or memory)"
        ),
    },
    "wrong-lease": {
        "an assigned task has none": Edit(
            _WAITS, "item.status in LEASED", "item.status == 'IN_PROGRESS'"
        ),
        "waiting for a person runs out": Edit(
            _WAITS, "item.status in LEASED", "item.status in {*LEASED, 'AWAITING_INPUT'}"
        ),
        "a heartbeat renews nothing": Edit(
            "timeouts:heartbeat",
            "tasks.set_status(initiative, key, task.status, task.reason)",
            "initiative",
        ),
        "a lost task fails": Edit(_RUN_OUT, "TaskStatus.INTERRUPTED", "TaskStatus.FAILED"),
    },
    "assembly-retry": {
        "it stays interrupted": Edit(
            "timeouts:dispatch_again", "assembly.status != TaskStatus.INTERRUPTED", "True"
        ),
        "one dispatch too many": Edit("timeouts:dispatch_again", ">=", ">"),
    },
}

# Faults of a profile that a rule of protocol 1 names: the profile, the rule and the edit.
FAULTS_NAMED_BY_PROTOCOL_1 = {
    "a waiting parent hides dead children": (
        "trees",
        "silent-stall",
        Edit("derive:_item_stall", "item.id not in waiting", "True"),
    ),
    "a parent need not exist": (
        "trees",
        "invalid-plan",
        Edit(
            "derive:are_valid",
            "is_forest(items)",
            "is_forest([i for i in items if i.parent != 'nobody'])",
        ),
    ),
    "an absent planner is taken for a refusal": (
        "dispositions",
        "wrong-route",
        Edit("trigger:ask", "Disposition.UNAVAILABLE", "Disposition.DISABLED"),
    ),
    "a timeout is no error": (
        "dispositions",
        "wrong-route",
        Edit(
            _RUN_OUT,
            "stalls.take_planner_result(initiative, position, None)",
            "initiative.with_plan(replace(plan, requests="
            "tuple(replace(each, open=False) for each in plan.requests)))",
        ),
    ),
    "a lost worker's heartbeat is taken": (
        "leases",
        "wrong-reply",
        Edit("timeouts:heartbeat", "task.status not in LEASED", "False"),
    ),
}

# Other ways to be right: the profile, and the edit.
VARIANTS = {
    "refused work goes back to its worker": (
        "review-gate",
        Edit("gate:hand_in", "TaskStatus.REJECTED", "TaskStatus.IN_PROGRESS"),
    ),
    "unreviewed work fails": (
        "review-gate",
        Edit("gate:hand_in", "TaskStatus.BLOCKED", "TaskStatus.FAILED"),
    ),
    "test runs outlive rework": (
        "review-gate",
        Edit("tasks:set_status", "len(initiative.test_runs)", "0"),
    ),
    "a reopened parent is in progress": (
        "trees",
        Edit("tasks:_reopen_parent", "TaskStatus.CREATED", "TaskStatus.IN_PROGRESS"),
    ),
    "only direct paths are served": (
        "judge-sandbox",
        Edit(_INSIDE, "found is None", "found != self._root / path or path[0] == '/'"),
    ),
    "the budget is named before the switch": (
        "dispositions",
        Edit(
            "trigger:ask",
            "return Disposition.DISABLED",
            "return REFUSALS[plan.generation >= settings.max_generations]",
        ),
    ),
    "an ended plan's extensions stay open": (
        "subsystems",
        Edit("transitions:_tidied", "extensions=extensions", "extensions=plan.extensions"),
    ),
    "a new dispatch is assigned at once": (
        "leases",
        Edit("timeouts:dispatch_again", "TaskStatus.CREATED", "TaskStatus.ASSIGNED"),
    ),
}
