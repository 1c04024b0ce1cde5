import { existsSync, lstatSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { extensionSource, makeTarball } from "../support/registry.ts";
import { writeTree } from "../support/sandbox.ts";
import { FAULTS, setUp, skill } from "./support.ts";

test("a package is installed, listed, loaded with no network, and removed by its bare name", async () => {
  const { npm, box, list, settings, lock, commands } = await setUp();
  expect(await box.ok(["install", "npm:kit"])).toMatchObject({
    stdout: "Installed npm:kit 1.0.0 (1 extension)\n",
    stderr: "",
  });
  expect(settings()).toEqual({ packages: ["npm:kit"] });
  expect((await box.ok(["list"])).stdout).toMatch(/npm:kit +1\.0\.0 +user +ok +1 extension/);
  expect(await list()).toMatchObject([
    {
      source: "npm:kit",
      scope: "user",
      resources: [{ kind: "extensions", path: "extensions/main.ts", enabled: true }],
    },
  ]);

  npm.requests.length = 0;
  expect(await commands()).toMatchObject({ kit: "kit@1.0.0" });
  expect(npm.requests).toEqual([]);

  await box.ok(["uninstall", "kit"]);
  expect([settings().packages, lock().packages]).toEqual([[], {}]);
  expect(await box.run(["remove", "kit"])).toMatchObject({ code: 1, stderr: expect.stringContaining("NOT_INSTALLED") });
});

test("a name without npm: gets a suggestion, and a bad source touches nothing", async () => {
  const { box } = await setUp();
  expect(await box.run(["install", "kit"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("pi install npm:kit"),
  });
  expect((await box.run(["install", "git:host.example/a/../b"])).stderr).toContain("INVALID_SOURCE");
  expect((await box.run(["install", "npm:kit@1", "npm:kit@2"])).stderr).toContain("CONFLICTING_SOURCES");
  expect(existsSync(box.agentDir)).toBe(false);
});

test("a file, a folder with one skill and a tarball install, and are found from any folder", async () => {
  const { box, commands, settings, projectDir } = await setUp();
  box.writeProject({
    ".git/HEAD": "",
    "sub/keep": "",
    ".cfg/ext/a.ts": extensionSource("single"),
    "lone/SKILL.md": skill("lone"),
    "packed.tgz": makeTarball({
      "package.json": { name: "packed", version: "1.0.0" },
      "extensions/p.ts": extensionSource("packed"),
    }),
  });
  await box.ok(["install", ".cfg/ext/a.ts"]);
  await box.ok(["install", "-l", "../lone", "../packed.tgz"], { cwd: join(box.project, "sub") });
  expect(settings(projectDir).packages).toEqual(["../lone", "../packed.tgz"]);
  expect(await commands([], { cwd: box.root })).toMatchObject({ single: "single" });
  expect(await commands([], { cwd: join(box.project, "sub") })).toMatchObject({
    "skill:lone": "About lone",
    packed: "packed",
  });
});

test("a package with nothing in it, a missing manifest path or a syntax error is refused, with its companions", async () => {
  const { npm, box, files } = await setUp();
  npm.publish({ name: "empty", version: "1.0.0" }, {});
  npm.publish({ name: "hollow", version: "1.0.0", pi: { extensions: ["dist/a.js"] } });
  npm.publish({ name: "escaping", version: "1.0.0", pi: { extensions: ["../../index.json"] } });
  npm.publish({ name: "broken", version: "1.0.0" }, { "extensions/a.ts": "\nexport default (" });
  const complaints = {
    empty: "no usable",
    hollow: "dist/a.js",
    escaping: "../../index.json",
    broken: "extensions/a.ts:2",
  };
  for (const [name, complaint] of Object.entries(complaints)) {
    expect(await box.run(["install", "npm:kit", `npm:${name}`])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(complaint),
    });
  }
  expect(files()).toEqual([undefined, undefined]);
});

test("no code of a package runs until its scripts are allowed, which is recorded and kept for updates", async () => {
  const { npm, box, list, lock } = await setUp();
  const marker = join(box.root, "ran");
  const helper = { "cli.js": '#!/usr/bin/env node\nrequire("fs").writeFileSync("built.txt", "yes")' };
  npm.publish({ name: "helper", version: "1.0.0", bin: "cli.js" }, helper);
  const publish = (version: string) =>
    npm.publish(
      {
        name: "native",
        version,
        dependencies: { helper: "1" },
        scripts: { postinstall: `helper && echo ${version} >> ${marker}` },
      },
      {
        "extensions/a.ts": `import fs from "node:fs";\nfs.writeFileSync(${JSON.stringify(marker)}, "loaded");\nexport default () => {};`,
      },
    );
  publish("1.0.0");
  expect((await box.ok(["install", "npm:native"])).stderr).toMatch(
    /skipped the install scripts of native \(postinstall\)[\s\S]*--allow-scripts/,
  );
  expect(existsSync(marker)).toBe(false);

  await box.ok(["install", "--allow-scripts", "npm:native"]);
  expect(lock().packages["npm:native"].allowScripts).toBe(true);
  expect(readFileSync(join((await list())[0].path, "built.txt"), "utf8")).toBe("yes");
  await box.ok(["verify"]);
  publish("1.1.0");
  await box.ok(["update", "--dry-run"]);
  expect(box.read(marker)).toBe("1.0.0\n");
  await box.ok(["update"]);
  expect(box.read(marker)).toBe("1.0.0\n1.1.0\n");
});

test("a script that fails refuses the install and shows its output", async () => {
  const { npm, box, files } = await setUp();
  npm.publish({ name: "native", version: "1.0.0", scripts: { install: "echo no compiler >&2; exit 3" } });
  expect((await box.run(["install", "--allow-scripts", "npm:native"])).stderr).toMatch(
    /SCRIPT_FAILED[\s\S]*no compiler/,
  );
  expect(files()).toEqual([undefined, undefined]);
});

test("a reinstall downloads nothing, yet sees a new release; a tag is asked about again", async () => {
  const { npm, box, versions } = await setUp();
  npm.publish({ name: "dep", version: "1.0.0" });
  npm.publish({ name: "kit", version: "1.1.0", dependencies: { dep: "1" } });
  const requestsOfReinstall = async (source: string) => {
    await box.ok(["remove", "kit"]);
    npm.requests.length = 0;
    await box.ok(["install", source]);
    return npm.requests.map(({ path }) => path);
  };
  await box.ok(["install", "npm:kit"]);
  expect(await requestsOfReinstall("npm:kit")).toEqual(["/kit"]);
  expect(await requestsOfReinstall("npm:kit@1.1.0")).toEqual([]);
  npm.publish({ name: "kit", version: "1.2.0" });
  await requestsOfReinstall("npm:kit@latest");
  expect(await versions()).toEqual({ kit: "1.2.0" });
  npm.publish({ name: "kit", version: "1.3.0" });
  expect((await box.ok(["install", "npm:kit@latest"])).stdout).toContain("1.2.0 -> 1.3.0");
  await box.ok(["remove", "kit"]);
  expect((await box.ok(["install", "--offline", "npm:kit@^1"])).stdout).toContain("1.3.0");
  expect((await box.run(["install", "--offline", "npm:other"])).stderr).toContain("(OFFLINE)");
});

test("a package that needs a newer host is installed with a warning that names both versions", async () => {
  const { npm, box } = await setUp();
  npm.publish({ name: "eager", version: "1.0.0", peerDependencies: { "@earendil-works/pi-coding-agent": ">=9" } });
  expect((await box.ok(["install", "npm:eager"])).stderr).toMatch(/needs Pi >=9, which is newer than the 1\.11\.0/);
});

test("settings keep their comments, mark, line endings and link, through a linked agent folder", async () => {
  const { box, versions } = await setUp();
  const saved = '\ufeff{\r\n\t// mine\r\n\t"theme": "dark",\r\n\t"packages": [\r\n\t],\r\n\t"other": 1,\r\n}\r\n';
  const dotfiles = writeTree(join(box.root, "dotfiles"), { "settings.json": saved });
  symlinkSync(join(dotfiles, "settings.json"), join(box.writeAgent({}), "settings.json"));
  symlinkSync(box.agentDir, join(box.root, "linked"));
  const linked = ["--agent-dir", join(box.root, "linked")];
  await box.ok([...linked, "install", "npm:kit"]);
  await box.ok([...linked, "remove", "kit"]);
  await box.ok([...linked, "install", "npm:kit"]);
  expect(await versions()).toEqual({ kit: "1.0.0" });
  expect(lstatSync(join(box.agentDir, "settings.json")).isSymbolicLink()).toBe(true);
  const text = box.read(join(dotfiles, "settings.json"));
  expect(text).toMatch(/^\ufeff\{\r\n\t\/\/ mine\r\n\t"theme": "dark",.*"npm:kit".*"other": 1,\r\n\}\r\n$/s);
  expect(text).not.toMatch(/[^\r]\n/);
});

test("settings that do not parse fail an install before any request", async () => {
  const { npm, box, files } = await setUp();
  box.writeAgent({ "settings.json": '{\n  "theme" "dark"\n}' });
  expect(await box.run(["install", "npm:kit"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("settings.json:2:11"),
  });
  expect([npm.requests, files()]).toEqual([[], ['{\n  "theme" "dark"\n}', undefined]]);
});

test("files are shared between trees, and copied where there are no hard links", async () => {
  const { npm, box, list, machine } = await setUp();
  for (const name of ["a", "b"]) npm.publish({ name, version: "1.0.0", dependencies: { kit: "1" } });
  const inodes = (packages: any[]) =>
    new Set(packages.map(({ path }) => statSync(join(path, "node_modules/kit/package.json")).ino));
  await box.ok(["install", "npm:a", "npm:b"]);
  expect(inodes(await list()).size).toBe(1);
  expect(npm.requests.filter(({ path }) => path.endsWith("kit-1.0.0.tgz"))).toHaveLength(1);
  const other = machine();
  await other.box.ok(["install", "npm:a", "npm:b"], { nodeArgs: FAULTS, env: { NO_HARD_LINKS: "1" } });
  expect(inodes(await other.list()).size).toBe(2);
});

test("a package and its resources are switched through filters, which survive being switched off", async () => {
  const { npm, box, settings, list, versions, projectDir } = await setUp();
  npm.publish(
    { name: "kit", version: "2.0.0" },
    {
      "extensions/a.ts": extensionSource("a"),
      "skills/one/SKILL.md": skill("one"),
      "skills/two/SKILL.md": skill("two"),
    },
  );
  const enabled = async () =>
    (await list())[0].resources.filter((item: any) => item.enabled).map((item: any) => item.path);
  await box.ok(["install", "npm:kit"]);
  await box.ok(["disable", "kit", "skill:one"]);
  const filtered = [{ source: "npm:kit", skills: ["-skills/one/SKILL.md"] }];
  expect(settings().packages).toEqual(filtered);
  await box.ok(["disable", "kit"]);
  expect(await versions()).toEqual({ kit: "disabled" });
  await box.ok(["enable", "kit"]);
  expect(settings().packages).toEqual(filtered);
  await box.ok(["enable", "kit", "one"]);
  expect(settings().packages).toEqual(["npm:kit"]);
  expect((await box.run(["disable", "kit", "three"])).stderr).toContain("NO_SUCH_RESOURCE");

  await box.ok(["disable", "-l", "kit", "skills"]);
  expect(settings(projectDir).packages).toMatchObject([{ source: "npm:kit", autoload: false }]);
  expect(await enabled()).toEqual(["extensions/a.ts"]);
  npm.publish({ name: "kit", version: "2.1.0" });
  await box.ok(["update"]);
  expect(await list()).toMatchObject([{ scope: "user", version: "2.1.0" }]);
  expect(existsSync(join(projectDir, "pi-lock.json"))).toBe(false);
});

test("one resource of a package that is off can be switched on, and so can a file that is in no package", async () => {
  const { npm, box, commands } = await setUp();
  npm.publish(
    { name: "kit", version: "2.0.0" },
    { "extensions/a.ts": extensionSource("a"), "extensions/b.ts": extensionSource("b") },
  );
  box.writeAgent({
    "extensions/own.ts": extensionSource("own"),
    "extensions/elsewhere.ts": extensionSource("elsewhere"),
  });
  await box.ok(["install", "npm:kit"]);
  await box.ok(["disable", "kit"]);
  await box.ok(["enable", "kit", "extensions/b.ts"]);
  await box.ok(["disable", join(box.agentDir, "extensions/own.ts")]);
  await box.ok(["disable", "-l", join(box.agentDir, "extensions/elsewhere.ts")]);
  expect(await commands(["--no-skills"])).toEqual({ stderr: "", b: "b" });
  await box.ok(["enable", "own"]);
  await box.ok(["enable", "-l", "elsewhere.ts"]);
  expect(await commands(["--no-skills"])).toEqual({ stderr: "", b: "b", own: "own", elsewhere: "elsewhere" });
});
