import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { createTestAgent, type TestAgent, type TestAgentOptions } from "pier-agent/testing";

async function start(t: TestContext, options: TestAgentOptions): Promise<TestAgent> {
  const agent = await createTestAgent(options);
  t.after(() => agent.close());
  return agent;
}

async function report(agent: TestAgent): Promise<string> {
  await agent.runCommand("system-prompt");
  return agent.notifications.at(-1)?.message ?? "";
}

const changing = (expression: string): string =>
  `export default (pi) => pi.on("before_agent_start", ({ systemPrompt }) => ({ systemPrompt: ${expression} }));`;

test("before the first turn it names each part's source, and asks the model nothing", async (t) => {
  const files = { "AGENTS.md": "Prefer tabs.", ".pi/extensions/append.ts": changing('systemPrompt + "\\n\\nArr."') };
  const agent = await start(t, { files });
  const text = await report(agent);
  assert.match(text, /^System prompt · ~\d+ tokens · as the next turn would begin/);
  assert.match(text, /append\.ts\nArr\.$/);
  assert.match(text, /── \w+ · ~\d+ tokens · AGENTS\.md\n[^─]*Prefer tabs\./);
  assert.equal(agent.requests.length, 0);
});

test("after a turn it shows what the model got, with each change under its extension", async (t) => {
  const agent = await start(t, {
    replies: () => "ok",
    files: {
      "AGENTS.md": "Prefer tabs.",
      ".pi/extensions/append.ts": changing('systemPrompt + "\\n\\nSpeak like a pirate."'),
      ".pi/extensions/rewrite.ts": changing('systemPrompt.replace("Prefer tabs.", "Prefer spaces.")'),
    },
  });
  await agent.prompt("hello");
  const text = await report(agent);
  assert.match(text, /append\.ts\nSpeak like a pirate\./);
  assert.match(text, /rewrite\.ts\nPrefer spaces\./);
  const lines = (prompt = ""): string[] => prompt.split("\n").filter((line) => line && !line.startsWith("── "));
  assert.deepEqual(lines(text).slice(1), lines(agent.requests[0]?.system));
});

test("control characters in a file are shown and not obeyed", async (t) => {
  const agent = await start(t, { files: { "AGENTS.md": "be\x1b[2Jfore\x07" } });
  assert.match(await report(agent), /\nbe\ufffd\[2Jfore\ufffd\n/);
});
