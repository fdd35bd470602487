// What the contract says about data: which items, verdicts and task statuses count as what.

const LIVE = new Set([
  "CREATED", "ASSIGNED", "IN_PROGRESS", "IN_REVIEW", "AWAITING_INPUT", "AUTH_REQUIRED",
]);
// Blocks that someone else is expected to lift.
const LIVE_BLOCKS = new Set([
  "oracle_escalated", "reviewer_unstaffed", "red_team_unstaffed", "no_capable_agent",
]);
const FAILED = new Set(["FAILED", "REJECTED", "CANCELLED"]);
const ITEM_STALLS = new Set(["all_failed", "blocked", "mixed_dead"]);
const OUTCOMES = new Set(["met", "partial", "unmet"]);

const hasText = (value) => typeof value === "string" && /\P{White_Space}/u.test(value);
const isFilled = (list) => Array.isArray(list) && list.length > 0;

/** "done", "live", "failed" or "stuck", for a task or an assembly. */
export function taskClass({ status, reason }) {
  if (status === "COMPLETED") return "done";
  if (LIVE.has(status) || (status === "BLOCKED" && LIVE_BLOCKS.has(reason))) return "live";
  return FAILED.has(status) ? "failed" : "stuck";
}

export function itemClass(item) {
  if ("chosen" in item) return item.chosen === null ? "live" : "done";
  return item.status === null ? "live" : taskClass(item);
}

/** Why these items can get no further, or null if they are done or one still can. */
export function itemStall(items) {
  const classes = new Set(items.map(itemClass));
  if (classes.has("live")) return null;
  if (classes.has("failed")) return classes.has("stuck") ? "mixed_dead" : "all_failed";
  return classes.has("stuck") ? "blocked" : null;
}

export function stillHolds(recorded, current) {
  return recorded === current || (ITEM_STALLS.has(recorded) && ITEM_STALLS.has(current));
}

function validItem(item) {
  if (item?.kind === "decision") return isFilled(item.options);
  return item?.kind === "work" && isFilled(item.artifacts) && item.artifacts.some(hasText);
}

export function validItems(items) {
  return (
    isFilled(items) &&
    items.every(validItem) &&
    new Set(items.map((item) => item.id)).size === items.length
  );
}

export function wellFormed(verdicts, criteria) {
  if (!Array.isArray(verdicts) || verdicts.length !== criteria.length) return false;
  const unnamed = new Set(criteria);
  return verdicts.every(
    (entry) =>
      unnamed.delete(entry?.criterion) && OUTCOMES.has(entry.outcome) && hasText(entry.evidence),
  );
}
