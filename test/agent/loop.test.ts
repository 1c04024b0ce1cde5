import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { EVENT_NAMES } from "../../src/core/extensions/known-events.ts";
import { call, calls, gate, start, text, tool } from "./support.ts";

test("a task's events reach extensions in Pi's order", async () => {
  const seen: string[] = [];
  const noisy = ["message_update", "provider_stream_event"];
  const { prompt } = await start({ replies: [calls("t"), "done"] }, (pi) => {
    pi.registerTool(tool("t"));
    for (const name of EVENT_NAMES.filter((each) => !noisy.includes(each))) {
      pi.on(name, (event: any) => void seen.push(name.startsWith("message") ? `${name}:${event.message.role}` : name));
    }
  });
  await prompt("go");
  const message = (role: string) => `message_start:${role} message_end:${role}`;
  const request = `context context_with_system before_provider_headers before_provider_request after_provider_response ${message("assistant")}`;
  expect(seen.join(" ")).toBe(
    [
      "session_start resources_discover input before_agent_start agent_start",
      `turn_start ${message("system")} ${message("user")} ${request}`,
      `tool_execution_start tool_call tool_result tool_execution_end ${message("toolResult")} turn_end`,
      `turn_start ${request} turn_end agent_end agent_before_settle agent_settled`,
    ].join(" "),
  );
});

test("calls of one turn run together, and their results keep the calls' order", async () => {
  const second = gate();
  const { prompt, results, ofType } = await start({ replies: [calls("slow", "fast"), "done"] }, (pi) => {
    pi.registerTool(tool("slow", () => second.opened.then(() => text("slow"))));
    pi.registerTool(tool("fast"));
    pi.on("tool_execution_end", () => void setImmediate(second.open));
  });
  await prompt("go");
  expect(ofType("tool_execution_end").map((event) => event.toolName)).toEqual(["fast", "slow"]);
  expect(results().map((result) => result.toolName)).toEqual(["slow", "fast"]);
});

test("one sequential tool makes its turn sequential", async () => {
  const { prompt, events } = await start({ replies: [calls("a", "b"), "done"] }, (pi) => {
    pi.registerTool(tool("a"));
    pi.registerTool(tool("b", undefined, { executionMode: "sequential" }));
  });
  await prompt("go");
  const order = events.filter(({ toolName }) => toolName).map(({ type, toolName }) => `${toolName}:${type.slice(15)}`);
  expect(order).toEqual(["a:start", "a:end", "b:start", "b:end"]);
});

test("parallel writes to one file land in the order of the calls", async () => {
  const edit = (from: number) => ({
    name: "edit",
    arguments: { path: "f", edits: [{ oldText: `v${from}`, newText: `v${from + 1}` }] },
  });
  const toolCalls = [{ name: "write", arguments: { path: "f", content: "v0" } }, ...[0, 1, 2].map(edit)];
  const { prompt, cwd } = await start({ replies: [{ toolCalls }, "done"] });
  await prompt("go");
  expect(readFileSync(join(cwd, "f"), "utf8")).toBe("v3");
});

test("bad calls and bad results go back to the model as errors", async () => {
  const circular: any = {};
  circular.self = circular;
  const { prompt, results } = await start(
    { replies: [calls("read", "nope", "throws", "bare", "loops"), "done"] },
    (pi) => {
      pi.registerTool(tool("throws", () => Promise.reject(new Error("broke"))));
      pi.registerTool(tool("bare", () => "text"));
      pi.registerTool(tool("loops", () => ({ content: [], details: circular })));
    },
  );
  expect(await prompt("go")).toBe("done");
  expect(results().every(({ isError }) => isError)).toBe(true);
  expect(results().map(({ content }) => content[0].text)).toEqual([
    expect.stringContaining("path: missing"),
    "Tool nope not found",
    "broke",
    expect.stringContaining("must return { content"),
    expect.stringContaining("cannot be stored as JSON"),
  ]);
});

test("a call from a reply that was cut off is not run", async () => {
  const { prompt, results } = await start({
    replies: [{ ...call("bash", { command: "echo ran" }), truncated: true }, "ok"],
  });
  await prompt("go");
  expect(results()[0]).toMatchObject({ isError: true, content: [{ text: expect.stringContaining("Not run") }] });
});

test("a run ends when every result of a turn says so", async () => {
  const { prompt, requests } = await start({ replies: [calls("stop", "go"), calls("stop")] }, (pi) => {
    pi.registerTool(tool("stop", () => ({ ...text("x"), terminate: true })));
    pi.registerTool(tool("go"));
  });
  await prompt("go");
  expect(requests).toHaveLength(2);
});

