import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { isOwnerAlive } from "../../src/base/files.ts";
import { sandboxWithModel } from "../support/model.ts";
import { sandbox } from "../support/sandbox.ts";

const echo = (request) => request.lastText;

describe("prompts", () => {
  test("each message is a turn, and only the last answer is printed", async () => {
    const { box, model } = await sandboxWithModel(["one", "two"]);
    expect(await box.ok(["-p", "first", "second"])).toMatchObject({ stdout: "two\n", stderr: "" });
    expect(model.requests[1].messages.map(({ text }) => text)).toEqual(["first", "one", "second"]);
  });

  test("piped input and @file come before the message, without their byte-order marks", async () => {
    const { box } = await sandboxWithModel(echo);
    box.writeProject({ "a b.txt": "\uFEFFfrom the file" });
    const { stdout } = await box.ok(["@a b.txt", "Review"], { input: "\uFEFFfrom the pipe\n" });
    expect(stdout).toBe(`from the pipe\n\n<file name="${box.project}/a b.txt">\nfrom the file\n</file>\n\nReview\n`);
  });

  test.each([
    [["-p", "---\ntitle: x\n---\nbody"], "---\ntitle: x\n---\nbody"],
    [["-p", "- a list item"], "- a list item"],
    [["-p", "--", "--model"], "--model"],
    [["-p", "list"], "list"],
    [["-p", "@alice asked for this"], "@alice asked for this"],
  ])("%j is a message", async (args, message) => {
    const { box } = await sandboxWithModel(echo);
    expect((await box.ok(args)).stdout).toBe(`${message}\n`);
  });

  test.each([
    [["-p"], "NO_PROMPT"],
    [["-p", "@missing.txt", "x"], "FILE_NOT_FOUND"],
    [["-p", "@binary", "x"], "is not UTF-8 text"],
    [["-p", "-z", "x"], "unknown option -z"],
    [["-p", "--thinkng", "x"], "did you mean --thinking"],
    [["-p", "--model", "no-such-thing", "x"], "MODEL_NOT_FOUND"],
    [["-p", "--api-key", "k", "x"], "KEY_WITHOUT_MODEL"],
    [["-p", "--tools", "read,+bash", "x"], "MIXED_TOOL_LIST"],
    [["-p", "--resume", "x"], "NEEDS_TERMINAL"],
  ])("%j is refused before any request", async (args, message) => {
    const { box, model } = await sandboxWithModel(echo);
    box.writeProject({ binary: "\0\x01" });
    const { code, stdout, stderr } = await box.run(args);
    expect({ code, stdout, requests: model.requests }).toEqual({ code: 1, stdout: "", requests: [] });
    expect(stderr).toContain(message);
    expect(stderr).not.toMatch(/\n\s+at /);
  });

  test("with no model, the message shows how to connect one", async () => {
    const { code, stderr } = await sandbox().run(["-p", "hello"]);
    expect(code).toBe(1);
    expect(stderr).toContain("pi auth login");
  });
});

describe("the exit status", () => {
  test("a failed request is an error", async () => {
    const { box } = await sandboxWithModel([{ status: 401, error: "bad key" }]);
    expect(await box.run(["-p", "x"])).toMatchObject({
      code: 1,
      stdout: "",
      stderr: expect.stringContaining("bad key"),
    });
  });

  test("a reply that was cut off is printed, and is an error", async () => {
    const { box } = await sandboxWithModel([{ text: "half", truncated: true }]);
    expect(await box.run(["-p", "x"])).toMatchObject({
      code: 1,
      stdout: "half\n",
      stderr: expect.stringContaining("cut off"),
    });
  });

  test("a signal stops the run and the command that it started", async () => {
    const command = "echo $$ > pid.tmp; mv pid.tmp pid; exec sleep 600";
    const { box } = await sandboxWithModel([{ toolCalls: [{ name: "bash", arguments: { command } }] }]);
    const { child, done } = box.start(["-p", "x"]);
    child.stdin.end();
    await vi.waitUntil(() => existsSync(join(box.project, "pid")), 60_000);
    child.kill("SIGTERM");
    expect((await done).code).toBe(143);
    await vi.waitFor(() => expect(isOwnerAlive(box.read("pid"))).toBe(false), 10_000);
  });
});

