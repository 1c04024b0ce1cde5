import { expect, onTestFinished, test } from "vitest";
import { Agent } from "../../src/core/agent/agent.ts";
import { startScriptedModel } from "../../src/sdk/testing/scripted-server.ts";
import { calls, tool } from "./support.ts";

test("an Agent needs no stream function, and its hooks see the conversation", async () => {
  const server = await startScriptedModel([calls("t"), "done"]);
  onTestFinished(() => server.close());
  const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  const model = { id: "m", provider: "p", api: "openai-completions", baseUrl: server.url, input: ["text"], cost };
  const seen = [];
  const agent = new Agent({
    initialState: { model, tools: [tool("t")] },
    getApiKey: () => "key",
    beforeToolCall: async ({ assistantMessage, context }) => void seen.push(context.messages.indexOf(assistantMessage)),
    finishTurn: ({ newMessages }) => void seen.push(newMessages.at(-1).role),
  });
  await agent.prompt("go");
  expect(seen).toEqual([1, "toolResult", "assistant"]);
  expect(agent.state.messages.at(-1).content).toEqual([{ type: "text", text: "done" }]);
});

test("a hook that would never be called is refused", () => {
  expect(() => new Agent({ prepareNextTurn() {} })).toThrow("prepareNextTurn is not supported");
});
