import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { extensionSource, registry } from "../support/registry.ts";
import { sandbox, writeTree } from "../support/sandbox.ts";
import { connectModel, loaded, skill, theme } from "./support.ts";

/** A sandbox with one local package in the user's settings. */
function withPackage(files, entry = {}) {
  const box = sandbox();
  const root = writeTree(join(box.root, "kit"), files);
  box.writeAgent({ "settings.json": { packages: [{ source: root, ...entry }] } });
  return { box, root };
}

test("conventional folders load entry points and skills, and nothing beside them", async () => {
  const { box } = withPackage({
    "extensions/single.ts": extensionSource("single"),
    "extensions/single.test.ts": "throw new Error('a test')",
    "extensions/types.d.ts": "export {}",
    "extensions/folder/index.ts": extensionSource("folder"),
    "extensions/folder/helper.ts": "throw new Error('a helper')",
    "extensions/nested/package.json": { pi: { extensions: ["./src/main.ts"] } },
    "extensions/nested/src/main.ts": extensionSource("nested"),
    "skills/README.md": "# Skills",
    "skills/notes.md": "No frontmatter",
    "skills/loose.md": skill("loose"),
    "skills/group/deep/SKILL.md": skill("deep"),
    "skills/group/deep/references/SKILL.md": skill("reference"),
    "skills/lower/skill.md": skill("lower"),
    "skills/folder/SKILL.md": "---\nname: unlike-its-folder\ndescription: d\nunknown: key\n---\n",
    "skills/node_modules/dep/SKILL.md": skill("dep"),
    "skills/.gitignore": "drafts/\n",
    "skills/drafts/one/SKILL.md": skill("draft"),
    "prompts/more/review.md": "Review",
  });
  const { names, stderr } = await loaded(box);
  expect(names).toEqual([
    "folder",
    "nested",
    "review",
    "single",
    "skill:deep",
    "skill:loose",
    "skill:lower",
    "skill:unlike-its-folder",
  ]);
  expect(stderr).toBe("");
});

const GLOBBED = {
  "package.json": { pi: { extensions: ["src/**/*.ext.ts", "!**/legacy.ext.ts"], skills: ["./s/*"], prompts: [] } },
  "src/a.ext.ts": extensionSource("a"),
  "src/x/y/b.ext.ts": extensionSource("b"),
  "src/x/legacy.ext.ts": extensionSource("legacy"),
  "s/one/SKILL.md": skill("one"),
  "s/two/SKILL.md": skill("two"),
  "prompts/unlisted.md": "Text",
};

test.each([
  [{}, ["a", "b", "skill:one", "skill:two"]],
  [{ extensions: [], skills: ["!two"] }, ["skill:one"]],
  [
    { extensions: ["src/x/**", "+src/x/legacy.ext.ts"], prompts: ["prompts/unlisted.md"], skills: ["-s/one"] },
    ["b", "skill:two"],
  ],
  [{ extensions: ["!*.ts", "+./src/a.ext.ts"], skills: ["+s/one/SKILL.md", "-s/one"] }, ["a", "skill:two"]],
])("a manifest's globs expand, and the filter %j only narrows them", async (filter, expected) => {
  expect((await loaded(withPackage(GLOBBED, filter).box)).names).toEqual(expected);
});

test("a project's autoload:false entry adjusts the user's package", async () => {
  const { box, root } = withPackage(GLOBBED, { extensions: ["!b.ext.ts"] });
  const delta = { source: root, autoload: false, extensions: ["+src/x/y/b.ext.ts"], skills: ["-s/two"] };
  box.writeProject({ ".pi/settings.json": { packages: [delta] } });
  expect((await loaded(box, ["--approve"])).names).toEqual(["a", "b", "skill:one"]);
});

test("a malformed list or a missing folder warns at start, with its line, and refuses an install", async () => {
  const manifest = { pi: { skills: ["./skills", "./gone"], prompts: "./prompts" } };
  const { box, root } = withPackage({ "package.json": manifest, "skills/a/SKILL.md": skill("a") });
  const { print } = await connectModel(box);
  const { code, stderr } = await print();
  expect(stderr).toContain(`warning: ${root}/package.json:5: "pi.skills" lists ./gone, which does not exist`);
  expect(stderr).toContain(`warning: ${root}/package.json:7: "pi.prompts" must be a list of strings`);
  expect(code).toBe(0);
  expect(await sandbox().run(["install", root])).toMatchObject({ code: 1, stderr: expect.stringContaining("./gone") });
});

test("a missing extension stops an unattended run, unless extensions are off or --skip-broken is given", async () => {
  const box = sandbox();
  const { model, print } = await connectModel(box);
  box.writeAgent({ "settings.json": { extensions: ["gate.ts"] } });
  expect(await print()).toMatchObject({ code: 1, stderr: expect.stringContaining("gate.ts: no such extension") });
  expect(model.requests).toEqual([]);
  expect((await print(["--skip-broken", "hi"])).code).toBe(0);
  expect((await print(["--no-extensions", "hi"])).code).toBe(0);
});

