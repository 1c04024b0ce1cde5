/* Exports that only packages use. */
import { expect, test } from "vitest";
import { sandboxWithModel } from "../support/model.ts";
import { report, reporting, reportOf } from "./support.ts";

test("an optional StringEnum is plain JSON Schema", async () => {
  const result = await reportOf({
    "ext/index.ts": `import { StringEnum, Type } from "@earendil-works/pi-ai";
      ${reporting('Type.Object({ size: Type.Optional(StringEnum(["s", "m"], { description: "Size" })) })')}`,
  });
  const size = { type: "string", enum: ["s", "m"], description: "Size" };
  expect(result).toEqual({ type: "object", properties: { size } });
});

test("agentLoop runs a side conversation with the caller's tools, options and follow-ups", async () => {
  const { box, model } = await sandboxWithModel([{ toolCalls: [{ name: "note", arguments: {} }] }, "one", "two"]);
  box.writeProject({
    "ext/index.ts": `import { agentLoop, agentLoopContinue } from "@earendil-works/pi-agent-core";
      import { writeFileSync } from "node:fs";
      const user = (content) => ({ role: "user", content, timestamp: 0 });
      const execute = async () => ({ content: [{ type: "text", text: "noted" }] });
      const tools = [{ name: "note", description: "Notes", parameters: { type: "object", properties: {} }, execute }];
      export default (pi) => pi.registerCommand("report", {
        async handler(_, { model }) {
          const followUps = [user("more")];
          const context = { systemPrompt: "Observe.", messages: [user("first")], tools };
          const config = { model, apiKey: "side-key", temperature: 0.25, getFollowUpMessages: async () => followUps.splice(0) };
          const stream = agentLoopContinue(context, config);
          let turns = 0;
          for await (const { type } of stream) if (type === "turn_end") turns++;
          const [, { stopReason }] = await agentLoop([user("never")], context, config, AbortSignal.abort()).result();
          const roles = (await stream.result()).map(({ role }) => role);
          writeFileSync("report.json", JSON.stringify({ turns, roles, kept: context.messages.length, stopReason }));
        },
      });`,
  });
  const roles = ["assistant", "toolResult", "assistant", "user", "assistant"];
  expect(await report(box)).toEqual({ turns: 3, roles, kept: 1, stopReason: "aborted" });
  expect(model.requests.map(({ lastText }) => lastText)).toEqual(["first", "noted", "more"]);
  const { system, body, headers } = model.requests[0];
  expect([system, body.temperature, headers.authorization]).toEqual(["Observe.", 0.25, "Bearer side-key"]);
});

test("a conversation is divided between messages, and never before a tool's result", async () => {
  const result = await reportOf({
    "ext/index.ts": `import { findCutPoint, prepareBranchEntries, SessionManager } from "@earendil-works/pi-coding-agent";
      const text = [{ type: "text", text: "x".repeat(400) }];
      const call = [{ type: "toolCall", id: "1", name: "read", arguments: { path: "a.txt" } }];
      const session = SessionManager.inMemory();
      for (const [role, content] of [["user", text], ["assistant", text], ["user", text], ["assistant", call], ["toolResult", text], ["assistant", text]])
        session.appendMessage({ role, content });
      const entries = session.getBranch();
      const cuts = [150, 300, 9999].map((tokens) => Object.values(findCutPoint(entries, 0, entries.length, tokens)));
      const { messages, fileOps } = prepareBranchEntries(entries, 150);
      ${reporting("[cuts, messages.map(({ role }) => role), [...fileOps.read]]")}`,
  });
  const cuts = [
    [5, 2, true],
    [2, -1, false],
    [0, -1, false],
  ];
  expect(result).toEqual([cuts, ["assistant", "assistant"], ["a.txt"]]);
});

test("convertToPng converts an image, and gives null for anything else", async () => {
  const [png, other] = await reportOf({
    "ext/index.ts": `import { convertToPng } from "@earendil-works/pi-coding-agent";
      const gif = "R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7";
      ${reporting('[await convertToPng(gif, "image/gif"), await convertToPng("abcd", "image/jpeg")]')}`,
  });
  expect([png.mimeType, Buffer.from(png.data, "base64").toString("ascii", 1, 4), other]).toEqual([
    "image/png",
    "PNG",
    null,
  ]);
});

test("a session's runner answers about its extensions, and refuses to be driven by hand", async () => {
  const result = await reportOf({
    "ext/index.ts": `import { createAgentSession, DefaultResourceLoader, getAgentDir, SessionManager } from "pier-agent";
      const extensionFactories = [(pi) => pi.registerTool({ name: "t", label: "Mine", parameters: {}, execute() {} })];
      const resourceLoader = new DefaultResourceLoader({ cwd: process.cwd(), agentDir: getAgentDir(), extensionFactories });
      await resourceLoader.reload();
      const { session } = await createAgentSession({ resourceLoader, sessionManager: SessionManager.inMemory() });
      const runner = session.extensionRunner;
      const refusal = await (async () => runner.emitToolCall({}))().catch((error) => error.message);
      ${reporting("[runner.hasUI(), runner.getToolDefinition('t').label, refusal]")}`,
  });
  expect(result).toEqual([false, "Mine", "ExtensionRunner.emitToolCall is not supported by Pier"]);
});
