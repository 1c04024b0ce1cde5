import assert from "node:assert/strict";
import { afterEach, beforeEach, test } from "node:test";
import { createTestAgent, type TestAgent } from "pier-agent/testing";

let agent: TestAgent;
beforeEach(async () => {
  agent = await createTestAgent();
});
afterEach(() => agent.close());

test("the tool counts words", async () => {
  const result = await agent.callTool("__tool___count", { text: "one two three" });
  assert.equal(result.text, "3 words");
});

test("the model is offered the tool, and gets its result", async () => {
  agent.reply({ toolCalls: [{ name: "__tool___count", arguments: { text: "one two" } }] }, "Two.");
  assert.equal(await agent.prompt("How long is it?"), "Two.");
  assert.ok(agent.requests[0]?.tools.includes("__tool___count"));
  assert.equal(agent.requests[1]?.lastText, "2 words");
});

test("the command asks for a text when it has none", async () => {
  agent.answer("a b c d");
  await agent.runCommand("__name__");
  assert.deepEqual(agent.notifications, [{ type: "info", message: "4 words" }]);
});
