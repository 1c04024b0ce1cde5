import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { createAgentSession, DefaultResourceLoader, getAgentDir, SessionManager } from "../../dist/index.js";
import { createTestAgent } from "../../dist/testing.js";
import { ROOT, sandbox } from "../support/sandbox.ts";

async function agentWith(extension, options = {}) {
  const agent = await createTestAgent({ packages: [], extensions: [extension], ...options });
  onTestFinished(() => agent.close());
  return agent;
}

test("the example runs two agents at once", async () => {
  const { stdout } = await promisify(execFile)(process.execPath, ["examples/two-agents.mjs"], {
    cwd: ROOT,
    env: sandbox().env,
  });
  expect(stdout).toContain("[tide] The tool says: high at 14:10");
  expect(stdout).toContain("[wind] The tool says: force 4, west");
});

test("the kit works from vitest, away from the real agent folder", async () => {
  const realAgentDir = getAgentDir();
  const agent = await agentWith(
    (pi) => pi.on("tool_call", async (_, ctx) => ({ block: !(await ctx.ui.confirm("Run?", "")) })),
    {
      files: { "a.txt": "content" },
    },
  );
  expect(getAgentDir()).toBe(agent.agentDir);
  agent.answer(true, false);
  expect(await agent.callTool("read", { path: "a.txt" })).toMatchObject({ text: "content", isError: false });
  expect(await agent.callTool("read", { path: "a.txt" })).toMatchObject({ isError: true });
  await expect(agent.prompt("no reply is queued")).rejects.toThrow("no reply left");
  await agent.close();
  expect([getAgentDir(), existsSync(agent.cwd)]).toEqual([realAgentDir, false]);
});

test("after a new session the new context works and the old one fails clearly", async () => {
  const agent = await agentWith((pi) =>
    pi.registerCommand("move", {
      async handler(_, ctx) {
        await ctx.newSession({
          async withSession(next) {
            expect(() => ctx.sessionManager).toThrow(/session/);
            await next.sendUserMessage("carried over");
          },
        });
      },
    }),
  );
  const before = agent.session.sessionId;
  agent.reply("ok");
  await agent.runCommand("move");
  expect(agent.session.sessionId).not.toBe(before);
  expect(agent.requests[0].lastText).toBe("carried over");
});

test("an extension can refuse a new session", async () => {
  const agent = await agentWith((pi) => pi.on("session_before_switch", () => ({ cancel: true })));
  const { session } = agent;
  expect(await agent.runtime.newSession()).toEqual({ cancelled: true });
  expect(agent.session).toBe(session);
});

test("when the next session cannot load, the conversation carries on", async () => {
  let loads = 0;
  const agent = await agentWith(
    () => {
      if (++loads === 2) throw new Error("not this time");
    },
    { replies: ["first", "second"] },
  );
  await agent.prompt("one");
  await expect(agent.runtime.newSession()).rejects.toThrow("not this time");
  await agent.prompt("two");
  expect(agent.requests[1].messages.map(({ text }) => text)).toEqual(["one", "first", "two"]);
});

test("sessions that share a resource loader each get their own extensions, together or in turn", async () => {
  const { cwd, agentDir } = await agentWith(() => {});
  const extension = (pi) => pi.registerCommand("name", { handler: async (name) => pi.setSessionName(name) });
  const resourceLoader = new DefaultResourceLoader({ cwd, agentDir, extensionFactories: [extension] });
  await resourceLoader.reload();
  const open = async () =>
    (await createAgentSession({ cwd, agentDir, resourceLoader, sessionManager: SessionManager.inMemory() })).session;
  const [first, second] = await Promise.all([open(), open()]);
  await first.prompt("/name one");
  first.dispose();
  await second.prompt("/name two");
  second.dispose();
  const third = await open();
  await third.prompt("/name three");
  third.dispose();
  expect([first, second, third].map(({ sessionName }) => sessionName)).toEqual(["one", "two", "three"]);
});

test("a session exports itself as a page and as a session file, and overwrites no conversation", async () => {
  const { session, prompt } = await agentWith(() => {}, { replies: ["the answer"] });
  await prompt("the question");
  expect(readFileSync(await session.exportToHtml("page.html"), "utf8")).toContain("the answer");
  const copy = SessionManager.open(session.exportToJsonl("copy.jsonl"));
  expect(copy.buildSessionContext().messages.at(-1)).toMatchObject({ content: [{ text: "the answer" }] });
  expect(() => session.exportToJsonl("copy.jsonl")).toThrow("already exists");
});
