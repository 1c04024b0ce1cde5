import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { skill, theme } from "../resources/support.ts";
import { extensionSource } from "../support/registry.ts";
import { sandbox } from "../support/sandbox.ts";
import { check } from "./support.ts";

test("a sound package has no findings, even if its extension prints and keeps a timer", async () => {
  const extension = `import { Type } from "typebox";\nimport "node:fs";\nimport type { X } from "types-only";
    console.log(Type.String()); setInterval(() => {}, 1000);\n${extensionSource("a")}`;
  const files = {
    "extensions/a.ts": extension,
    "skills/s/SKILL.md": skill("s"),
    "prompts/p.md": "Review $1",
    "themes/t.json": theme("t"),
  };
  expect(await check(files, {}, { args: ["--strict"] })).toMatchObject({ code: 0, places: [] });
});

test("the manifest's faults are placed", async () => {
  const manifest = {
    name: "Bad Name",
    version: "1",
    dependencies: { typebox: "1", lib: "workspace:*" },
    pi: { prompts: ["gone"], skils: [] },
  };
  const { code, places, stdout } = await check({}, manifest);
  expect(places).toEqual([
    "error manifest package.json:2",
    "error manifest package.json:3",
    "warning dependency package.json:8",
    "error dependency package.json:9",
    "error manifest package.json:13",
    "warning manifest package.json:15",
  ]);
  expect([code, stdout]).toEqual([1, expect.stringContaining('did you mean \\"skills\\"?')]);
});

test("what npm would leave out is an error: resources, imported files, a skill's files and links", async () => {
  const files = {
    "extensions/a.ts": `import "../lib/util.ts";\n${extensionSource("a")}`,
    "lib/util.ts": "export {};",
    "prompts/p.md": "P",
    "skills/s/SKILL.md": `${skill("s")}Run scripts/go.sh\n`,
    "skills/s/scripts/go.sh": "",
    "look.json": theme("t"),
    "themes/.keep": "",
  };
  const prepare = (box) => symlinkSync("../look.json", join(box.project, "themes/t.json"));
  const { stdout, places } = await check(files, { files: ["extensions", "skills/**/*.md", "themes"] }, { prepare });
  expect(places).toEqual([...Array(3).fill("error not-packed package.json:7"), "error not-packed skills/s/SKILL.md:6"]);
  for (const text of ["prompts/p.md would be left out", "imports lib/util.ts", "through a link"])
    expect(stdout).toContain(text);
});

test("skills are held to the specification, and what Pi would read differently is named", async () => {
  const { places } = await check({
    "skills/Bad_Name/SKILL.md": skill("Bad_Name"),
    "skills/colon/SKILL.md": skill("colon", "Use when: asked"),
    "skills/extra/SKILL.md": "---\nname: extra\ndescription: d\nmodel: x\nmetadata: text\n---\nBody",
    "skills/folder/SKILL.md": skill("other"),
    "skills/hash/SKILL.md": skill("hash", "Fix issue #12"),
    "skills/long/SKILL.md": skill("long", "x".repeat(1025)),
    "skills/lower/skill.md": skill("lower"),
    "skills/nameless/SKILL.md": "---\ndescription: d\n---\nBody",
    "skills/silent/SKILL.md": "---\nname: silent\n---\nBody",
    "skills/wrapped/SKILL.md": skill("wrapped", "Goes on\nwith no indent"),
    "skills/z/hash/SKILL.md": skill("hash"),
  });
  expect(places).toEqual([
    "error skill skills/Bad_Name/SKILL.md:2",
    "warning pi-compatibility skills/colon/SKILL.md:3",
    "warning skill skills/extra/SKILL.md:4",
    "error skill skills/extra/SKILL.md:5",
    "error skill skills/folder/SKILL.md:2",
    "warning pi-compatibility skills/hash/SKILL.md:3",
    "error skill skills/long/SKILL.md:3",
    "warning skill skills/lower/skill.md:1",
    "error skill skills/nameless/SKILL.md:1",
    "error skill skills/silent/SKILL.md:2",
    "warning pi-compatibility skills/wrapped/SKILL.md:4",
    "error skill skills/z/hash/SKILL.md:1",
  ]);
});

test("templates and themes are checked", async () => {
  const { places } = await check({
    "prompts/broken.md": '---\ndescription: "open\n---\nBody',
    "prompts/foreign.md": "First\nUse {{args}}",
    "themes/extra.json": { author: "me", ...theme("extra") },
    "themes/wrong.json": { name: "wrong", colors: { accent: "#12" } },
  });
  expect(places).toEqual([
    "error template prompts/broken.md:2",
    "warning template prompts/foreign.md:2",
    "warning pi-compatibility themes/extra.json:2",
    "error theme themes/wrong.json:4",
  ]);
});

