import { appendFileSync, existsSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { extensionSource, makeTarball } from "../support/registry.ts";
import { setUp, skill } from "./support.ts";

test("outdated, diff and a dry run show an update; update makes it; rollback undoes it offline", async () => {
  const { npm, box, files, versions } = await setUp();
  npm.publish({ name: "dep", version: "1.0.0" });
  npm.publish({ name: "kit", version: "1.1.0", dependencies: { dep: "^1" } });
  await box.ok(["install", "npm:kit@^1"]);
  const before = files();
  npm.publish({ name: "dep", version: "1.1.0" });
  npm.publish(
    { name: "kit", version: "1.2.0", dependencies: { dep: "^1" } },
    { "skills/new/SKILL.md": `${skill("new")}\x1b[8mhid\u200bden\u{e0041}` },
  );
  npm.publish({ name: "kit", version: "2.0.0" });

  expect(JSON.parse((await box.ok(["outdated", "--json"])).stdout)).toEqual([
    { source: "npm:kit@^1", scope: "user", current: "1.1.0", wanted: "1.2.0", latest: "2.0.0", pinned: true },
  ]);
  const { stdout: diff } = await box.ok(["diff", "kit"]);
  expect(diff).toMatch(
    /dep 1\.0\.0 -> 1\.1\.0[\s\S]*--- a\/extensions\/main\.ts[\s\S]*\+name: new[\s\S]*\+\\u\{1b\}\[8mhid\\u\{200b\}den\\u\{e0041\}/,
  );
  expect((await box.ok(["update", "--dry-run"])).stdout).toContain("Would update npm:kit@^1 1.1.0 -> 1.2.0");
  expect(files()).toEqual(before);

  expect((await box.ok(["update", "--extensions"])).stdout).toBe(
    "Updated npm:kit@^1 1.1.0 -> 1.2.0 (pinned to ^1; 2.0.0 is available)\n" +
      "  + skill skills/new/SKILL.md\n  - extension extensions/main.ts\n  dependency dep 1.0.0 -> 1.1.0\n",
  );
  npm.goDown();
  await box.ok(["rollback", "--offline"]);
  expect([files(), await versions()]).toEqual([before, { kit: "1.1.0" }]);
});

test("a pin is reported and kept, until the update names another version", async () => {
  const { npm, box, settings } = await setUp();
  await box.ok(["install", "npm:kit@1.0.0"]);
  npm.publish({ name: "kit", version: "1.1.0" });
  expect((await box.ok(["update"])).stdout).toContain("pinned to 1.0.0; 1.1.0 is available");
  expect((await box.ok(["outdated"])).stdout).toMatch(/1\.0\.0 +1\.0\.0 +1\.1\.0 \(pinned\)/);
  expect((await box.run(["update", "kit@1.1.0"])).stderr).toContain("as in npm:kit@1.1.0");
  await box.ok(["update", "npm:kit@1.1.0"]);
  expect(settings().packages).toEqual(["npm:kit@1.1.0"]);
});

test("an update never steps back, and one bad release does not hold up the others", async () => {
  const { npm, box, versions } = await setUp();
  for (const name of ["ahead", "broken", "stale"]) npm.publish({ name, version: "1.10.0" });
  await box.ok(["install", "npm:ahead", "npm:broken", "npm:stale", "npm:kit"]);
  npm.publish({ name: "ahead", version: "1.9.0" });
  npm.publish({ name: "broken", version: "2.0.0" }, { "extensions/a.ts": "export default (" });
  const tarball = makeTarball({
    "package.json": { name: "stale", version: "1.10.0" },
    "extensions/a.ts": extensionSource("a"),
  });
  npm.publish({ name: "stale", version: "2.0.0" }, {}, { tarball });
  npm.publish({ name: "kit", version: "2.0.0" });
  const { code, stdout, stderr } = await box.run(["update"]);
  expect(code).toBe(1);
  expect(stdout).toContain("newer than the registry's 1.9.0");
  expect(stderr).toMatch(/INVALID_PACKAGE[\s\S]*wanted stale@2\.0\.0 .*found stale@1\.10\.0/);
  expect(await versions()).toEqual({ ahead: "1.10.0", broken: "1.10.0", stale: "1.10.0", kit: "2.0.0" });
});

test("npm's before and min-release-age hold back new releases", async () => {
  const { npm, box, versions } = await setUp();
  const daysAgo = (days: number) => new Date(Date.now() - days * 86_400_000);
  for (const [version, age] of [
    ["1.0.0", 30],
    ["1.1.0", 10],
    ["1.2.0", 1],
  ] as const)
    npm.publish({ name: "kit", version }, undefined, { time: daysAgo(age) });
  await box.ok(["install", "npm:kit"], { env: { npm_config_before: daysAgo(20).toISOString() } });
  expect(await versions()).toEqual({ kit: "1.0.0" });
  writeFileSync(join(box.home, ".npmrc"), "min-release-age=7\n");
  expect((await box.ok(["update"])).stdout).toContain("1.0.0 -> 1.1.0");
  expect((await box.ok(["update"], { env: { npm_config_min_release_age_exclude: "k*" } })).stdout).toContain(
    "1.1.0 -> 1.2.0",
  );
});

test("rollbacks walk back through the history, whole or by package, and restore order and filters", async () => {
  const { npm, box, settings, versions } = await setUp();
  for (const name of ["a", "b"]) npm.publish({ name, version: "1.0.0" });
  await box.ok(["install", "npm:a", "npm:b", "npm:kit"]);
  await box.ok(["disable", "a", "main"]);
  const original = settings();
  for (const name of ["b", "kit"]) npm.publish({ name, version: "2.0.0" });
  await box.ok(["update"]);
  await box.ok(["remove", "a"]);
  await box.ok(["rollback", "b"]);
  expect(await versions()).toEqual({ b: "1.0.0", kit: "2.0.0" });
  await box.ok(["rollback"]);
  expect(settings()).toEqual(original);
  await box.ok(["rollback"]);
  expect(await versions()).toEqual({ a: "disabled", b: "1.0.0", kit: "1.0.0" });
  const history = JSON.parse((await box.ok(["history", "--json"])).stdout);
  expect(history.map(({ command, rolledBack }: any) => `${command} ${rolledBack}`).slice(2)).toEqual([
    "rollback false",
    "remove true",
    "update true",
    "install false",
  ]);
  expect((await box.ok(["history"])).stdout).toMatch(/update \(undone\) +user +updated npm:b 1\.0\.0 -> 2\.0\.0/);
  await box.ok(["rollback"]);
  expect((await box.run(["rollback"])).stderr).toContain("NOTHING_TO_ROLL_BACK");
});

test("verify finds every kind of damage, in each tree that shares a file, and --fix mends it offline", async () => {
  const { npm, box, list } = await setUp();
  for (const name of ["a", "b"]) npm.publish({ name, version: "1.0.0", dependencies: { kit: "1" } });
  await box.ok(["install", "npm:a", "npm:b"]);
  const [a, b] = (await list()).map(({ path }: any) => path);
  const shared = "node_modules/kit/extensions/main.ts";
  const [original, { mtime }] = [readFileSync(join(a, shared), "utf8"), statSync(join(a, shared))];
  writeFileSync(join(a, shared), original.replace("kit", "bad"));
  utimesSync(join(a, shared), mtime, mtime);
  writeFileSync(join(a, "extensions/extra.ts"), "mine");
  rmSync(join(a, "package.json"));
  npm.goDown();

  const { code, stdout } = await box.run(["verify"]);
  expect(code).toBe(1);
  expect(stdout).toBe(
    `damaged  npm:a\n  missing package.json\n  modified ${shared}\n  added extensions/extra.ts\ndamaged  npm:b\n  modified ${shared}\n`,
  );
  const { stderr } = await box.ok(["verify", "--fix"]);
  const saved = /files of a had been changed; your copies are now in (\S+)/.exec(stderr)?.[1] as string;
  expect(box.read(join(saved, "node_modules/a/extensions/extra.ts"))).toBe("mine");
  expect(box.read(join(b, shared))).toBe(original);
  expect((await box.ok(["verify"])).stdout).toBe("ok       npm:a\nok       npm:b\n");
});

test("an edit of an installed file reaches neither a new tree nor a reinstall", async () => {
  const { npm, box, list } = await setUp();
  npm.publish({ name: "a", version: "1.0.0", dependencies: { kit: "1" } });
  await box.ok(["install", "npm:kit"]);
  const edited = join((await list())[0].path, "extensions/main.ts");
  appendFileSync(edited, "// edit");
  await box.ok(["install", "npm:a"]);
  expect(box.read(join((await list())[1].path, "node_modules/kit/extensions/main.ts"))).not.toContain("// edit");
  await box.ok(["remove", "kit"]);
  expect((await box.ok(["install", "npm:kit"])).stderr).toContain("your copies are now in");
  expect(box.read(edited)).not.toContain("// edit");
});

test("prune spares every lock, the recent history and a running agent, and frees the rest", async () => {
  const { npm, box, list } = await setUp();
  for (const name of ["theirs", "removed", "tried"]) npm.publish({ name, version: "1.0.0" });
  await box.ok(["install", "-l", "npm:theirs"]);
  await box.ok(["install", "npm:kit", "npm:removed"]);
  const [theirs, running, removed] = (await list()).map(({ path }: any) => path);
  await box.ok(["remove", "removed"]);
  const agent = box.start(["--mode", "rpc", "--no-session"]);
  agent.child.stdin.write('{"type":"get_commands"}\n');
  await vi.waitFor(() => expect(agent.output.stdout).toContain("kit@1.0.0"), 30_000);
  npm.publish({ name: "kit", version: "2.0.0" });
  await box.ok(["update", "kit"]);
  const elsewhere = { cwd: box.root };

  await box.ok(["prune"], elsewhere);
  expect([theirs, running, removed].map(existsSync)).toEqual([true, true, true]);
  expect((await box.ok(["prune", "--all"], elsewhere)).stdout).toMatch(/^Freed .*: 1 package and 2 downloads/);
  expect([theirs, running, removed].map(existsSync)).toEqual([true, true, false]);
  agent.child.kill("SIGKILL");
  await agent.done;
  await box.ok(["prune", "--all"], elsewhere);
  expect([theirs, running].map(existsSync)).toEqual([true, false]);
  await box.ok(["verify", "--offline"]);
  expect((await box.ok(["rollback"])).stdout).toContain("2.0.0 -> 1.0.0");
});
