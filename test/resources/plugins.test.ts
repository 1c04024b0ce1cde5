import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { expandPluginBody } from "../../src/core/prompts/plugin-arguments.ts";
import { createRepository } from "../support/git.ts";
import { sandbox, writeTree } from "../support/sandbox.ts";
import { connectModel, loaded, skill } from "./support.ts";

const SCHEMA = "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json";

test.each([
  ["$0 then $1", 'a "b c"', "a then b c"],
  ["$ARGUMENTS[1], $ARGUMENTS", "a b", "b, a b"],
  ["Old style: $1 and $2", "a b", "Old style: a and b"],
  ["Fix $issue on $branch-next, not $HOME", "12 main", "Fix 12 on main-next, not $HOME", ["issue", "branch"]],
  ["No placeholder", "extra words", "No placeholder\n\nARGUMENTS: extra words"],
  ["It costs $50 or \\$0: $ARGUMENTS", "$1", "It costs $50 or $0: $1"],
  ["${CLAUDE_PLUGIN_ROOT}/x ${CLAUDE_SESSION_ID} ${OTHER} $@", "", "/plugin/x id ${OTHER} $@"],
])("Claude Code's rules fill %j", (body, typed, expected, argumentNames = []) => {
  expect(
    expandPluginBody(body, typed, { plugin: { name: "p", root: "/plugin", argumentNames }, cwd: "/", sessionId: "id" }),
  ).toBe(expected);
});

test("a Claude Code plugin's skills and commands load, its shell never runs, and the rest is named", async () => {
  const box = sandbox();
  const { model, print } = await connectModel(box);
  const root = writeTree(join(box.root, "folder"), {
    ".claude-plugin/plugin.json": { name: "kit", skills: "./extra", mcpServers: { a: {} } },
    "commands/review.md": "---\nargument-hint: [pr] [focus]\n---\nReview $0 for $1. !`touch ran`",
    "skills/plain/SKILL.md": "Explain $ARGUMENTS from ${CLAUDE_SKILL_DIR}.",
    "extra/added/SKILL.md": skill("added"),
    "agents/helper.md": "Agent",
    "hooks/hooks.json": {},
  });
  const { stdout, stderr } = await box.ok(["install", root]);
  expect(stdout + stderr).toContain("agents (agents), hooks (hooks/hooks.json), MCP servers");
  expect((await loaded(box)).names).toEqual(["kit:review", "skill:added", "skill:plain"]);

  await print(["/kit:review 12 speed", "/review 13 size", "/kit:plain this", "/skill:plain that"]);
  const [first, second, third, fourth] = model.requests.map(({ lastText }) => lastText);
  expect([first, second]).toEqual(["Review 12 for speed. !`touch ran`", "Review 13 for size. !`touch ran`"]);
  expect(third).toContain(`Explain this from ${root}/skills/plain.`);
  expect(fourth).toContain("Explain that from");
  expect(existsSync(join(box.project, "ran"))).toBe(false);
});

test("a plugin with no manifest takes its repository's name, and a taken skill name gets the prefix", async () => {
  const box = sandbox();
  const { url } = createRepository(join(box.root, "tools"), {
    "commands/go.md": "Go",
    "skills/same/SKILL.md": skill("same"),
  });
  box.writeAgent({ "skills/same/SKILL.md": skill("same") });
  await box.ok(["install", url]);
  expect(await loaded(box)).toMatchObject({ names: ["skill:same", "skill:tools:same", "tools:go"], stderr: "" });
});

test("a marketplace's plugins install by name, each with its own parts", async () => {
  const box = sandbox();
  const plugins = [
    { name: "docs", source: "./", strict: false, skills: ["./all/pdf"] },
    { name: "ops", source: "./plugins/ops", commands: ["./custom/deploy.md"] },
  ];
  const { url } = createRepository(join(box.root, "market"), {
    ".claude-plugin/marketplace.json": { name: "market", owner: { name: "o" }, plugins },
    "all/pdf/SKILL.md": skill("pdf"),
    "all/other/SKILL.md": skill("other"),
    "plugins/ops/custom/deploy.md": "Deploy",
    "plugins/ops/commands/replaced.md": "Replaced",
  });
  expect(await box.run(["install", url])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("one of docs, ops"),
  });
  await box.ok(["install", `plugin:docs@${url}`, `plugin:ops@${url}`]);
  expect((await loaded(box)).names).toEqual(["ops:deploy", "skill:pdf"]);
});

test("an Agent Plugin gives the skills directly under skills/, and its extensions key is not code", async () => {
  const box = sandbox();
  const root = writeTree(join(box.root, "plugin"), {
    "plugin.json": {
      $schema: SCHEMA,
      name: "acme.tools",
      extensions: { "com.acme": { main: "./x.js" } },
      colour: "red",
    },
    "skills/good/SKILL.md": skill("good"),
    "skills/invalid/SKILL.md": "No frontmatter",
    "skills/group/deep/SKILL.md": skill("deep"),
    "mcp.json": {},
  });
  const { stdout, stderr } = await box.ok(["install", root]);
  expect(stdout + stderr).toContain('MCP servers (mcp.json), the unknown key "colour"');
  symlinkSync(writeTree(join(box.root, "outside"), { "SKILL.md": skill("outside") }), join(root, "skills/outside"));
  expect(await loaded(box)).toMatchObject({ names: ["skill:good"], stderr: expect.stringContaining("leads outside") });

  writeTree(root, { "plugin.json": { $schema: SCHEMA.replace("1.0.0", "2.0.0"), name: "acme" } });
  expect((await sandbox().run(["install", root])).stderr).toContain("Pier reads Agent Plugins 1.0.0");
});

test("a command is named by its subfolders, or by its key in the manifest", async () => {
  const box = sandbox();
  const nested = writeTree(join(box.root, "nested"), { "commands/git/list.md": "A", "commands/db/list.md": "B" });
  const commands = { status: { source: "./docs/x.md" }, about: { content: "Inline" } };
  const mapped = writeTree(join(box.root, "mapped"), {
    ".claude-plugin/plugin.json": { name: "m", commands },
    "docs/x.md": "X",
  });
  const { stdout, stderr } = await box.ok(["install", nested, mapped]);
  expect(stdout + stderr).toContain('inline command "about"');
  expect(await loaded(box)).toMatchObject({ names: ["m:status", "nested:db:list", "nested:git:list"], stderr: "" });
});
