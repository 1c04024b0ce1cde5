import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readFileSync, statSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { createTestAgent } from "pier-agent/testing";

const bash = (command) => ({ toolCalls: [{ name: "bash", arguments: { command } }] });
const logPath = (agent) => join(agent.agentDir, "pier", "observe", "audit.jsonl");
const readLog = (agent) =>
  readFileSync(logPath(agent), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

async function start(t, options) {
  const agent = await createTestAgent(options);
  t.after(() => agent.close());
  return agent;
}

const gate = (pi) =>
  pi.on("tool_call", ({ input }) => {
    if (input.command === "echo old") input.command = "echo new";
    return { block: input.command === "forbidden", reason: "no" };
  });

test("logs each call before and after, with its outcome and any rewrite", async (t) => {
  const replies = [bash("echo old"), bash("exit 3"), bash("forbidden"), "done"];
  const agent = await start(t, { replies, extensions: [gate] });
  await agent.prompt("go");
  const log = readLog(agent);
  assert.deepEqual(
    log.map((line) => line.arguments?.command ?? line.status),
    ["echo old", "ok", "exit 3", "error", "forbidden", "blocked"],
  );
  assert.deepEqual([log[1].ranWith, log[1].output.trim(), log[3].ranWith], [{ command: "echo new" }, "new", undefined]);
  assert.equal(statSync(logPath(agent)).mode & 0o777, 0o600);
});

test("hides secrets in the log and the trace, even across a cut", async (t) => {
  process.env.OBSERVED_DSN = "hunter2-dsn";
  const command = `echo scripted-key $OBSERVED_DSN; printf %1970s x; echo hunter2-dsn; printf %20000s x # --token t0ps3cret`;
  const files = { ".pi/config/observe.yaml": "secretVariables: [OBSERVED_DSN]" };
  const agent = await start(t, { files, replies: [bash(command), "done"] });
  await agent.prompt("go");
  await agent.runCommand("trace", "run.html");
  for (const path of [logPath(agent), join(agent.cwd, "run.html")]) {
    assert.match(readFileSync(path, "utf8"), /\[redacted\] \[redacted\]/);
    assert.doesNotMatch(readFileSync(path, "utf8"), /scripted-key|hunt|t0ps3cret/);
  }
});

test("no tool runs while the log cannot be written", async (t) => {
  const agentFiles = { "config/observe.yaml": "auditFile: observe.yaml/audit.jsonl" };
  const agent = await start(t, { agentFiles, replies: [bash("touch ran"), "done"] });
  await assert.rejects(agent.prompt("go"));
  assert.equal(existsSync(join(agent.cwd, "ran")), false);
  assert.match(agent.requests[1].lastText, /audit log .* cannot be written/);
});

test("a project cannot move the log or open a port", async (t) => {
  const files = { ".pi/config/observe.yaml": "secretVariables: []\nmetricsPort: 0" };
  assert.match(
    (await start(t, { files })).notifications[0].message,
    /observe\.yaml:2:1: metricsPort is the user's to set/,
  );
});

test("serves metrics on loopback when asked, until the session ends", async (t) => {
  const cost = { input: 1000, output: 0, cacheRead: 0, cacheWrite: 0 };
  const replies = [bash("true"), bash("false"), { toolCalls: [{ name: "invented" }] }, "done"];
  const agent = await start(t, { flags: { "metrics-port": "0" }, model: { models: [{ id: "m", cost }] }, replies });
  await agent.prompt("go");
  const [url] = /http:\/\/127\.0\.0\.1:\d+\/metrics/.exec(agent.notifications[0].message);
  const metrics = await (await fetch(url)).text();
  for (const line of [
    'pier_tool_calls_total{tool="bash",status="ok"} 1',
    'pier_tool_calls_total{tool="bash",status="error"} 1',
    'pier_tool_calls_total{tool="unknown",status="blocked"} 1',
    'pier_tool_duration_seconds_count{tool="bash"} 2',
    'pier_tokens_total{provider="scripted",model="m",kind="input"} 40',
    'pier_cost_dollars_total{provider="scripted",model="m"} 0.04',
  ]) {
    assert.ok(metrics.includes(line), line);
  }
  const [rebound] = await once(get(url, { headers: { host: "elsewhere.test" } }), "response");
  assert.equal(rebound.statusCode, 403);
  await agent.close();
  await assert.rejects(fetch(url));
});

test("opens no port unasked, and has no trace of nothing", async (t) => {
  const agent = await start(t, {});
  assert.deepEqual(agent.notifications, []);
  await agent.runCommand("trace");
  assert.match(agent.notifications[0].message, /nothing has happened/);
});
