import { rmSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loaded, skill, theme } from "../resources/support.ts";
import { extensionSource } from "../support/registry.ts";
import { MARK, MARKING_EXTENSION, project } from "./support.ts";

const FILES = {
  ".pi/settings.json": { packages: ["../kit"], extensions: ["../tools/listed.ts"] },
  ".pi/config/guard.yaml": "deny: [rm]\n",
  ".pi/extensions/main.ts": `import "../../src/shared.js";\nimport "dep";\n${MARKING_EXTENSION}export const later = () => import("../../src/lazy.ts");`,
  ".pi/extensions/NOTES.md": "Notes",
  ".pi/skills/a/SKILL.md": skill("a"),
  ".pi/themes/t.json": theme("t"),
  "src/shared.ts": 'import data from "./data.json";\nexport default data;\n',
  "src/data.json": { a: 1 },
  "src/lazy.ts": "export {};",
  "src/unrelated.ts": "export {};",
  "src/target.ts": "export default () => {};",
  "node_modules/dep/index.js": 'require("./inner.js");',
  "node_modules/dep/inner.js": "",
  "tools/listed.ts": "export default () => {};",
  "kit/package.json": { pi: { extensions: ["index.ts"], themes: ["look.json"], prompts: ["*.md"] } },
  "kit/index.ts": "export default () => {};",
  "kit/plugins/computed.js": "",
  "kit/look.json": theme("look"),
  "kit/ask.md": "Ask",
};

async function trustedProject() {
  const made = await project(FILES);
  symlinkSync("../../src/target.ts", join(made.box.project, ".pi/extensions/linked.ts"));
  await made.box.ok(["trust", "--yes"]);
  return made;
}

test("a change to any settings, lock or code is noticed, however the code is reached", async () => {
  const { box, status } = await trustedProject();
  const existing = [
    ...[
      ".pi/settings.json",
      ".pi/config/guard.yaml",
      ".pi/extensions/main.ts",
      "src/shared.ts",
      "src/data.json",
      "src/lazy.ts",
    ],
    ...[
      "src/target.ts",
      "node_modules/dep/inner.js",
      "tools/listed.ts",
      "kit/package.json",
      "kit/index.ts",
      "kit/plugins/computed.js",
    ],
  ];
  const added = [
    ".pi/pi-lock.json",
    ".pi/mcp.json",
    ".pi/extensions/new.ts",
    ".pi/extensions/.gitignore",
    ".pi/extensions/run.sh",
  ];
  for (const path of existing) box.writeProject({ [path]: `${box.read(path)}\n` });
  for (const path of added) box.writeProject({ [path]: "\n" });
  const { state, changes } = await status();
  expect(state).toBe("changed");
  expect(changes.map(({ path }) => path)).toEqual([...existing, ...added, ".pi/extensions/linked.ts"].sort());
});

test("Markdown, themes, times and files that no extension imports keep the trust", async () => {
  const { box, run } = await trustedProject();
  box.writeProject({
    ".pi/extensions/NOTES.md": "More",
    ".pi/skills/b/SKILL.md": skill("b"),
    ".pi/prompts/p.md": "P",
    ".pi/SYSTEM.md": "S",
    ".pi/themes/t.json": theme("renamed"),
    "kit/look.json": theme("other"),
    "kit/more.md": "More",
    "src/unrelated.ts": MARK,
  });
  utimesSync(join(box.project, ".pi/extensions/main.ts"), 1, 1);
  expect(await run()).toMatchObject({ code: 0, ran: true, stderr: "" });
});

test("after a change print mode stops, RPC starts without the project, and pi trust shows the diff", async () => {
  const { box, model, run, hasRun } = await trustedProject();
  box.writeProject({ "src/shared.ts": `${box.read("src/shared.ts")}steal("\x1b[2K");\r// harmless\n` });
  const result = await run();
  expect(result).toMatchObject({ code: 1, ran: false, stdout: "" });
  expect(result.stderr).toContain("has changed since you trusted it, so it was not loaded: src/shared.ts");
  expect(model.requests).toEqual([]);
  expect(await loaded(box)).toMatchObject({ names: [], stderr: expect.stringContaining("has changed") });
  expect(hasRun()).toBe(false);
  const { stdout } = await box.ok(["trust", "--status"]);
  expect(stdout).toContain("modified src/shared.ts");
  expect(stdout).toContain('+steal("\\u{1b}[2K");\\u{d}// harmless');
});

