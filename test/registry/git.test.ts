import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, chmodSync, existsSync, readdirSync, renameSync, statSync, symlinkSync } from "node:fs";
import { createRequire } from "node:module";
import { createServer } from "node:net";
import { constants } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createRepository } from "../support/git.ts";
import { extensionSource } from "../support/registry.ts";
import { writeTree } from "../support/sandbox.ts";
import { setUp, skill, toolRepository } from "./support.ts";

test("an update goes by the commit, does nothing without a new one, and says when it could not ask", async () => {
  const { box, list, commands } = await setUp();
  const repository = toolRepository(box);
  await box.ok(["install", repository.url]);
  const [{ path, commit }] = await list();
  expect(commit).toBe(repository.firstCommit);
  const { ino } = statSync(path);
  expect((await box.ok(["update"])).stdout).toContain("Unchanged");
  expect(statSync(path).ino).toBe(ino);

  const next = repository.release("two");
  expect((await box.ok(["outdated"])).stdout).toContain(next.slice(0, 7));
  expect((await box.ok(["diff", "tool"])).stdout).toMatch(/^-.*"one"[\s\S]*^\+.*"two"/m);
  await box.ok(["update"]);
  renameSync(repository.dir, `${repository.dir}-gone`);
  expect(await box.run(["update"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("could not read the repository"),
  });
  expect(await commands()).toMatchObject({ tool: "two" });
});

test("the lock holds a tag's commit when the tag moves, even where the server sends only what refs name", async () => {
  const { box, files, projectDir, machine } = await setUp();
  const repository = toolRepository(box);
  repository.git("tag", "-a", "v1", "-m", "v1");
  await box.ok(["install", "-l", `${repository.url}@v1`]);
  const [settings, lock] = files(projectDir);
  expect(lock).not.toContain(box.root);
  repository.release("moved");
  repository.git("tag", "-f", "v1");
  const other = machine();
  other.box.writeProject({ ".pi/settings.json": settings, ".pi/pi-lock.json": lock });
  writeTree(other.box.home, { ".gitconfig": "[protocol]\nversion = 0\n" });
  expect(await other.commands(["--approve"])).toMatchObject({ tool: "one" });
  await other.box.ok(["update", "--approve"]);
  expect(await other.commands(["--approve"])).toMatchObject({ tool: "moved" });
});

test("another tag moves the files and keeps the filters; a short commit works; a missing ref changes nothing", async () => {
  const { box, settings, list, files } = await setUp();
  const repository = toolRepository(box, "one", { "skills/a/SKILL.md": skill("a") });
  repository.git("tag", "v1");
  const second = repository.release("two");
  repository.git("tag", "v2");
  box.writeAgent({ "settings.json": { packages: [{ source: `${repository.url}@v1`, skills: [] }] } });
  expect((await box.ok(["update"])).stdout).toContain("pinned to v1; v2 is available");
  await box.ok(["install", `${repository.url}@v2`]);
  expect([settings().packages, (await list())[0].commit]).toEqual([
    [{ source: `${repository.url}@v2`, skills: [] }],
    second,
  ]);
  await box.ok(["install", `${repository.url}@${repository.firstCommit.slice(0, 8)}`]);
  expect((await list())[0].commit).toBe(repository.firstCommit);
  const before = files();
  for (const ref of ["v9", "f".repeat(40)])
    expect((await box.run(["install", `${repository.url}@${ref}`])).stderr).toContain("REF_NOT_FOUND");
  expect(files()).toEqual(before);
});

test("a first clone that fails leaves nothing, and the retry, of a bare repository, works", async () => {
  const { box, files, versions } = await setUp();
  const bare = join(box.root, "bare.git");
  expect((await box.run(["install", `file://${bare}`])).stderr).toContain("GIT_FAILED");
  expect([...files(), readdirSync(join(box.agentDir, "pier/store/v1/staging"))]).toEqual([undefined, undefined, []]);
  toolRepository(box).git("clone", "--bare", ".", bare);
  expect((await box.run(["install", `file://${bare}`], { env: { PATH: box.home } })).stderr).toContain("GIT_MISSING");
  await box.ok(["install", `file://${bare}`]);
  expect(await versions()).toEqual({ tool: "1.0.0" });
});

test("-e gives each run the ref that it asks for", async () => {
  const { box, commands } = await setUp();
  const repository = toolRepository(box);
  repository.git("tag", "v1");
  expect(await commands(["-e", `git:${repository.url}@main`])).toMatchObject({ tool: "one" });
  repository.release("two");
  expect(await commands(["-e", `git:${repository.url}@main`])).toMatchObject({ tool: "two" });
  expect(await commands(["-e", `git:${repository.url}@v1`])).toMatchObject({ tool: "one" });
});

/** An `ssh` that serves `root` and logs how it was called. */
function fakeSsh(root: string) {
  const script = `#!/bin/sh\n[ "$1" = -G ] && exit 1\necho "prompt=$GIT_TERMINAL_PROMPT askpass=$SSH_ASKPASS_REQUIRE $*" >> ${root}/ssh.log\nfor last; do :; done\ncd ${root} && exec sh -c "git \${last#git-}"\n`;
  chmodSync(join(writeTree(root, { ssh: script }), "ssh"), 0o755);
  return { GIT_SSH_COMMAND: join(root, "ssh") };
}

test("folders of a monorepo, over the user's ssh command, share one fetch, get only production dependencies, and never prompt", async () => {
  const { npm, box, commands, lock } = await setUp();
  const manifest = {
    name: "a",
    dependencies: { kit: "1" },
    devDependencies: { absent: "1" },
    peerDependencies: { "@earendil-works/pi-ai": "*" },
  };
  createRepository(join(box.root, "mono"), {
    "shared.ts": 'export const label = "shared";',
    "packages/a/package.json": manifest,
    "packages/a/extensions/a.ts":
      'import { label } from "../../../shared.ts";\nexport default (pi) => pi.registerCommand("a", { description: label, handler() {} });',
    "packages/b/SKILL.md": skill("b"),
  });
  Object.assign(box.env, fakeSsh(box.root));
  await box.ok(["install", "git@corp.example:mono//packages/a@main", "git@corp.example:mono//packages/b@main"]);
  expect(await commands()).toMatchObject({ a: "shared", "skill:b": "About b" });
  expect(Object.keys(lock().packages)).toEqual([
    "git:corp.example/mono//packages/a",
    "git:corp.example/mono//packages/b",
  ]);
  expect(npm.requests.map(({ path }) => path)).toEqual(["/kit", "/kit/-/kit-1.0.0.tgz"]);
  const calls = box.read(join(box.root, "ssh.log")).trim().split("\n");
  expect(calls).toEqual([expect.stringMatching(/^prompt=0 askpass=never .*git@corp\.example/), calls[0]]);
  expect((await box.run(["install", "git@corp.example:mono//packages/c"])).stderr).toContain(
    "has no folder packages/c",
  );
});

test("a monorepo's workspaces and path dependencies are linked, each with its own dependencies", async () => {
  const { npm, box, list, files, machine } = await setUp();
  for (const version of ["1.0.0", "2.0.0"])
    npm.publish({ name: "dep", version }, { "index.js": `module.exports = "${version}";` });
  const { url } = createRepository(join(box.root, "mono"), {
    "package.json": { name: "mono", workspaces: ["./packages/*", "!packages/site"], dependencies: { dep: "1" } },
    "SKILL.md": skill("mono"),
    "packages/site/package.json": { name: "site", dependencies: { absent: "1" } },
    "packages/core/package.json": {
      name: "@mono/core",
      version: "1.2.0",
      dependencies: { dep: "2", util: "file:../../util" },
    },
    "packages/core/index.js": 'module.exports = [require("dep"), require("util/package.json").name];',
    "packages/app/package.json": { name: "app", dependencies: { "@mono/core": "^1", util: "workspace:*" } },
    "packages/app/SKILL.md": skill("app"),
    "util/package.json": { name: "util" },
  });
  await box.ok(["install", url, `${url}//packages/app`]);
  const other = machine();
  other.box.writeAgent({ "settings.json": files()[0], "pi-lock.json": files()[1] });
  await other.box.ok(["install", "--frozen"]);
  await other.box.ok(["verify"]);
  const [top, app] = [(await list())[0], (await other.list())[1]].map(({ path }) =>
    createRequire(join(path, "package.json")),
  );
  expect([top("dep"), top("@mono/core"), app("@mono/core")]).toEqual(["1.0.0", ["2.0.0", "util"], ["2.0.0", "util"]]);
  expect(npm.requests.filter(({ path }) => !path.startsWith("/dep"))).toEqual([]);
});

test("an update saves a copy of an edited install, and leaves the old files for a running agent", async () => {
  const { box, list } = await setUp();
  const repository = toolRepository(box);
  await box.ok(["install", repository.url]);
  const old = join((await list())[0].path, "extensions/tool.ts");
  appendFileSync(old, "// my fix");
  await box.ok(["update"]);
  expect(box.read(old)).toContain("// my fix");
  repository.release("two");
  const saved = /your copies are now in (\S+)/.exec((await box.ok(["update"])).stderr)?.[1] as string;
  expect(box.read(join(saved, "source/tool/extensions/tool.ts"))).toContain("// my fix");
  expect(box.read(old)).toContain('"one"');
});

test("files are as committed whatever the attributes, inner links work, and outer ones are left out", async () => {
  const { box, list } = await setUp();
  const repository = toolRepository(box, "one", { ".gitattributes": "extensions export-ignore\n*.ts eol=crlf\n" });
  symlinkSync("extensions/tool.ts", join(repository.dir, "inner"));
  symlinkSync(box.home, join(repository.dir, "outer"));
  repository.commit();
  expect((await box.ok(["install", repository.url])).stderr).toContain("left out links that lead outside it: outer");
  const [{ path }] = await list();
  expect([box.read(join(path, "inner")), existsSync(join(path, "outer"))]).toEqual([
    extensionSource("tool", "one"),
    false,
  ]);
  await box.ok(["verify"]);
});

test("submodules and LFS files are named as left out, also when their absence refuses the install", async () => {
  const { box } = await setUp();
  const repository = toolRepository(box, "one", {
    ".gitmodules": '[submodule "lib"]\n\tpath = vendor/lib\n\turl = ../lib\n',
    ".gitattributes": "*.wasm filter=lfs -text\n",
    "a.wasm": `version https://git-lfs.github.com/spec/v1\noid sha256:${"0".repeat(64)}\nsize 9\n`,
  });
  const named = /left out git submodules: vendor\/lib[\s\S]*Git LFS files: a\.wasm/;
  await box.ok(["info", repository.url]);
  expect((await box.ok(["install", repository.url])).stderr).toMatch(named);
  repository.commit({ "extensions/tool.ts": 'export { default } from "../vendor/lib/index.ts";' });
  expect(await box.run(["update"])).toMatchObject({ code: 1, stderr: expect.stringMatching(named) });
});

test.each(["SIGINT", "SIGTERM"] as const)("%s ends the git that waits for a silent remote", async (signal) => {
  const { box } = await setUp();
  const server = createServer().listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const { child, done } = box.start(["install", `git:git://127.0.0.1:${(server.address() as any).port}/tool`]);
  const [socket] = await once(server, "connection");
  const hungUp = new Promise((resolve) =>
    socket
      .on("error", () => {})
      .resume()
      .on("close", resolve),
  );
  child.kill(signal);
  await hungUp;
  expect((await done).code).toBe(128 + constants.signals[signal]);
});

test("run from a git hook, an install leaves the user's repository alone", async () => {
  const { box } = await setUp();
  const mine = createRepository(box.project, { file: "" });
  const objects = () => execFileSync("find", [join(mine.dir, ".git"), "-type", "f"], { encoding: "utf8" });
  const before = objects();
  await box.ok(["install", toolRepository(box).url], {
    env: { GIT_DIR: join(mine.dir, ".git"), GIT_OBJECT_DIRECTORY: join(mine.dir, ".git/objects") },
  });
  expect(objects()).toBe(before);
});

test("a marketplace's plugins install from its own folders, another repository or npm, and from the lock alone", async () => {
  const { npm, box, files, machine } = await setUp();
  const plugin = (name: string) => ({
    ".claude-plugin/plugin.json": { name },
    [`skills/${name}/SKILL.md`]: skill(name),
  });
  const elsewhere = createRepository(join(box.root, "elsewhere"), plugin("far"));
  npm.publish({ name: "hosted", version: "1.0.0" }, plugin("hosted"));
  const plugins = [
    { name: "near", source: "near" },
    { name: "far", source: { source: "url", url: elsewhere.url } },
    { name: "hosted", source: { source: "npm", package: "hosted" } },
    { name: "shell", source: { source: "command", command: "make" } },
    { name: "outside", source: "../outside" },
  ];
  const { url } = createRepository(join(box.root, "market"), {
    ".claude-plugin/marketplace.json": { name: "market", metadata: { pluginRoot: "./plugins" }, plugins },
    "plugins/near/skills/near/SKILL.md": skill("near"),
  });
  await box.ok(["install", ...["near", "far", "hosted"].map((name) => `plugin:${name}@${url}`)]);
  expect(files()[1]).not.toContain(box.root);
  for (const name of ["shell", "outside"])
    expect((await box.run(["install", `plugin:${name}@${url}`])).stderr).toContain("UNSUPPORTED_PLUGIN");
  expect((await box.run(["install", `plugin:absent@${url}`])).stderr).toContain("It has: near, far");
  const other = machine();
  other.box.writeAgent({ "settings.json": files()[0], "pi-lock.json": files()[1] });
  expect(Object.values(await other.commands())).toEqual(
    expect.arrayContaining(["About near", "About far", "About hosted"]),
  );
});
