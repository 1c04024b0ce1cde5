import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loaded, skill } from "../resources/support.ts";
import { extensionSource, registry } from "../support/registry.ts";
import { sandbox, writeTree } from "../support/sandbox.ts";

const KIT = {
  "package.json": { name: "@me/kit", version: "1.0.0", keywords: ["pi-package"] },
  "extensions/a.ts": extensionSource("a"),
};

async function author(files) {
  const npm = await registry();
  const box = sandbox({ ...npm.env, npm_config_update_notifier: "false" });
  const url = npm.env.npm_config_registry;
  writeTree(box.home, { ".npmrc": `${url.replace(/^http:/, "").replace(/\/?$/, "/")}:_authToken=test\n` });
  const uploads = () => npm.requests.filter(({ method }) => method === "PUT").length;
  return { box, url, uploads, dir: writeTree(join(box.root, "notes"), files) };
}

test("pi pack shows the contents and writes a tarball that installs", async () => {
  const { box, dir } = await author(KIT);
  const { stdout } = await box.ok(["pack", dir]);
  expect(stdout).toMatch(/@me\/kit@1\.0\.0: 2 files.*extensions\/a\.ts/s);
  await box.ok(["install", stdout.trim().split("\n").at(-1)]);
  expect((await loaded(box)).names).toEqual(["a"]);
});

test("a failed check, a private package and a dry run send nothing", async () => {
  const { box, dir, uploads } = await author(KIT);
  expect((await box.ok(["publish", dir, "--dry-run"])).stdout).toContain("extensions/a.ts");
  writeTree(dir, { "package.json": { ...KIT["package.json"], private: true } });
  expect((await box.run(["publish", dir])).stderr).toContain("PRIVATE_PACKAGE");
  writeTree(dir, { "package.json": { ...KIT["package.json"], files: ["README.md"] } });
  for (const command of ["publish", "pack"]) expect((await box.run([command, dir])).stderr).toContain("CHECK_FAILED");
  expect([uploads(), readdirSync(box.project)]).toEqual([0, []]);
});

test("--registry and --tag reach npm, even where the scope has a registry of its own", async () => {
  const other = await registry();
  const { box, dir, url } = await author({ ...KIT, ".npmrc": `@me:registry=${other.env.npm_config_registry}` });
  await box.ok(["publish", dir, "--registry", url, "--tag", "next"]);
  expect(other.requests).toEqual([]);
  await box.ok(["install", "npm:@me/kit@next"]);
  expect(await box.run(["publish", dir, "--registry", url])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("PUBLISH_FAILED"),
  });
});

test("a bare skill is published with a generated manifest, one patch release after another", async () => {
  const { box, dir } = await author({
    "SKILL.md": skill("notes"),
    "references/more.md": "More",
    "README.md": "# Notes",
  });
  expect((await box.ok(["publish", dir])).stdout).toContain("Published notes@0.1.0");
  expect((await box.ok(["publish", dir])).stdout).toMatch(
    /skills\/notes\/references\/more\.md.*Published notes@0\.1\.1/s,
  );
  expect(readdirSync(dir)).toEqual(["README.md", "SKILL.md", "references"]);
  await box.ok(["install", "npm:notes"]);
  expect((await loaded(box)).names).toEqual(["skill:notes"]);

  writeTree(dir, { "SKILL.md": skill("notes", 'Notes\nmetadata:\n  version: "2.0.0"') });
  expect((await box.ok(["publish", dir, "--dry-run", "--name", "@me/notes"])).stdout).toContain("@me/notes@2.0.0");
});

test("a missing npm is named", async () => {
  const { box, dir } = await author(KIT);
  expect((await box.run(["pack", dir], { env: { PATH: box.root } })).stderr).toContain("NPM_NOT_FOUND");
});

test("a bare skill may be named by its file, have a short version, and hold its last tarball", async () => {
  const { box, dir } = await author({
    "SKILL.md": skill("notes", 'Notes\nmetadata:\n  version: "1.10"'),
    "scripts/go.sh": "",
    "notes-0.1.0.tgz": "",
  });
  const { stdout } = await box.ok(["pack", join(dir, "SKILL.md"), "--dry-run"]);
  expect(stdout).toMatch(/notes@1\.10\.0: 3 files.*skills\/notes\/SKILL\.md.*scripts\/go\.sh/s);
});
