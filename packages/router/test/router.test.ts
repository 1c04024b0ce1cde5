import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { createTestAgent } from "pier-agent/testing";

const models = ["own", "strong", "light", "spare"].map((id) => ({ id, reasoning: true }));
const SETTINGS = { retry: { enabled: false }, compaction: { keepRecentTokens: 1 } };

async function start(t, config, replies, files = {}) {
  const agentFiles = { "config/router.yaml": config, "settings.json": SETTINGS };
  const agent = await createTestAgent({ model: { models }, replies, agentFiles, files });
  t.after(() => agent.close());
  return agent;
}

const asked = (agent) => agent.requests.map(({ model }) => model);
const notices = (agent) => agent.notifications.map(({ message }) => message).join("\n");
const CHAIN = "fallback: [scripted/light, scripted/spare]";

test("walks the chain, stays there for the task, and then goes back", async (t) => {
  const call = { toolCalls: [{ name: "bash", arguments: { command: "true" } }] };
  const agent = await start(t, CHAIN, [{ status: 503 }, { status: 401 }, call, "done", "again"]);
  assert.equal(await agent.prompt("go"), "done");
  await agent.prompt("more");
  assert.deepEqual(asked(agent), ["own", "light", "spare", "spare", "own"]);
  assert.match(
    notices(agent),
    /to scripted\/light because scripted\/own failed: 503.*\n.*to scripted\/spare.*\n.*back to scripted\/own/,
  );
});

test("gives up when every model has failed, and takes no fallback for an invalid request", async (t) => {
  const agent = await start(t, CHAIN, [{ status: 503 }, { status: 503 }, { status: 503 }, { status: 400 }]);
  await assert.rejects(agent.prompt("go"), /503/);
  await assert.rejects(agent.prompt("go"), /400/);
  assert.deepEqual(asked(agent), ["own", "light", "spare", "own"]);
});

test("/plan runs on the strong model, which cannot write", async (t) => {
  const write = { toolCalls: [{ name: "write", arguments: { path: "a.txt", content: "x" } }] };
  const agent = await start(t, "plan: scripted/strong:high", [write, "1. do it", write, "done"]);
  await agent.runCommand("plan", "add a file");
  assert.equal(existsSync(join(agent.cwd, "a.txt")), false);
  await agent.prompt("go ahead");
  assert.equal(existsSync(join(agent.cwd, "a.txt")), true);
  assert.deepEqual(asked(agent), ["strong", "strong", "own", "own"]);
  assert.deepEqual(
    agent.requests.map(({ body }) => body.reasoning_effort),
    ["high", "high", "medium", "medium"],
  );
});

test("the working model can ask the strong one for a plan", async (t) => {
  const call = { toolCalls: [{ name: "plan", arguments: { task: "the migration" } }] };
  const agent = await start(t, "plan: scripted/strong", [call, "1. back up", "done"]);
  await agent.prompt("migrate the database");
  assert.deepEqual(asked(agent), ["own", "strong", "own"]);
  assert.match(agent.requests[1].lastText, /migrate the database.*the migration/s);
  assert.equal(agent.requests[2].lastText, "1. back up");
  assert.match(notices(agent), /asking scripted\/strong/);
});

test("the light model writes the summary, and the user's own if it is down", async (t) => {
  let isUp = true;
  const agent = await start(t, "summary: scripted/light", ({ model }) =>
    model === "own" || isUp ? `by ${model}` : { status: 503 },
  );
  const compactAfterTurns = async () => {
    await agent.prompt("one");
    await agent.prompt("two");
    return (await agent.session.compact()).summary;
  };
  assert.match(await compactAfterTurns(), /by light/);
  assert.match(notices(agent), /scripted\/light writes the summary/);
  isUp = false;
  assert.match(await compactAfterTurns(), /by own/);
});

test("a project may narrow the chain, but not add to it", async (t) => {
  const agent = await start(t, CHAIN, [{ status: 503 }, "done"], {
    ".pi/config/router.yaml": "fallback: [scripted/spare]",
  });
  await agent.prompt("go");
  assert.deepEqual(asked(agent), ["own", "spare"]);
  const widening = await start(t, CHAIN, [], { ".pi/config/router.yaml": "\nplan: scripted/strong" });
  assert.match(notices(widening), /router\.yaml:2:1: plan names scripted\/strong, which your own/);
});

test("faults in the configuration are shown with their line", async (t) => {
  assert.match(
    notices(await start(t, "summary: scripted/light\nfallbak: []", [])),
    /router\.yaml:2:1: fallbak is not a known key/,
  );
  const agent = await start(t, "fallback:\n  - scripted/spair", []);
  assert.match(notices(agent), /router\.yaml:2:5: .*scripted\/spair, which is not listed/);
});
