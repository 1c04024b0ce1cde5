import { execFileSync } from "node:child_process";
import { existsSync, linkSync, readdirSync, readlinkSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { writeTree } from "../../support/sandbox.ts";
import { requireBubblewrap } from "../bubblewrap.ts";
import { bash, guarded, outsideFolder, read, write } from "./support.ts";

beforeEach(requireBubblewrap);

test("bash writes in the project, listed folders and its own temporary folder, and nowhere else", async () => {
  const [outside, listed] = [outsideFolder(), outsideFolder()];
  const { box, attempt } = await guarded(`writable: [${listed}]`);
  const told = await attempt([
    bash(`cat ${outside}/precious; echo x > ${outside}/precious`),
    bash(`ln -s ${outside} link; echo x > link/precious; grep CapEff /proc/self/status`),
    bash(`echo a > inside; echo b > ${listed}/new; echo kept > $TMPDIR/note; echo c > ${box.root}/lost`),
    bash("cat $TMPDIR/note"),
  ]);
  expect(told[0]).toMatch(/intact[\s\S]*Read-only file system[\s\S]*Files may change only in/);
  expect(told[1]).toMatch(/CapEff:\s+0+\n/);
  expect(told[3]).toBe("kept\n");
  expect([box.read("inside"), box.read(`${listed}/new`), box.read(`${outside}/precious`)]).toEqual([
    "a\n",
    "b\n",
    "intact",
  ]);
  expect(existsSync(join(box.root, "lost"))).toBe(false);
  expect(readdirSync(box.env.TMPDIR)).toEqual([]);
  expect(readdirSync(box.project).sort()).toEqual(["inside", "link"]);
});

test("rules, settings, extensions and git's hooks cannot be changed, even in a writable folder", async () => {
  const { box, attempt } = await guarded("writable: [~/]");
  box.writeProject({
    "dotfiles/linked.yaml": "limits: { turns: 99 }",
    "tools/extension.ts": 'import "../lib/helper.ts"; export default () => {};',
    "lib/helper.ts": "export {};",
    "shared/pi/config/guard.yaml": "limits: { turns: 98 }",
    "sub/file": "",
  });
  execFileSync("git", ["init", "-q"], { cwd: box.project });
  symlinkSync("shared/pi", join(box.project, ".pi"));
  symlinkSync(join(box.project, "dotfiles/linked.yaml"), join(box.agentDir, "config/guard.yml"));
  const files = [
    "~/.pi/agent/config/guard.yaml",
    "~/.pi/agent/settings.json",
    "../dotfiles/linked.yaml",
    "../shared/pi/config/guard.yaml",
    "../tools/extension.ts",
    "../lib/helper.ts",
    "../.git/config",
  ];
  const contents = () => files.map((file) => box.read(file.replace("~", box.home).replace(/^\.\.\//, "")));
  const before = contents();
  const told = await attempt(
    [
      ...[...files, ".pi/config/guard.yaml", "../.git/hooks/pre-commit"].map((file) => write(file)),
      bash(`for file in ${files.join(" ")}; do echo x >> $file; rm -f $file; done`),
      bash("cd ..; for dir in shared dotfiles lib .git ~/.pi; do mv $dir $dir.old; done"),
      bash("rm ../.pi; mkdir ../.pi .pi .git; chmod 500 ."),
    ],
    ["-a", "-e", "../tools/extension.ts"],
    { cwd: join(box.project, "sub") },
  );
  for (const refusal of told.slice(0, -3)) expect(refusal).toContain("is protected");
  expect(told.at(-1)).toContain("The change was undone");
  expect(contents()).toEqual(before);
  expect(statSync(join(box.project, "sub")).mode & 0o700).toBe(0o700);
  expect(readlinkSync(join(box.project, ".pi"))).toBe("shared/pi");
  expect([".pi", ".git"].filter((name) => existsSync(join(box.project, "sub", name)))).toEqual([]);
});

test("git still commits, and credentials cannot be read", async () => {
  const { box, attempt } = await guarded("hidden: [.env]");
  box.writeProject({ ".env": "hush-hush", a: "1" });
  box.writeAgent({ "auth.json": { other: { type: "api_key", key: "hush-hush" } } });
  execFileSync("git", ["init", "-q"], { cwd: box.project });
  const told = await attempt(
    [
      bash("git add a && git -c user.name=n -c user.email=n@example.com commit -qm first && git log --format=%s"),
      read("~/.pi/agent/auth.json"),
      { name: "grep", arguments: { pattern: "hush" } },
      bash("cat .env ~/.pi/agent/auth.json"),
    ],
    ["--tools", "bash,read,grep"],
  );
  expect(told[0]).toBe("first\n");
  expect(told.join()).not.toContain("hush-hush");
});

test("keys in the environment and the home folder are withheld until the user, not a project, lets them through", async () => {
  // The test's home is under /tmp, which the sandbox shows only where it is writable.
  const { box, attempt } = await guarded("writable: [~/]");
  writeTree(box.home, { ".ssh/id": "hush-file\n", ".npmrc": "//registry.example/:_authToken=hush-npm" });
  box.writeProject({ ".pi/config/guard.yaml": "readable: [~/.ssh]\npassEnv: [GH_TOKEN]" });
  const env = { GH_TOKEN: "hush-named", DSN: "pg://me:hush-shaped@db", ODD: "scripted-key", PLAIN: "visible" };
  const calls = [bash("env; cat ~/.ssh/id ~/.npmrc"), read("~/.ssh/id"), read("/proc/self/environ")];
  const told = await attempt(calls, ["-a"], { env });
  expect(told[0]).toContain("PLAIN=visible");
  expect(told.join()).not.toMatch(/hush|scripted-key/);
  expect(told.run.stderr).toMatch(/guard.yaml:1:1: readable is ignored[\s\S]*guard.yaml:2:1: passEnv is ignored/);
  box.writeAgent({ "config/guard.yaml": "writable: [~/]\nreadable: [~/.ssh]\npassEnv: [GH_TOKEN]" });
  expect((await attempt(calls, [], { env }))[0].match(/hush-[a-z]+/g)).toEqual(["hush-named", "hush-file"]);
});

test.each([1, 150])("bash cannot write through %i hard links to files outside", async (count) => {
  const { box, attempt } = await guarded();
  box.writeProject({ "modules/own": "", "build/a": "" });
  linkSync(join(box.project, "build/a"), join(box.project, "build/b"));
  for (let index = 0; index < count; index++) {
    writeTree(box.root, { [`store/${index}`]: "intact" });
    linkSync(join(box.root, `store/${index}`), join(box.project, `modules/${index}`));
  }
  const [told] = await attempt([bash("echo x > modules/0; echo built > build/a")]);
  expect(told).toContain("hard link");
  expect([box.read("../store/0"), box.read("build/b")]).toEqual(["intact", "built\n"]);
});
