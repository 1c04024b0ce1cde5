import { expect, test } from "vitest";
import { call, calls, start, text, tool } from "./support.ts";

const long = (word: string) => `${word} `.repeat(200).trim();
const settings = { compaction: { keepRecentTokens: 100, reserveTokens: 1000 } };
const overflow = { status: 400, error: "maximum context length is 4096 tokens" };

test("compaction on request adds a summary, follows the instructions and keeps the originals", async () => {
  const { session, prompt, requests, sent, entries } = await start({
    settings,
    replies: [call("write", { path: "a.txt", content: "x" }), "wrote", "fine", "SUMMARY", "next"],
  });
  await prompt("old request");
  await prompt(long("recent"));
  const result = await session.compact("keep the file names");
  expect(requests[3].lastText).toMatch(/old request.*keep the file names/s);
  expect(requests[3].tools).toEqual([]);
  expect(result.details).toEqual({ readFiles: [], modifiedFiles: ["a.txt"] });
  expect(session.getContextUsage()?.tokens).toBeNull();

  await prompt("go on");
  expect(sent()).toEqual([expect.stringContaining("SUMMARY"), long("recent"), "fine", "go on"]);
  expect(requests[4].system).toBe(requests[0].system);
  expect(requests[4].tools).toEqual(requests[0].tools);
  expect(JSON.stringify(entries())).toContain("old request");
});

test("a second summary builds on the first", async () => {
  const { session, prompt, requests } = await start({ settings, replies: ["a", "b", "FIRST", "c", "SECOND"] });
  await prompt("one");
  await prompt(long("two"));
  await session.compact();
  await prompt(long("three"));
  await session.compact();
  expect(requests[4].lastText).toMatch(/two two.*FIRST/s);
  expect(session.messages.filter(({ role }) => role === "compactionSummary")).toMatchObject([{ summary: "SECOND" }]);
});

test("near the limit it compacts between turns, and keeps a call with its result", async () => {
  const replies = [calls("t"), { ...calls("t"), usage: { input: 127_500, output: 1 } }, "SUMMARY", "done"];
  const { prompt, requests, ofType } = await start({ settings, replies }, (pi) =>
    pi.registerTool(tool("t", () => text(long("out")))),
  );
  expect(await prompt("the task")).toBe("done");
  expect(ofType("compaction_end")).toMatchObject([{ reason: "threshold", aborted: false }]);
  expect(requests[2].lastText).toContain("the task");
  expect(requests[3].messages.map(({ role }) => role)).toEqual(["user", "assistant", "tool"]);
});

test("an overflow is recovered from once", async () => {
  const { session, prompt, sent, reply, ofType } = await start({ replies: [long("a"), overflow, "SUMMARY", "ok"] });
  await prompt(long("first"));
  expect(await prompt("second")).toBe("ok");
  expect(sent()[0]).toContain("SUMMARY");
  expect(ofType("compaction_end")).toMatchObject([{ reason: "overflow", willRetry: true }]);

  reply(overflow, "SUMMARY", overflow);
  await session.prompt(long("third"));
  expect(session.messages.at(-1)).toMatchObject({
    stopReason: "error",
    errorMessage: expect.stringContaining("context length"),
  });
});

test("a conversation too long for the summariser is read in parts", async () => {
  const { session, prompt, requests } = await start({
    settings: { compaction: { ...settings.compaction, enabled: false } },
    model: { models: [{ id: "small", contextWindow: 4000 }] },
    replies: (request) => `notes ${request.index}`,
  });
  await prompt(`START ${"x".repeat(10_000)} END`);
  await prompt(long("recent"));
  expect((await session.compact()).summary).toBe("notes 3");
  expect(requests[2].lastText).toContain("START");
  expect(requests[3].lastText).toMatch(/END.*notes 2/s);
});

test.each([
  ["cut short", { text: "half", truncated: true }],
  ["empty", ""],
  ["refused", { status: 401, error: "no" }],
])("a summary that is %s changes nothing", async (_, summary) => {
  const failures: unknown[] = [];
  const { session, prompt } = await start({ settings, replies: ["a", "b", summary] }, (pi) => {
    pi.on("session_compact_failed", (event) => void failures.push(event));
  });
  await prompt("one");
  await prompt(long("two"));
  const before = [...session.messages];
  await expect(session.compact()).rejects.toThrow("could not be written");
  expect(session.messages).toEqual(before);
  expect(failures).toMatchObject([{ reason: "manual", aborted: false }]);
});

