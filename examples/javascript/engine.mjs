// A plan engine that speaks protocol 1 on standard input and output: `node engine.mjs`.
// Where the contract leaves a choice it does the least: what may stay open stays open.

import { Initiative } from "./initiative.mjs";
import { validItems, wellFormed } from "./rules.mjs";

const HELLO = {
  protocol: 1,
  name: "example-javascript",
  capabilities: [
    "lifecycle", "decision-items", "regression", "revival", "auto-replan",
    "escalation", "degraded", "settings", "storage-faults", "restart",
  ],
};

const initiatives = new Map();
let settings = { auto_replan: true, max_generations: 2, max_attempts: 3 };
let wired = new Set();

/** Closes a judgement, request or decision, and says whether it was open. */
function close(record) {
  const wasOpen = record.open;
  record.open = false;
  return wasOpen;
}

// Each takes the command, and the initiative and plan that it names. It returns `accepted`.
const COMMANDS = {
  reset(command) {
    initiatives.clear();
    settings = command.settings;
    wired = new Set(command.wired);
    return true;
  },

  set(command) {
    settings = { ...settings, ...command.settings };
    return true;
  },

  wire({ collaborator }) {
    wired.add(collaborator);
    return true;
  },

  recompute: () => true,

  // All that this engine knows counts as storage, open judgements and requests included.
  restart: () => true,

  submit({ initiative: name, criteria, items }) {
    if (!validItems(items)) return false;
    initiatives.set(name, new Initiative(criteria, items));
    return true;
  },

  cancel(_, initiative) {
    if (["COMPLETED", "CANCELLED"].includes(initiative.project)) return false;
    initiative.cancel();
    return true;
  },

  review({ approve, dispatch }, initiative, plan) {
    if (plan.status !== "PENDING_REVIEW") return false;
    if (!approve) initiative.move(plan, "REJECTED", "reviewer");
    else if (dispatch) initiative.fail(plan, `dispatch ${dispatch}`, "dispatcher");
    else initiative.move(plan, "EXECUTING", "reviewer");
    return true;
  },

  task({ item, status, reason = null }, _, plan) {
    if (!plan.running) return false;
    Object.assign(plan.items.get(item), { status, reason });
    return true;
  },

  choose({ item, option }, _, plan) {
    if (!plan.running) return false;
    plan.items.get(item).chosen = option;
    return true;
  },

  assembly({ assembly, status }, _, plan) {
    if (["SUPERSEDED", "FAILED"].includes(plan.status)) return false;
    plan.assemblies[assembly].status = status;
    return true;
  },

  verdict({ judgement: position, verdicts, fault }, initiative, plan) {
    const judgement = plan.judgements[position];
    if (!wellFormed(verdicts, initiative.criteria) || !close(judgement)) return false;
    if (fault === "report_write") return true;
    initiative.storeReport(plan, position, verdicts);
    // After a lost status write the round stays undecided, so it is judged again.
    if (plan.round?.judgements.includes(judgement) && fault !== "completion_write") {
      plan.round.passed = verdicts.every(({ outcome }) => outcome === "met");
    }
    return true;
  },

  judge_error: ({ judgement }, _, plan) => close(plan.judgements[judgement]),

  planner({ request: position, items }, initiative, plan) {
    const request = plan.requests[position];
    if (!close(request)) return false;
    if (!validItems(items)) {
      plan.plannerErrors += 1;
    } else if (plan.holds(request)) {
      initiative.supersede(plan, items, request.granted ? 0 : plan.generation + 1, "planner");
    }
    return true;
  },

  answer({ decision: position, approve }, initiative, plan) {
    const decision = plan.decisions[position];
    if (!close(decision)) return false;
    if (!plan.holds(decision)) return true;
    // Approved with no planner, the stall is still there, and settling asks again.
    if (!approve) initiative.fail(plan, decision.reason, "operator");
    else if (wired.has("replan")) plan.openRequest({ granted: true });
    return true;
  },

  replan({ items }, initiative, plan) {
    if (!plan.live || !validItems(items)) return false;
    initiative.supersede(plan, items, 0, "operator");
    return true;
  },

  force({ status }, initiative, plan) {
    if (status !== "FAILED" || !plan.live) return false;
    initiative.fail(plan, "failed by an operator", "operator");
    return true;
  },
};

function reply(command) {
  if (command.op === "hello") return HELLO;
  if (!Object.hasOwn(COMMANDS, command.op)) throw new Error(`unknown op: ${command.op}`);
  const named = initiatives.get(command.initiative);
  const accepted = COMMANDS[command.op](command, named, named?.plans[command.plan]);
  for (const initiative of initiatives.values()) initiative.settle(settings, wired);
  return { accepted, state: Object.fromEntries(initiatives) };
}

function serve(line) {
  if (!line.trim()) return;
  try {
    console.log(JSON.stringify(reply(JSON.parse(line))));
  } catch (error) {
    console.log(JSON.stringify({ error: String(error) }));
  }
}

// Only "\n" ends a command: JSON text may hold other line separators, such as U+2028.
let unfinished = "";
for await (const chunk of process.stdin.setEncoding("utf8")) {
  const lines = chunk.split("\n");
  lines[0] = unfinished + lines[0];
  unfinished = lines.pop();
  lines.forEach(serve);
}
serve(unfinished);