test("a package with an import that does not resolve is named with its fix, and the others load", async () => {
  const npm = await registry();
  npm.publish({ name: "good", version: "1.0.0" }, { "extensions/a.ts": extensionSource("good") });
  npm.publish({ name: "bad", version: "1.0.0" }, { "extensions/a.ts": `import "absent";\n${extensionSource("bad")}` });
  const box = sandbox(npm.env);
  await box.ok(["install", "npm:bad", "npm:good"]);
  const { names, stderr } = await loaded(box);
  expect(names).toEqual(["good"]);
  expect(stderr).toMatch(/a\.ts:1:\d+: an extension of npm:bad did not load/);
  expect(stderr).toContain("`pi disable npm:bad`");
});

test("a manifest path cannot leave the package", async () => {
  const { box, root } = withPackage({
    "package.json": { pi: { prompts: ["../secret.md", "../*.md", "{..,x}/secret.md"] } },
    "../secret.md": "Secret",
  });
  const { names, stderr } = await loaded(box);
  expect(names).toEqual([]);
  expect(stderr).toContain("outside the package");
  expect((await sandbox().run(["install", root])).code).toBe(1);
});

test("a folder with one SKILL.md installs, and an empty one or a plain library does not", async () => {
  const npm = await registry();
  npm.publish({ name: "library", version: "1.0.0" }, { "index.js": "module.exports = () => {}" });
  const box = sandbox(npm.env);
  await box.ok(["install", writeTree(join(box.root, "solo"), { "SKILL.md": skill("solo") })]);
  for (const source of [writeTree(join(box.root, "empty"), {}), "npm:library"]) {
    expect(await box.run(["install", source])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("holds no usable"),
    });
  }
  expect((await loaded(box)).names).toEqual(["skill:solo"]);
});

test("an index beside a SKILL.md is an extension only if it has a default export", async () => {
  const both = withPackage({ "SKILL.md": skill("tidy"), "index.ts": extensionSource("own") });
  expect(await loaded(both.box)).toMatchObject({ names: ["own", "skill:tidy"], stderr: "" });
  const script = withPackage({ "SKILL.md": skill("tidy"), "index.js": "throw new Error('a script')" });
  expect(await loaded(script.box)).toMatchObject({ names: ["skill:tidy"], stderr: "" });
});

test("links are followed, loops end, and a skill that is reached twice loads once without a word", async () => {
  const box = sandbox();
  const skills = join(
    box.writeAgent({ "skills/a/SKILL.md": skill("a"), "skills/group/b/SKILL.md": skill("b") }),
    "skills",
  );
  writeTree(box.root, { "elsewhere/c/SKILL.md": skill("c") });
  mkdirSync(join(box.home, ".agents/skills"), { recursive: true });
  const links = {
    loop: ".",
    "group/up": "..",
    self: "self",
    dangling: "nowhere",
    c: join(box.root, "elsewhere/c"),
    again: "a",
  };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(skills, name));
  symlinkSync(join(skills, "a"), join(box.home, ".agents/skills/a"));
  expect(await loaded(box)).toMatchObject({ names: ["skill:a", "skill:b", "skill:c"], stderr: "" });
});

test("of one name, the flag's wins, then the project's, the user's and a package's", async () => {
  const files = (who, prefix = "") => ({
    [`${prefix}skills/same/SKILL.md`]: skill("same", who),
    [`${prefix}prompts/same.md`]: who,
    [`${prefix}themes/same.json`]: theme("same"),
  });
  const { box, root } = withPackage(files("package"));
  const flags = writeTree(join(box.root, "flags"), files("flag"));
  const winner = async (args, dir) => {
    const { byName, stderr } = await loaded(box, args);
    if (dir)
      expect(stderr).toContain(
        `${root}/themes/same.json: not loaded, because the theme "same" comes from ${dir}/themes/same.json`,
      );
    return [byName["skill:same"].description, byName.same.description];
  };
  expect(await winner([])).toEqual(["package", "package"]);
  box.writeAgent(files("user"));
  box.writeProject(files("project", ".pi/"));
  expect(await winner(["--no-approve"], box.agentDir)).toEqual(["user", "user"]);
  expect(await winner(["--approve"], join(box.project, ".pi"))).toEqual(["project", "project"]);
  const args = [
    "--skill",
    `${flags}/skills`,
    "--prompt-template",
    `${flags}/prompts/same.md`,
    "--theme",
    `${flags}/themes`,
  ];
  expect(await winner(["--approve", ...args], flags)).toEqual(["flag", "flag"]);
});