test("steering arrives after the turn, and a follow-up after the task", async () => {
  const [running, finish] = [gate(), gate()];
  const { session, requests, ofType } = await start(
    { replies: [calls("wait"), calls("wait"), "first", "second"] },
    (pi) => {
      pi.registerTool(
        tool("wait", () => {
          running.open();
          return finish.opened.then(() => text("waited"));
        }),
      );
    },
  );
  const run = session.prompt("go");
  await running.opened;
  await expect(session.prompt("plain")).rejects.toThrow("already working");
  await session.followUp("afterwards");
  await session.prompt("turn left", { streamingBehavior: "steer" });
  finish.open();
  await run;
  expect(requests.map(({ lastText }) => lastText)).toEqual(["go", "turn left", "waited", "afterwards"]);
  expect(ofType("queue_update").at(-1)).toMatchObject({ steering: [], followUp: [] });
  expect(ofType("agent_settled")).toHaveLength(1);
});

test("two prompts at once share one run", async () => {
  const { session, ofType, sent } = await start({ replies: ["one", "two"] });
  await Promise.all(["a", "b"].map((each) => session.prompt(each, { streamingBehavior: "followUp" })));
  expect(sent()).toEqual(["a", "one", "b"]);
  expect(ofType("agent_start")).toHaveLength(1);
});

test("abort ends a reply, keeps the queue for the user, and leaves the session usable", async () => {
  const { session, prompt, ofType } = await start({ replies: [{ text: "partial", hold: true }, "again"] });
  const streaming = gate();
  session.subscribe(({ type }) => type === "message_update" && streaming.open());
  const run = session.prompt("go");
  await streaming.opened;
  await session.steer("queued");
  await session.abort();
  await run;
  expect(session.messages.at(-1)).toMatchObject({ stopReason: "aborted" });
  expect(ofType("agent_settled")).toEqual([{ type: "agent_settled", aborted: true }]);
  expect(session.clearQueue().steering).toEqual(["queued"]);
  expect(await prompt("more")).toBe("again");
});

test("abort does not wait for ever on a tool that ignores it", async () => {
  const { session, results, requests } = await start({ replies: [calls("deaf")] }, (pi) => {
    pi.registerTool(tool("deaf", (...args) => new Promise(() => args[4].abort())));
  });
  await session.prompt("go");
  expect(results()[0].content[0].text).toContain("did not stop");
  expect(requests).toHaveLength(1);
});

test("a shell command of the user's never parts a call from its result", async () => {
  const agent = await start({ replies: [calls("t"), "done"] }, (pi) => {
    pi.registerTool(tool("t", () => agent.session.executeBash("echo typed").then(() => text("t"))));
  });
  await agent.prompt("go");
  expect(agent.session.messages.map(({ role }) => role).slice(2)).toEqual([
    "assistant",
    "toolResult",
    "bashExecution",
    "assistant",
  ]);
  expect(agent.requests[1].lastText).toContain("typed");
});

test("tokens, cache use and cost are counted", async () => {
  const cost = { input: 1, output: 10, cacheRead: 0.1, cacheWrite: 0 };
  const usage = { input: 1000, output: 100, cacheRead: 500 };
  const { session, prompt } = await start({
    model: { models: [{ id: "m", cost }] },
    replies: () => ({ text: "x", usage }),
  });
  await prompt("a");
  await prompt("b");
  const stats = session.getSessionStats();
  expect(stats).toMatchObject({
    userMessages: 2,
    tokens: { input: 2000, output: 200, cacheRead: 1000 },
    contextUsage: { tokens: 1600 },
  });
  expect(stats.cost).toBeCloseTo(0.0041);
});

test("two sessions in one process share nothing", async () => {
  const one = await start({ replies: ["1"] }, (pi) => pi.registerTool(tool("only_one")));
  const two = await start({ replies: ["2"] });
  expect(await Promise.all([one.prompt("a"), two.prompt("b")])).toEqual(["1", "2"]);
  expect(one.requests[0].tools).toContain("only_one");
  expect(two.requests[0].tools).not.toContain("only_one");
});

test("an abort stops a prompt that is still with the input handlers, and no later one", async () => {
  const { open, opened } = gate();
  const { session, requests, ofType } = await start({ replies: ["answer"] }, (pi) => void pi.on("input", () => opened));
  const stopped = session.prompt("never mind");
  await session.abort();
  open();
  await stopped;
  expect([requests, ofType("agent_settled")]).toMatchObject([[], [{ aborted: true }]]);
  await session.prompt("this one");
  expect(session.getLastAssistantText()).toBe("answer");
});
