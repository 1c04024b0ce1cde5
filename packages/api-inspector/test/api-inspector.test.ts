import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { createTestAgent } from "pier-agent/testing";

const READ = { toolCalls: [{ name: "read", arguments: { path: "a.txt" } }] };

async function start(t, options) {
  const agent = await createTestAgent({ files: { "a.txt": "contents" }, ...options });
  t.after(() => agent.close());
  return agent;
}

async function expand(agent, words = "") {
  await agent.runCommand("api-inspector", words);
  return agent.notifications.at(-1).message;
}

test("shows one line a call, for the last five calls of the turn", async (t) => {
  const cost = { input: 10, output: 10, cacheRead: 1, cacheWrite: 0 };
  const last = { text: "done", usage: { input: 500, cacheRead: 6000, output: 35 } };
  const agent = await start(t, {
    replies: [...Array(6).fill(READ), last, "next"],
    model: { models: [{ id: "m", cost }] },
  });
  await agent.prompt("go");
  const lines = agent.widgets.get("api-inspector");
  assert.equal(lines.length, 5);
  assert.match(
    lines[4],
    /^scripted\/m {2}200 {2}[\d.]+m?s {2}↑6\.5k ↓35 {2}cache 92% {2}\$0\.011\d {2}\d\d:\d\d:\d\d$/,
  );
  await agent.prompt("again");
  assert.equal(agent.widgets.get("api-inspector").length, 1);
  assert.doesNotMatch(JSON.stringify(agent.requests.at(-1).body), /cache 92%/);
});

test("a failed attempt keeps its line", async (t) => {
  const agent = await start(t, {
    replies: [{ status: 429 }, "ok"],
    agentFiles: { "settings.json": { retry: { baseDelayMs: 1 } } },
  });
  await agent.prompt("go");
  assert.deepEqual(
    agent.widgets.get("api-inspector").map((line) => line.split("  ")[1]),
    ["429 error", "200"],
  );
});

test("expands a call, with tools and long strings folded until asked for", async (t) => {
  const reply = { thinking: "pondering", text: "\x1b[2Jhello", headers: { "x-ratelimit-remaining": "59" } };
  const agent = await start(t, { replies: [reply] });
  const prompt = "long ".repeat(20);
  await agent.prompt(prompt);
  const folded = await expand(agent);
  for (const expected of [
    /POST http:\/\/127\.0\.0\.1:\d+\/v1\/chat\/completions/,
    /request id: scripted0/,
    /stop reason: stop/,
    /model returned: scripted/,
    /x-ratelimit-remaining: 59/,
    /"tools": "\[4 tools\]"/,
    /"(long ){10}… \(\+\d+\)"/,
    /\[thinking\]\npondering\n\[text\]\nhello/,
  ]) {
    assert.match(folded, expected);
  }
  const unfolded = await expand(agent, "tools strings");
  assert.ok(unfolded.includes(prompt.trim()) && unfolded.includes('"name": "bash"'));
});

for (const api of ["openai-completions", "anthropic-messages", "google-generative-ai"]) {
  test(`says why the cache missed over ${api}`, async (t) => {
    let note = "same";
    let rewrites = false;
    const meddle = (pi) => {
      pi.on("before_agent_start", ({ systemPrompt }) => ({ systemPrompt: `${systemPrompt}\nnote: ${note}` }));
      pi.on("context", ({ messages: [first, ...rest] }) => ({
        messages: [rewrites ? { ...first, content: "edited" } : first, ...rest],
      }));
    };
    const agent = await start(t, { replies: () => "ok", model: { api }, extensions: [meddle] });
    const changesAfter = async (prompt) => {
      await agent.prompt(prompt);
      return /Since the previous request\n(.*?)\n── Request/s.exec(await expand(agent))[1];
    };
    assert.match(await changesAfter("one"), /first request/);
    assert.equal(await changesAfter("two"), "2 messages added after an unchanged prefix");
    note = "different";
    assert.match(await changesAfter("three"), /^system prompt changed: .*note: same.* → .*note: different/);
    agent.session.setActiveToolsByName(["read", "bash", "edit"]);
    assert.match(await changesAfter("four"), /^tools removed: write/);
    rewrites = true;
    assert.match(await changesAfter("five"), /^message 1 of 7 \(user\) changed: .*one.* → .*edited/);
  });
}

test("logs JSONL that only its owner can read, without credentials", async (t) => {
  const files = { "a.txt": "the key is scripted-key, and sk-ant-0123456789abcdefghij is another" };
  const dir = mkdtempSync(join(tmpdir(), "api-log-"));
  t.after(() => rmSync(dir, { recursive: true }));
  const log = join(dir, "logs", "calls.jsonl");
  const agent = await start(t, { files, replies: [READ, "it is scripted-key"], ui: false, flags: { "api-log": log } });
  await agent.prompt("go");
  const text = readFileSync(log, "utf8");
  const records = text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  assert.deepEqual(
    records.map(({ status, stopReason }) => [status, stopReason]),
    [
      [200, "toolUse"],
      [200, "stop"],
    ],
  );
  assert.match(text, /the key is \[redacted\], and \[redacted\] is another/);
  assert.doesNotMatch(text, /scripted-key|sk-ant/);
  assert.equal(statSync(log).mode & 0o777, 0o600);
});
