// One initiative: its plans, its project, its ledger, and the hops that they make on their own.

import { itemClass, itemStall, stillHolds, taskClass } from "./rules.mjs";

const RUNNING = new Set(["EXECUTING", "INTEGRATING", "EVALUATING"]);
const PROJECT_FOLLOWS = {
  EXECUTING: "ACTIVE",
  INTEGRATING: "INTEGRATING",
  EVALUATING: "EVALUATING",
  COMPLETED: "COMPLETED",
  FAILED: "FAILED",
};

const isOpen = (record) => record.open;
const emptyItem = ({ kind }) =>
  kind === "decision" ? { chosen: null } : { status: null, reason: null };

class Plan {
  status = null;
  failureReason = null;
  // The current pass through INTEGRATING and EVALUATING, or null outside one.
  round = null;
  assemblies = [];
  judgements = [];
  reports = [];
  requests = [];
  decisions = [];
  notifications = 0;
  plannerErrors = 0;

  constructor(position, generation, items) {
    this.position = position;
    this.generation = generation;
    this.items = new Map(items.map((item) => [item.id, emptyItem(item)]));
  }

  get running() {
    return RUNNING.has(this.status);
  }

  get live() {
    return this.running || this.status === "PENDING_REVIEW";
  }

  get stall() {
    if (this.status === "EXECUTING") return itemStall([...this.items.values()]);
    if (this.round?.assembly && taskClass(this.round.assembly) === "failed") {
      return "integration_failed";
    }
    return this.round?.passed === false ? "evaluation_unmet" : null;
  }

  holds({ reason }) {
    return stillHolds(reason, this.stall);
  }

  openRequest({ granted }) {
    this.requests.push({ open: true, reason: this.stall, granted });
  }

  toJSON() {
    return {
      status: this.status,
      generation: this.generation,
      failure_reason: this.failureReason,
      items: Object.fromEntries(this.items),
      assemblies: this.assemblies,
      judgements: this.judgements.map(({ open }) => ({ open })),
      reports: this.reports,
      requests: this.requests,
      decisions: this.decisions,
      notifications: this.notifications,
    };
  }
}

export class Initiative {
  project = null;
  plans = [];
  ledger = [];
  #seq = 0;

  constructor(criteria, items) {
    this.criteria = criteria;
    this.#moveProject("PLANNING", "operator");
    this.#addPlan(items, 0, "operator");
  }

  move(plan, to, actor) {
    this.#record("plan", plan.position, plan.status, to, actor);
    plan.status = to;
    if (to === "INTEGRATING") plan.round = { assembly: null, judgements: [], passed: null };
    else if (to !== "EVALUATING") plan.round = null;

    if (to === "SUPERSEDED" || to === "FAILED") this.#cancelLiveWork(plan);
    if (to in PROJECT_FOLLOWS && this.project !== "CANCELLED") {
      this.#moveProject(PROJECT_FOLLOWS[to], "rollup");
    }
  }

  fail(plan, reason, actor) {
    plan.failureReason = reason;
    this.move(plan, "FAILED", actor);
  }

  supersede(plan, items, generation, actor) {
    this.move(plan, "SUPERSEDED", actor);
    this.#addPlan(items, generation, actor);
  }

  cancel() {
    this.#moveProject("CANCELLED", "operator");
    const plan = this.plans.at(-1);
    if (plan.live) this.fail(plan, "project cancelled", "operator");
  }

  storeReport(plan, judgement, verdicts) {
    plan.reports.push({
      seq: ++this.#seq,
      attempt: plan.reports.length + 1,
      judgement,
      verdicts: verdicts.map(({ criterion, outcome, evidence }) => ({
        criterion, outcome, evidence,
      })),
    });
  }

  /** Does all that needs no further input. A second call changes nothing. */
  settle(settings, wired) {
    const plan = this.plans.at(-1);
    if (!plan.running) return;

    const done = [...plan.items.values()].every((item) => itemClass(item) === "done");
    if (done && plan.status === "EXECUTING") this.move(plan, "INTEGRATING", "rollup");
    if (!done && plan.status !== "EXECUTING") this.move(plan, "EXECUTING", "rollup");
    if (plan.status === "INTEGRATING") this.#integrate(plan, wired);
    if (plan.status === "EVALUATING") this.#evaluate(plan, settings, wired);
    if (plan.stall) this.#route(plan, settings, wired);
  }

  #integrate(plan, wired) {
    const { round } = plan;
    if (!round.assembly && wired.has("integrate")) {
      round.assembly = { status: "CREATED" };
      plan.assemblies.push(round.assembly);
    }
    if (round.assembly?.status === "COMPLETED") this.move(plan, "EVALUATING", "integrate");
  }

  #evaluate(plan, settings, wired) {
    const { passed, judgements } = plan.round;
    if (passed) this.move(plan, "COMPLETED", "evaluate");
    if (passed !== null || !wired.has("evaluate") || this.criteria.length === 0) return;
    if (judgements.some(isOpen) || judgements.length >= settings.max_attempts) return;
    const judgement = { open: true };
    judgements.push(judgement);
    plan.judgements.push(judgement);
  }

  #route(plan, settings, wired) {
    if (plan.requests.some(isOpen) || plan.decisions.some(isOpen)) return;
    if (
      wired.has("replan") &&
      settings.auto_replan &&
      plan.generation < settings.max_generations &&
      plan.plannerErrors < settings.max_attempts
    ) {
      plan.openRequest({ granted: false });
    } else if (wired.has("escalation")) {
      plan.decisions.push({ open: true, reason: plan.stall });
      plan.notifications += 1;
    } else {
      this.fail(plan, plan.stall, "rollup");
    }
  }

  #cancelLiveWork(plan) {
    for (const item of plan.items.values()) {
      if (item.status && taskClass(item) === "live") {
        Object.assign(item, { status: "CANCELLED", reason: null });
      }
    }
    for (const assembly of plan.assemblies) {
      if (taskClass(assembly) === "live") assembly.status = "CANCELLED";
    }
  }

  #addPlan(items, generation, actor) {
    const plan = new Plan(this.plans.length, generation, items);
    this.plans.push(plan);
    this.move(plan, "PENDING_REVIEW", actor);
  }

  #moveProject(to, actor) {
    if (to === this.project) return;
    this.#record("project", null, this.project, to, actor);
    this.project = to;
  }

  #record(entity, plan, from, to, actor) {
    this.ledger.push({ seq: ++this.#seq, entity, plan, from, to, actor });
  }

  toJSON() {
    return {
      project: this.project,
      objective_done: this.plans.at(-1).status === "COMPLETED",
      plans: this.plans,
      ledger: this.ledger,
    };
  }
}