describe("extensions", () => {
  test.each(["text", "json"])("in %s mode a broken one stops the start, unless it is skipped", async (mode) => {
    const { box, model } = await sandboxWithModel(["fine"]);
    box.writeAgent({ "extensions/gate.ts": 'export default function () {\n  throw new Error("no rules");\n}' });
    const refused = await box.run(["--mode", mode, "-p", "x"]);
    expect(refused).toMatchObject({ code: 1, stdout: "" });
    expect(refused.stderr).toMatch(/gate\.ts:2.*no rules[\s\S]*--skip-broken/);
    expect(model.requests).toEqual([]);
    const skipped = await box.ok(["--mode", mode, "--skip-broken", "-p", "x"]);
    expect(skipped.stdout).toContain("fine");
    expect(skipped.stderr).toContain("no rules");
  });

  test("their flags take a value only if they are declared to", async () => {
    const { box } = await sandboxWithModel(echo);
    box.writeAgent({
      "extensions/flags.ts": `export default (pi) => {
        pi.registerFlag("plan", { type: "boolean", description: "Plan first" });
        pi.registerFlag("tone", { type: "string" });
        pi.on("input", ({ text }) => ({ action: "transform", text: [text, pi.getFlag("plan"), pi.getFlag("tone")].join() }));
      };`,
    });
    expect((await box.ok(["--tone", "dry", "--plan", "go", "-p"])).stdout).toBe("go,true,dry\n");
    expect((await box.ok(["-p", "--tone=warm", "go"])).stdout).toBe("go,,warm\n");
    expect((await box.run(["-p", "go", "--tone"])).stderr).toContain("--tone needs a value");
    expect((await box.ok(["--help"])).stdout).toMatch(/--plan +Plan first/);
  });

  test("what one logs or throws late stays off stdout, and its timers do not hold the process", async () => {
    const { box } = await sandboxWithModel([{ text: "answer", delayMs: 100 }]);
    box.writeAgent({
      "extensions/noisy.ts": `console.log("loading");
      export default (pi) => pi.on("agent_start", () => {
        setInterval(() => {}, 1000);
        setTimeout(() => { throw new Error("late"); });
      });`,
    });
    const { stdout, stderr } = await box.ok(["-p", "x"]);
    expect(stdout).toBe("answer\n");
    expect(stderr).toMatch(/loading\n.*noisy\.ts.*late/);
  });
});

test("JSON mode writes the header, then events whose updates carry only what is new", async () => {
  const call = { name: "write", arguments: { path: "a.txt", content: "x" }, id: "call_1" };
  const { box } = await sandboxWithModel([{ toolCalls: [call] }, { text: ["Do", "ne"] }]);
  const records = (await box.ok(["--mode", "json", "go"])).stdout
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(records[0]).toMatchObject({ type: "session", version: 3, cwd: box.project });
  expect(records.at(-1)).toEqual({ type: "agent_settled", aborted: false });
  const updates = records.filter(({ type }) => type === "message_update");
  expect(new Set(updates.flatMap(Object.keys))).toEqual(new Set(["type", "usage", "assistantMessageEvent"]));
  const pieces = updates.map((update) => update.assistantMessageEvent);
  expect(pieces[0]).toEqual({ type: "toolcall_start", contentIndex: 0, id: "call_1", toolName: "write" });
  expect(pieces.filter(({ type }) => type === "text_delta").map(({ delta }) => delta)).toEqual(["Do", "ne"]);
});

