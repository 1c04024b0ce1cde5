import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sandboxWithModel } from "../support/model.ts";
import { startRpc } from "../support/rpc.ts";
import { requireBubblewrap } from "./bubblewrap.ts";

const call = (name, args) => ({ toolCalls: [{ name, arguments: args }] });
const bashStep = (id, command, more = {}) => ({ id, tool: "bash", args: { command }, ...more });

async function installed(names, config = {}, script = [], options = undefined) {
  const { box, model } = await sandboxWithModel(script, options);
  const files = Object.entries(config).map(([name, content]) => [`config/${name}.yaml`, content]);
  box.writeAgent({
    "settings.json": { packages: names.map((name) => `builtin:${name}`) },
    ...Object.fromEntries(files),
  });
  return { box, model };
}

test.each(["guard", "notes", "router", "observe"])("a fault in a project's %s.yaml lets nothing run", async (name) => {
  const { box, model } = await installed([name, "workflow"], {
    "workflow/job": { steps: [bashStep("a", "touch ran")] },
  });
  box.writeProject({ [`.pi/config/${name}.yaml`]: "# a comment\nmisspelt: 1" });
  const fault = `${name}.yaml:2:1: misspelt is not a known key`;
  expect(await box.run(["-a", "-p", "go"])).toMatchObject({ code: 1, stderr: expect.stringContaining(fault) });
  const rpc = startRpc(box, ["-a"]);
  expect(JSON.stringify(await rpc.prompt("go"))).toContain(fault);
  await rpc.prompt("/workflow run job");
  await rpc.waitFor(({ message }) => message?.includes('step "a" failed'));
  expect([model.requests, existsSync(join(box.project, "ran"))]).toEqual([[], false]);
});

test("an emptied list is no fault; a broken link and a value taken for a tag are", async () => {
  const { box } = await installed(["guard"], { guard: "rules:\n  # - { action: deny, tool: bash }\n" });
  await box.ok(["-p", "/guard"]);
  box.writeAgent({ "config/guard.yaml": "hidden:\n  - !old keys\n" });
  expect((await box.run(["-p", "go"])).stderr).toMatch(/guard.yaml:2:5: .*\n.*quote a value that begins with !/);
  box.writeAgent({ "config/guard.yaml": "" });
  symlinkSync("moved-away", join(box.agentDir, "config/guard.yml"));
  expect(await box.run(["-p", "go"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("guard.yml: is not a file"),
  });
});

test("a file with bare CRs is not taken for one comment", async () => {
  const { box } = await installed(["guard"], { guard: "# mine\rmode: read-only\r" });
  expect((await box.ok(["-p", "/guard"])).stderr).toContain("Mode: read-only");
});

test("a rehearsed workflow is reported once, and leaves no step marked as done", async (context) => {
  requireBubblewrap(context);
  const steps = [bashStep("make", "echo made > a"), bashStep("ship", "cp a b", { approve: true })];
  const { box } = await installed(["guard", "workflow"], { "workflow/job": { steps } });
  const { stderr } = await box.run(["-p", "/workflow run job", "--rehearse"]);
  expect(stderr.match(/A real run would:\n- create a/g)).toHaveLength(1);
  expect(readdirSync(box.project)).toEqual([]);
  const waiting = await box.run(["-p", "/workflow run job"]);
  await box.ok(["-p", /\/workflow approve job \w+/.exec(waiting.stderr)[0]]);
  expect(box.read("b")).toBe("made\n");
});

test("guard's rules judge a workflow's command, not the values in it", async () => {
  const rules = [
    { action: "allow", tool: "bash", pattern: "echo *" },
    { action: "deny", tool: "bash" },
  ];
  const steps = [bashStep("say", "echo {{ inputs.text }} > said"), bashStep("other", "touch {{ inputs.text }}")];
  const job = { inputs: { text: { default: "it's (a; b)\nc" } }, steps };
  const { box } = await installed(["guard", "workflow"], { guard: { mode: "full", rules }, "workflow/job": job });
  expect((await box.run(["-p", "/workflow run job"])).stderr).toMatch(/step "other" failed.*\n.*Refused by guard/);
  expect(box.read("said")).toBe("it's (a; b)\nc\n");
});

test("guard's limits count each run of a workflow as a whole", async () => {
  const steps = ["a", "b", "c"].map((id) => bashStep(id, `echo ${id} >> log`, { repeatable: true }));
  const guard = { mode: "full", limits: { callsPerTool: 2 } };
  const { box } = await installed(["guard", "workflow"], {
    guard,
    "workflow/job": { steps },
    "workflow/short": { steps: steps.slice(0, 2) },
  });
  expect(await box.run(["-p", "/workflow run job"])).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("Done:\n- bash echo a >> log\n- bash echo b >> log"),
  });
  await box.ok(["-p", "/workflow run short", "/workflow run job"]);
  expect(box.read("log")).toBe("a\nb\na\nb\nc\n");
});

