import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { extensionSource, makeTarball } from "../support/registry.ts";
import { setUp } from "./support.ts";

/** A project that has installed kit, and a way to clone it onto a new machine. */
async function committedProject() {
  const world = await setUp();
  const { npm, box, files, projectDir, machine } = world;
  npm.publish({ name: "dep", version: "1.0.0" });
  npm.publish({ name: "kit", version: "1.1.0", dependencies: { dep: "^1" } });
  await box.ok(["install", "-l", "npm:kit"]);
  const clone = () => {
    const other = machine();
    const [settings, lock] = files(projectDir);
    other.box.writeProject({ ".pi/settings.json": settings, ".pi/pi-lock.json": lock });
    return other;
  };
  return { ...world, clone };
}

test("a second machine gets the same tree from the two files, whatever has been released since", async () => {
  const { npm, box, files, projectDir, clone } = await committedProject();
  const committed = files(projectDir);
  expect(committed[1]).not.toMatch(new RegExp(`127\\.0\\.0\\.1|${box.root}`));
  npm.publish({ name: "dep", version: "1.9.0" });
  npm.publish({ name: "kit", version: "2.0.0" });
  const ci = clone();
  npm.requests.length = 0;
  await ci.box.ok(["install", "--frozen"]);
  expect(npm.requests.map(({ path }) => path).sort()).toEqual(["/dep/-/dep-1.0.0.tgz", "/kit/-/kit-1.1.0.tgz"]);
  npm.goDown();
  await ci.box.ok(["install", "--frozen", "--offline"]);
  await ci.box.ok(["install", "-l", "npm:kit"]);
  expect(await ci.commands(["--approve"])).toMatchObject({ kit: "kit@1.1.0" });
  expect(ci.files(ci.projectDir)).toEqual(committed);
});

test("--frozen names each disagreement, and a bare install mends them", async () => {
  const { npm, box, lock, versions } = await setUp();
  for (const name of ["added", "dropped", "ranged"]) npm.publish({ name, version: "1.0.0" });
  await box.ok(["install", "npm:kit@1.0.0", "npm:dropped", "npm:ranged"]);
  for (const name of ["kit", "ranged"]) npm.publish({ name, version: "1.1.0" });
  box.writeAgent({ "settings.json": { packages: ["npm:kit@1.1.0", "npm:added", "npm:ranged@^1"] } });
  const { code, stderr } = await box.run(["install", "--frozen"]);
  expect(code).toBe(1);
  expect(stderr).toMatch(
    /settings ask for 1\.1\.0, the lock for 1\.0\.0[\s\S]*npm:added is in settings[\s\S]*npm:dropped is in the lock/,
  );
  await box.ok(["install"]);
  expect(await versions()).toEqual({ kit: "1.1.0", added: "1.0.0", ranged: "1.0.0" });
  expect(Object.keys(lock().packages)).toEqual(["npm:added", "npm:kit", "npm:ranged"]);
  await box.ok(["install", "--frozen"]);
});

test.each(["kit@1.1.0", "dep@1.0.0"])(
  "republished bytes of %s are refused until the package is updated by name",
  async (release) => {
    const { npm, box, clone } = await committedProject();
    const [name, version] = release.split("@");
    npm.publish(
      { name, version, ...(name === "kit" && { dependencies: { dep: "^1" } }) },
      { "extensions/a.ts": extensionSource("swapped") },
    );
    const refusal = {
      code: 1,
      stderr: expect.stringContaining(`npm:${release} does not match pi-lock.json (INTEGRITY_MISMATCH)`),
    };
    expect(await clone().box.run(["install", "--frozen"])).toMatchObject(refusal);
    expect(await box.run(["update"])).toMatchObject(refusal);
    expect((await box.ok(["update", "npm:kit"])).stderr).toContain(`npm:${release} now has other bytes`);
    await clone().box.ok(["install", "--frozen"]);
  },
);

test("a tarball file that has changed is refused by the lock, and taken when it is named again", async () => {
  const { box, files, projectDir, machine, commands } = await setUp();
  const pack = (label: string) => ({ "kit.tgz": makeTarball({ "extensions/a.ts": extensionSource("kit", label) }) });
  box.writeProject(pack("first"));
  await box.ok(["install", "-l", "./kit.tgz"]);
  const other = machine();
  other.box.writeProject({
    ".pi/settings.json": files(projectDir)[0],
    ".pi/pi-lock.json": files(projectDir)[1],
    ...pack("second"),
  });
  expect((await other.box.run(["install", "--frozen"])).stderr).toContain("INTEGRITY_MISMATCH");
  box.writeProject(pack("second"));
  await box.ok(["install", "-l", "./kit.tgz"]);
  expect(await commands(["--approve"])).toMatchObject({ kit: "second" });
});