test("an extension can cancel, write the summary, or name the model that does", async () => {
  let answer: (event: any, ctx: any) => unknown = () => ({ cancel: true });
  const model = { models: [{ id: "strong" }, { id: "light" }] };
  const { session, prompt, requests, entries } = await start({ settings, model, replies: () => "r" }, (pi) => {
    pi.on("session_before_compact", (event, ctx) => answer(event, ctx) as never);
  });
  await prompt("one");
  await prompt(long("two"));
  await expect(session.compact()).rejects.toThrow("cancelled");
  answer = ({ preparation }) => ({ compaction: { ...preparation, summary: "MINE" } });
  await session.compact();
  expect(entries().at(-1)).toMatchObject({ type: "compaction", summary: "MINE", fromHook: true });
  await prompt(long("three"));
  answer = (_, ctx) => ({ model: ctx.modelRegistry.find("scripted", "light") });
  await session.compact();
  expect(requests.map((request) => request.model)).toEqual(["strong", "strong", "strong", "light"]);
});

test("going back in the tree can carry a summary, and erases nothing", async () => {
  const moves: unknown[] = [];
  const { session, prompt, sent, requests, entries } = await start(
    { replies: ["one", "dead end", "LESSON", "better"] },
    (pi) => {
      pi.on("session_tree", (event) => void moves.push(event));
    },
  );
  await prompt("a");
  await prompt("try this");
  const { entryId } = session.getUserMessagesForForking()[1];
  const result = await session.navigateTree(entryId, { summarize: true, label: "tried" });
  expect(result.editorText).toBe("try this");
  expect(requests[2].lastText).toContain("dead end");
  expect(session.sessionManager.getLabel(result.summaryEntry.id)).toBe("tried");
  expect(moves).toMatchObject([{ fromExtension: false, summaryEntry: { summary: "LESSON" } }]);
  await prompt("try that");
  expect(sent()).toEqual(["a", "one", expect.stringContaining("LESSON"), "try that"]);
  expect(JSON.stringify(entries())).toContain("dead end");
});

test("a move that is cancelled, fails or comes during a run leaves the branch alone", async () => {
  let cancel = true;
  const { session, prompt } = await start({ replies: ["one", { status: 401, error: "no" }, { hold: true }] }, (pi) => {
    pi.on("session_before_tree", () => ({ cancel }));
  });
  await prompt("a");
  const { entryId } = session.getUserMessagesForForking()[0];
  const leaf = session.sessionManager.getLeafId();
  expect(await session.navigateTree(entryId)).toEqual({ cancelled: true });
  cancel = false;
  await expect(session.navigateTree(entryId, { summarize: true })).rejects.toThrow("could not be written");
  await expect(session.navigateTree("absent")).rejects.toThrow("no entry");
  expect(session.sessionManager.getLeafId()).toBe(leaf);
  await new Promise<void>((started) => void session.prompt("b", { preflightResult: () => started() }));
  await expect(session.navigateTree(entryId)).rejects.toThrow("while the agent is working");
});

test("compacting twice in a row costs one request", async () => {
  const { session, prompt, requests } = await start({ settings, replies: ["a", "b", "SUMMARY"] });
  await prompt("one");
  await prompt(long("two"));
  await session.compact();
  await expect(session.compact()).rejects.toThrow("just compacted");
  expect(requests).toHaveLength(3);
});

test("what a session_compact handler sends starts after compaction_end", async () => {
  const { session, prompt, events } = await start({ settings, replies: ["a", "b", "SUMMARY", "on"] }, (pi) => {
    pi.on("session_compact", () => pi.sendUserMessage("go on"));
    pi.on("session_compact", () => new Promise((done) => setTimeout(done, 20)));
  });
  await prompt("one");
  await prompt(long("two"));
  events.length = 0;
  await session.compact();
  await session.waitForIdle();
  expect(events.slice(0, 3).map(({ type }) => type)).toEqual(["compaction_start", "compaction_end", "agent_start"]);
});

test.each([
  [16_384, 1],
  [90_000, 2],
])("with branchSummary.reserveTokens at %i, a long branch is read in %i parts", async (reserveTokens, parts) => {
  const agent = await start({ settings: { branchSummary: { reserveTokens } }, replies: ["a", "NOTES", "NOTES"] });
  await agent.prompt("word ".repeat(30_000));
  await agent.session.navigateTree(agent.session.getUserMessagesForForking()[0].entryId, { summarize: true });
  expect(agent.requests).toHaveLength(1 + parts);
});