test.each([
  [[], ["bash", "edit", "read", "write"]],
  [
    ["-t", "read,grep"],
    ["grep", "read"],
  ],
  [
    ["--tools", "+ls,-bash"],
    ["edit", "ls", "read", "write"],
  ],
  [
    ["-xt", "b*,write"],
    ["edit", "read"],
  ],
  [["-nt"], []],
  [["-nbt"], []],
])("%j offers %j", async (args, tools) => {
  const { box, model } = await sandboxWithModel(["ok"]);
  await box.ok([...args, "-p", "x"]);
  expect(model.requests[0].tools.toSorted()).toEqual(tools);
});

test("an untrusted project cannot choose where sessions go", async () => {
  const { box } = await sandboxWithModel(echo);
  box.writeProject({ ".pi/settings.json": { sessionDir: "elsewhere" } });
  await box.ok(["-p", "x"]);
  expect(existsSync(join(box.project, "elsewhere"))).toBe(false);
  await box.ok(["-a", "-p", "x"]);
  expect(existsSync(join(box.project, "elsewhere"))).toBe(true);
});

describe("extensions", () => {
  async function withExtension(body: string) {
    const started = await sandboxWithModel(echo);
    started.box.writeProject({ "x.ts": `export default (pi) => { ${body} }` });
    return started;
  }

  test("the prompt waits for work that one began at the start", async () => {
    const { box, model } = await withExtension(`pi.on("session_start", () => pi.sendUserMessage("warm up"))`);
    await box.ok(["-e", "./x.ts", "-p", "mine"]);
    expect(model.requests.map(({ lastText }) => lastText)).toEqual(["warm up", "mine"]);
  });

  test("a handler that can never finish is a failure", async () => {
    const { box } = await withExtension(`pi.on("input", () => new Promise(() => {}))`);
    const result = await box.run(["-e", "./x.ts", "-p", "hi"]);
    expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining("HANDLER_STUCK") });
  });

  test.each([
    `pi.on("agent_end", () => { process.exitCode = 3 })`,
    `pi.on("session_shutdown", (_, ctx) => ctx.setExitCode(3))`,
  ])("%s chooses the exit status", async (body) => {
    const { box } = await withExtension(body);
    expect(await box.run(["-e", "./x.ts", "-p", "hi"])).toMatchObject({ code: 3, stdout: "hi\n" });
  });

  test("a relative path means the folder it was typed in, wherever the session lives", async () => {
    const { box, model } = await withExtension(`pi.on("input", () => ({ action: "transform", text: "mine" }))`);
    box.writeProject({ "prompt.md": "Be brief.", "other/x.ts": "throw new Error('the wrong file')" });
    const session = join(box.root, "s.jsonl");
    await box.ok(["--session", session, "-p", "first"], { cwd: join(box.project, "other") });
    const { stdout } = await box.ok(["--session", session, "-e", "./x.ts", "--system-prompt", "prompt.md", "-p", "hi"]);
    expect(stdout).toBe("mine\n");
    expect(model.requests[1].system).toContain("Be brief.");
  });
});

describe("typing mistakes", () => {
  test.each([
    [["instal", "npm:x"], "did you mean `pi install`?"],
    [["--offline", "udpate"], "did you mean `pi update`?"],
    [["add", "npm:x"], "lists the commands"],
  ])("pi %s reaches no model", async (args, advice) => {
    const { box, model } = await sandboxWithModel(echo);
    expect(await box.run(args)).toMatchObject({ code: 1, stderr: expect.stringContaining(advice) });
    expect(model.requests).toEqual([]);
  });

  test.each([[["--", "instal"]], [["instal", "-p"]], [["hello"]], [["install the thing"]]])(
    "pi %s is a message",
    async (args) => {
      const { box, model } = await sandboxWithModel(echo);
      await box.ok(args);
      expect(model.requests).toHaveLength(1);
    },
  );

  test("a misspelt tool is named", async () => {
    const { box } = await sandboxWithModel(echo);
    expect((await box.ok(["--exclude-tools", "bsh", "-p", "hi"])).stderr).toContain('did you mean "bash"?');
  });
});