test("a lock with conflict markers, from a newer Pier, or cut short is named and left alone", async () => {
  const { box, files } = await setUp();
  await box.ok(["install", "npm:kit"]);
  const good = files()[1] as string;
  const cases = {
    "pi-lock.json:3 has merge-conflict markers": good.replace('  "packages"', '<<<<<<< HEAD\n  "packages"'),
    "was written by a newer Pier": good.replace('"lockfileVersion": 1', '"lockfileVersion": 2'),
    "is not a valid lock": good.slice(0, 40),
  };
  for (const [complaint, text] of Object.entries(cases)) {
    box.writeAgent({ "pi-lock.json": text });
    expect(await box.run(["install"])).toMatchObject({ code: 1, stderr: expect.stringContaining(complaint) });
    expect(await box.run(["-p", "hi"])).toMatchObject({ code: 1, stderr: expect.stringContaining(complaint) });
    expect(files()[1]).toBe(text);
  }
  box.writeAgent({ "pi-lock.json": `\ufeff${good.replace(/\n}/, ",\n}").replaceAll("\n", "\r\n")}` });
  await box.ok(["install", "--frozen"]);
});

test("what settings declare is installed and locked at start, with stdout kept clean, unless offline", async () => {
  const { npm, box, commands, lock } = await setUp();
  box.writeAgent({ "settings.json": { packages: ["npm:absent", "npm:kit@^1"] } });
  expect(await commands(["--offline"])).not.toHaveProperty("kit");
  expect(npm.requests).toEqual([]);
  expect(await commands()).toMatchObject({
    kit: "kit@1.0.0",
    stderr: expect.stringContaining("npm:absent is not installed"),
  });
  expect(lock().packages["npm:kit"]).toMatchObject({ request: "^1", version: "1.0.0" });
  expect(await box.run(["install"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("no package named absent"),
  });
});

test("a project that pins a version which does not exist fails -p, offline too", async () => {
  const { box } = await setUp();
  box.writeProject({ ".pi/settings.json": { packages: ["npm:kit@9.9.9"] } });
  for (const flags of [[], ["--offline"]]) {
    expect(await box.run([...flags, "-a", "-p", "hi"])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("npm:kit@9.9.9 is not installed"),
    });
  }
});

test("-e follows new releases, falls back on its last copy, runs no script and records nothing", async () => {
  const { npm, box, commands, files } = await setUp();
  expect(await commands(["-e", "npm:kit"])).toMatchObject({ kit: "kit@1.0.0" });
  npm.publish({ name: "kit", version: "1.1.0", scripts: { postinstall: `touch ${box.root}/ran` } });
  expect(await commands(["-e", "npm:kit"])).toMatchObject({ kit: "kit@1.1.0" });
  npm.goDown();
  expect(await commands(["--offline", "-e", "npm:kit"])).toMatchObject({ kit: "kit@1.1.0" });
  expect(await commands(["-e", "npm:kit"])).toMatchObject({
    kit: "kit@1.1.0",
    stderr: expect.stringContaining("using the last copy"),
  });
  expect([...files(), existsSync(join(box.root, "ran"))]).toEqual([undefined, undefined, false]);
});

test("install -l trusts a project that it creates, and never one that was there", async () => {
  const { npm, box, commands, clone } = await committedProject();
  await box.ok(["install", "-l", "npm:dep"]);
  expect(await commands()).toMatchObject({ kit: "kit@1.1.0", dep: "dep@1.0.0" });
  const other = clone();
  npm.requests.length = 0;
  expect((await other.box.ok(["install"])).stderr).toContain("not trusted");
  expect(npm.requests).toEqual([]);
  await other.box.ok(["install", "-l", "npm:kit@1.0.0"]);
  expect(await other.commands()).not.toHaveProperty("kit");
});

test("an untrusted project can neither have its scripts run nor choose the registry", async () => {
  const { npm, box, clone } = await committedProject();
  const marker = join(box.root, "ran");
  npm.publish({ name: "native", version: "1.0.0", scripts: { postinstall: `echo ran >> ${marker}` } });
  await box.ok(["install", "-l", "--allow-scripts", "npm:native"]);
  const other = clone();
  other.box.writeProject({ ".npmrc": `registry=${npm.url}hostile/` });
  other.box.env.npm_config_registry = undefined;
  other.box.writeProject({ [join(other.box.home, ".npmrc")]: `registry=${npm.url}` });
  for (const args of [
    ["install", "--frozen"],
    ["install", "-l", "npm:native"],
    ["update", "-l"],
    ["verify", "-l", "--fix"],
  ]) {
    expect(await other.box.run(args)).toMatchObject({ code: 1, stderr: expect.stringContaining("UNTRUSTED_PROJECT") });
  }
  expect(box.read(marker)).toBe("ran\n");
  await other.box.ok(["install", "--frozen", "--approve"]);
  expect(box.read(marker)).toBe("ran\nran\n");
  expect(npm.requests.filter(({ path }) => path.includes("hostile"))).toEqual([]);
});