test("secrets in packed files are found and never quoted", async () => {
  const token = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
  const files = {
    "prompts/p.md": `Use ghp_${"x".repeat(36)} or sk-your-key-goes-here-0123456789abcdefghij\n${token}`,
    "fixture.ts": `const t = "${token}"; // pi-check: not a secret`,
    ".env": "A=b",
    ".env.example": "A=",
    "ignored.txt": token,
    ".npmignore": "ignored.txt",
  };
  const { places, stdout } = await check(files);
  expect(places).toEqual(["error secret .env:1", "error secret prompts/p.md:2"]);
  expect(stdout).not.toContain(token);
});

test("a single file can be checked, and the plain report gives file, line and fix", async () => {
  const box = sandbox();
  box.writeProject({ "a.ts": 'export default (pi) => pi.on("tool_cal", () => {});' });
  const { code, stdout } = await box.run(["check", "a.ts"]);
  expect(stdout).toContain(
    'error: a.ts:1: there is no event "tool_cal", so its handler will never run\n  hint: did you mean "tool_call"?',
  );
  expect([code, (await box.run(["check", "absent"])).code]).toEqual([1, 1]);
});

test("a folder that the manifest forgets, a dead link in a skill and a file in UTF-16 are named", async () => {
  const files = {
    "skills/s/SKILL.md": `${skill("s")}See [this](references/gone.md).`,
    "prompts/p.md": Buffer.from("\ufeffReview", "utf16le"),
    "themes/t.json": theme("t"),
  };
  const { places } = await check(files, { pi: { skills: ["skills"], prompts: ["prompts"] } });
  expect(places).toEqual([
    "warning manifest package.json:7",
    "error template prompts/p.md:1",
    "warning skill skills/s/SKILL.md:6",
  ]);
});

test("accepted secrets hide no other, and an auth.json is judged by what it holds", async () => {
  const token = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
  const files = {
    "prompts/p.md": `${`${token} pi-check: not a secret\n`.repeat(6)}${token}`,
    "locales/auth.json": { login: "Log in" },
    "auth.json": { acme: { type: "api_key", key: "a1B2c3D4e5F6g7H8i9" } },
  };
  expect((await check(files)).places).toEqual(["error secret auth.json:3", "error secret prompts/p.md:7"]);
});

test("class names, stand-ins and sample .env files are no secrets, but an exported key may be", async () => {
  const files = {
    "prompts/p.md": 'SECRET="production-secret-min-32-chars"\nexport ACME_KEY=a1b2c3d4e5f6a7b8c9d0e1f2',
    "spinner.css": ".sk-folding-cube-item-number-1-before-animation-delay {}",
    ".env.local.example": "A=",
    ".env.dist": "A=",
  };
  expect((await check(files)).places).toEqual(["warning secret prompts/p.md:2"]);
});

test("what loads here but would not for a user, or in Pi, is named", async () => {
  const files = {
    "extensions/a.ts": extensionSource("a"),
    "extensions/a.test.ts": "",
    "prompts/p.md": "---\nargument_hint: x\n---\nIt costs $50",
    "prompts/two words.md": "P",
    "skills/s/SKILL.md": skill("s", "d\ndisable-model-invocation: yes\nallowed-tools: [Bash]\nmetadata:"),
    "themes/t.jsonc": "{}",
  };
  const prepare = (box) => {
    const pi = {
      extensions: ["extensions"],
      skills: [`${box.project}/skills`],
      prompts: ["prompts"],
      themes: ["themes"],
    };
    box.writeProject({ "package.json": { private: true, pi } });
  };
  expect((await check(files, {}, { args: ["--no-load"], prepare })).places).toEqual([
    "warning pi-compatibility extensions/a.test.ts:1",
    "error manifest package.json:8",
    "warning manifest package.json:14",
    "warning template prompts/p.md:2",
    "warning pi-compatibility prompts/p.md:4",
    "warning pi-compatibility prompts/two words.md:1",
    "warning pi-compatibility skills/s/SKILL.md:4",
    "warning skill skills/s/SKILL.md:5",
  ]);
});

test("a plugin's manifest must be packed, and the plugin is not told to take the keyword", async () => {
  const files = { ".claude-plugin/plugin.json": { name: "kit" }, "skills/s/SKILL.md": skill("s") };
  expect((await check(files, { keywords: [], files: ["skills"] })).places).toEqual(["error not-packed package.json:5"]);
});

test.each([
  ["package.json", "skills/s/SKILL.md"],
  ["skills", "s/SKILL.md"],
])("pi check %s finds the skills", async (path, file) => {
  const { places } = await check({ "skills/s/SKILL.md": skill("other") }, {}, { args: [path] });
  expect(places).toEqual([`error skill ${file}:2`]);
});