test("a working copy given to -e takes the place of the installed package, whole or by file", async () => {
  const files = (who) => ({
    "package.json": { name: "kit" },
    "extensions/a.ts": extensionSource("a", who),
    "extensions/b.ts": extensionSource("b", who),
  });
  const { box } = withPackage(files("installed"));
  const copy = writeTree(join(box.root, "copy"), files("copy"));
  const descriptions = async (source) => {
    const { names, byName } = await loaded(box, ["-e", source]);
    return names.map((name) => `${name} ${byName[name].description}`);
  };
  expect(await descriptions(copy)).toEqual(["a copy", "b copy"]);
  expect(await descriptions(join(copy, "extensions/a.ts"))).toEqual(["a copy", "b installed"]);
});

test("settings name paths and exclusions, with ~ after the prefix too", async () => {
  const box = sandbox();
  writeTree(box.home, {
    ".agents/skills/kept/SKILL.md": skill("kept"),
    ".agents/skills/dropped/SKILL.md": skill("dropped"),
    "more/x/extra.md": "Extra",
  });
  box.writeAgent({
    "settings.json": {
      skills: ["!~/.agents/skills/drop*"],
      prompts: ["~/more", "-prompts/off.md"],
      extensions: ["-builtin:mcp"],
    },
    "prompts/off.md": "Off",
    "prompts/on.md": "On",
    "prompts/nested/unseen.md": "Only direct children load here",
  });
  expect(await loaded(box)).toMatchObject({ names: ["extra", "on", "skill:kept"], stderr: "" });
});

test("an unusable skill, template or theme warns with file and line, and the run goes on", async () => {
  const box = sandbox();
  const { print } = await connectModel(box);
  const circular = { ...theme("t"), vars: { a: "b", b: "a" } };
  circular.colors = Object.fromEntries(Object.keys(circular.colors).map((token) => [token, "a"]));
  box.writeAgent({
    "skills/a/SKILL.md": "---\nname: a\n---\nBody",
    "prompts/p.md": '---\nargument-hint: x\ndescription: "open\n---\nBody',
    "themes/syntax.json": '{\n  "name": "x"\n  "colors": {}\n}',
    "themes/partial.json": { name: "partial", colors: { accent: "#fff" } },
    "themes/circular.json": circular,
  });
  const { code, stderr } = await print();
  expect(code).toBe(0);
  expect(stderr).toContain("SKILL.md:2: the skill has no description");
  expect(stderr).toContain("p.md:3: invalid frontmatter");
  expect(stderr).toContain("syntax.json:3:3: invalid JSON: comma expected");
  expect(stderr).toContain('partial.json:3: invalid theme: "colors" lacks border,');
  expect(stderr).toMatch(/circular\.json:\d+: invalid theme: the variable "a" refers to itself/);
});

test("2,000 skills load, and their bodies stay out of the prompt", async () => {
  const box = sandbox();
  const { model, print } = await connectModel(box);
  box.writeAgent(Object.fromEntries(Array.from({ length: 2000 }, (_, n) => [`skills/s${n}/SKILL.md`, skill(`s${n}`)])));
  expect(await print()).toMatchObject({ code: 0, stderr: "" });
  expect(model.requests[0].system).toContain("s1999");
  expect(model.requests[0].system).not.toContain("Do s1999");
});

test("what an extension contributes ranks last, and the built-in skill can be replaced or switched off", async () => {
  const box = sandbox();
  const more = writeTree(join(box.root, "more"), {
    "same/SKILL.md": skill("same", "contributed"),
    "new/SKILL.md": skill("new"),
  });
  box.writeAgent({
    "extensions/add.ts": `export default (pi) => pi.on("resources_discover", () => ({ skillPaths: [${JSON.stringify(more)}] }));`,
    "skills/same/SKILL.md": skill("same", "own"),
  });
  const { names, byName } = await loaded(box);
  expect([names, byName["skill:same"].description]).toEqual([["skill:new", "skill:same"], "own"]);
  expect(byName).toHaveProperty("skill:writing-extensions");

  const other = sandbox();
  other.writeAgent({ "settings.json": { skills: ["!writing-extensions"] } });
  expect((await loaded(other)).byName).toEqual({});
  other.writeAgent({ "settings.json": {}, "skills/mine/SKILL.md": skill("writing-extensions") });
  expect(await loaded(other)).toMatchObject({ names: ["skill:writing-extensions"], stderr: "" });
});

test("an extension given to -e has the command line as its source", async () => {
  const box = sandbox();
  const path = join(box.writeProject({ "a.ts": extensionSource("a") }), "a.ts");
  const { byName } = await loaded(box, ["-e", "a.ts"]);
  expect(byName.a.sourceInfo).toEqual({ path, source: "cli", scope: "temporary", origin: "top-level" });
});
