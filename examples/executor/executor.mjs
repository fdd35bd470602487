// A whole serial executor that passes: plangate conform --command "node executor.mjs"

import { createInterface } from "node:readline";

const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
const write = (line) => console.log(JSON.stringify(line));
async function read() {
  const { value, done } = await lines.next();
  return done ? process.exit(0) : JSON.parse(value);
}

class Crash extends Error {}
class NoAnswer extends Error {}
let journal = new Set(); // the steps that are done

async function run({ plan, deadline, now }) {
  let cancelled = false;
  async function call(line) {
    write(line);
    const answer = await read();
    if (answer.crash) throw new Crash();
    ({ now, cancelled } = answer);
    if (answer.error) throw new NoAnswer();
    return answer;
  }
  async function allHold(probes) {
    for (const probe of probes) if (!(await call({ call: "probe", probe })).holds) return false;
    return true;
  }
  async function follow(first, step) {
    let { status } = await call({ call: first, step });
    for (const end = now + deadline; status === "RUNNING"; ) {
      await call({ call: "sleep", seconds: 2 });
      ({ status } = await call({ call: cancelled || now > end ? "cancel" : "poll", step }));
    }
    return status;
  }
  async function prove({ n, success, recovery }) {
    const hadJob = (await follow("poll", n)) !== "NONE";
    if (hadJob && recovery.length && (await allHold(recovery))) return allHold(success);
    return !cancelled && (await follow("start", n)) === "SUCCEEDED" && allHold(success);
  }

  try {
    for (const step of plan.steps.filter(({ n }) => !journal.has(n))) {
      if (!(await prove(step))) break;
      journal.add(step.n);
    }
  } catch (error) {
    if (error instanceof Crash) return { outcome: "crashed" };
    if (!(error instanceof NoAnswer)) throw error;
  }
  const uncancelled = journal.size === plan.steps.length ? "succeeded" : "failed";
  return { outcome: cancelled ? "cancelled" : uncancelled, done: [...journal] };
}

for (;;) {
  const command = await read();
  if (command.op === "hello") {
    write({ protocol: 1, name: "serial", capabilities: ["executor", "resume", "cancel"] });
  } else if (command.op === "reset") {
    journal = new Set();
    write({});
  } else write(await run(command));
}