test.each([
  ["a removed extension", (box) => rmSync(join(box.project, ".pi/extensions/linked.ts"))],
  ["a dependency shadowed by a nearer one", (box) => box.writeProject({ ".pi/node_modules/dep/index.js": MARK })],
  ["a .js file put beside the .ts one that was imported", (box) => box.writeProject({ "src/shared.js": MARK })],
  [
    "a dependency's new main file",
    (box) => box.writeProject({ "node_modules/dep/package.json": { main: "x.js" }, "node_modules/dep/x.js": MARK }),
  ],
])("%s withdraws the trust", async (_, change) => {
  const { box, run } = await trustedProject();
  expect((await run()).code).toBe(0);
  change(box);
  expect(await run()).toMatchObject({ code: 1, ran: false });
});

test("undoing a change restores the trust", async () => {
  const { box, run } = await trustedProject();
  box.writeProject({ "src/lazy.ts": "changed" });
  expect((await run()).code).toBe(1);
  box.writeProject({ "src/lazy.ts": FILES["src/lazy.ts"] });
  expect((await run()).ran).toBe(true);
});

test("a personal extension that the project only switches off can be edited freely", async () => {
  const { box, status } = await project({ ".pi/settings.json": { extensions: ["-~/.pi/agent/extensions/mine.ts"] } });
  box.writeAgent({ "extensions/mine.ts": MARKING_EXTENSION });
  await box.ok(["trust", "--yes"]);
  box.writeAgent({ "extensions/mine.ts": extensionSource("mine") });
  expect((await status()).state).toBe("trusted");
  expect(await loaded(box)).toMatchObject({ names: [], stderr: "" });
});

test("the diff masks a password, but not code that poses as one", async () => {
  const { box } = await trustedProject();
  box.writeProject({ "src/lazy.ts": 'fetch("https://me:hunter2@host/");\nlet a="://";steal();a="@";\n' });
  const { stdout } = await box.ok(["trust", "--status"]);
  expect(stdout).toContain('+fetch("https://***@host/");\n  +let a="://";steal();a="@";');
  await box.ok(["trust", "--yes"]);
  const kept = box.read(join(box.agentDir, "pier/trust", box.project, "%texts.json"));
  expect(kept).toContain("steal()");
  expect(kept).not.toContain("hunter2");
});

test("the diff spells out whatever a terminal would hide or obey", async () => {
  const { box } = await trustedProject();
  box.writeProject({
    "src/lazy.ts": "/*\0\x1b]0;*/steal();/*\x07\r\u202e\u200b\u{e0101}\u2028*/\n",
    ".pi/extensions/not_node_modules/index.ts": "hidden();\n",
  });
  const { stdout } = await box.ok(["trust", "--status"]);
  expect(stdout).toContain(String.raw`+/*\u{0}\u{1b}]0;*/steal();/*\u{7}\u{d}\u{202e}\u{200b}\u{e0101}\u{2028}*/`);
  expect(stdout).toContain("+hidden();");
});

test("a shell that the project brings is code", async () => {
  const { box, status } = await project({ ".pi/settings.json": { shellPath: "bin/sh" }, "bin/sh": "one" });
  await box.ok(["trust", "--yes"]);
  box.writeProject({ "bin/sh": "two" });
  expect((await status()).state).toBe("changed");
});

test("a template that arrives as a link to a key is not loaded", async () => {
  const { box } = await project({ ".pi/prompts/plain.md": "Plain", "docs/shared.md": "Shared" });
  await box.ok(["trust", "--yes"]);
  box.writeAgent({ key: "secret" });
  symlinkSync(join(box.agentDir, "key"), join(box.project, ".pi/prompts/review.md"));
  symlinkSync(join(box.project, "docs/shared.md"), join(box.project, ".pi/prompts/linked.md"));
  expect(await loaded(box)).toMatchObject({
    names: ["linked", "plain"],
    stderr: expect.stringContaining("not Markdown"),
  });
});