test("a guarded workflow falls back, confines its script tool, and is logged", async (context) => {
  requireBubblewrap(context);
  const input = { properties: { path: { type: "string" } }, required: ["path"] };
  const steps = [
    { id: "name", prompt: "Name a file" },
    { id: "inside", tool: "mark", args: { path: "{{ steps.name }}" } },
    { id: "outside", tool: "mark", args: { path: "../home/.pi/agent/{{ steps.name }}" } },
  ];
  const config = {
    router: { fallback: ["scripted/spare"] },
    "script-tools/mark": { name: "mark", description: "d", input, command: ["touch", "{{path}}"] },
    "workflow/job": { steps },
  };
  const names = ["workflow", "script-tools", "router", "observe", "guard"];
  const models = [{ id: "scripted" }, { id: "spare" }];
  const { box } = await installed(names, config, [{ status: 503 }, "made"], { models });
  expect(await box.run(["-p", "/workflow run job"])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/switched to scripted\/spare[\s\S]*"outside" failed[\s\S]*Read-only/),
  });
  expect([box.project, box.agentDir].map((dir) => existsSync(join(dir, "made")))).toEqual([true, false]);
  const log = box.read(join(box.agentDir, "pier/observe/audit.jsonl"));
  expect(log.match(/(?<="status":")\w+/g)).toEqual(["ok", "error"]);
});

test("an approval shows all that will run", async () => {
  const command = "echo https://$(whoami)@host \x1b]0;hidden\x07 \u200b";
  const { box } = await installed(["workflow"], {
    "workflow/job": { steps: [bashStep("a", command, { approve: true })] },
  });
  const { stderr } = await box.run(["-p", "/workflow run job"]);
  expect(stderr).toContain("echo https://$(whoami)@host \\u{1b}]0;hidden\\u{7} \\u{200b}");
});

test("a script tool gets no hidden file, and its secret reaches no model, session or log", async () => {
  const input = { properties: { path: { type: "string" } }, required: ["path"] };
  const command = ["sh", "-c", 'echo "$PASS"; cat "$1"', "sh", "{{path}}"];
  const show = { name: "show", description: "d", input, command, secrets: { PASS: { env: "ODD_NAME" } } };
  const script = [call("show", { path: "~/.pi/agent/models.json" }), call("show", { path: "a" }), "done"];
  const { box, model } = await installed(["guard", "script-tools", "observe"], { "script-tools/show": show }, script);
  box.writeProject({ a: "text" });
  await box.ok(["-p", "go"], { env: { ODD_NAME: "hush-hush" } });
  expect(model.requests.slice(1).map(({ lastText }) => lastText)).toEqual([
    expect.stringContaining("is hidden"),
    "[redacted]\ntext",
  ]);
  const records = readdirSync(box.agentDir, { recursive: true }).filter((name) => name.endsWith(".jsonl"));
  expect(records).toHaveLength(2);
  for (const name of records) expect(readFileSync(join(box.agentDir, name), "utf8")).not.toContain("hush-hush");
});

test("a workflow cannot run a script tool without the limit that a project's broken file sets", async () => {
  const tool = { name: "mark", description: "d", command: ["touch", "ran"] };
  const { box } = await installed(["script-tools", "workflow"], {
    "script-tools/mark": tool,
    "workflow/job": { steps: [{ id: "a", tool: "mark" }] },
  });
  box.writeProject({ ".pi/config/script-tools/mark.yaml": "name: mark\nnetwork: no" });
  expect(await box.run(["-a", "-p", "/workflow run job"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("mark.yaml:2:1"),
  });
  expect(existsSync(join(box.project, "ran"))).toBe(false);
  box.writeAgent({ "config/script-tools/mark.yaml": "name: [" });
  expect((await box.run(["-p", "/workflow run job"])).stderr).toMatch(/mark.yaml:1:[\s\S]*needs the tool "mark"/);
});

test("a note outlasts the light model's summary, and planning works in read-only mode", async () => {
  const models = [{ id: "scripted" }, { id: "light" }, { id: "strong" }];
  const script = [
    call("plan", { task: "t" }),
    "the plan",
    { ...call("read", { path: "a" }), usage: { input: 127_000, output: 1 } },
    "a summary",
    "done",
  ];
  const router = { plan: "scripted/strong", summary: "scripted/light" };
  const { box, model } = await installed([], { router }, script, { models });
  const packages = ["guard", "notes", "router"].map((name) => `builtin:${name}`);
  box.writeAgent({ "settings.json": { packages, compaction: { keepRecentTokens: 10 } } });
  box.writeProject({ a: "word ".repeat(100) });
  await box.ok(["-p", "/notes constraint Keep v2", "go", "--guard", "read-only"]);
  expect(model.requests.map((request) => request.model)).toEqual([
    "scripted",
    "strong",
    "scripted",
    "light",
    "scripted",
  ]);
  expect(model.requests[4].messages[1].text).toContain("Keep v2");
});
