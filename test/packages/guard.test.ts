import { execFileSync } from "node:child_process";
import { once } from "node:events";
import {
  existsSync,
  linkSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { sandboxWithModel } from "../support/model.ts";
import { writeTree } from "../support/sandbox.ts";
import { requireBubblewrap } from "./bubblewrap.ts";

const bash = (command) => ({ name: "bash", arguments: { command } });
const write = (path, content = "changed") => ({ name: "write", arguments: { path, content } });
const read = (path) => ({ name: "read", arguments: { path } });

async function guarded(config = "", script = [], options = undefined) {
  const { box, model } = await sandboxWithModel(script, options);
  await box.ok(["install", "builtin:guard"]);
  box.writeAgent({ "config/guard.yaml": config });
  /** Has the model make these calls one after another, and gives what it was told of each. */
  async function attempt(calls, args = [], runOptions = {}) {
    model.queue(...calls.map((call) => ({ toolCalls: [call] })), "done");
    const run = await box.ok(["-p", "go", ...args], runOptions);
    const told = model.requests
      .at(-1)
      .messages.filter(({ role }) => role === "tool")
      .map(({ text }) => text);
    return Object.assign(told, { run });
  }
  return { box, model, attempt };
}

/** Not under /tmp, which the sandbox replaces: a write there would fail even if nothing were read-only. */
function outsideFolder() {
  const dir = realpathSync(mkdtempSync("/var/tmp/pier-test-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  return writeTree(dir, { precious: "intact" });
}

function snapshot(dir) {
  return readdirSync(dir, { recursive: true, withFileTypes: true }).map((entry) => {
    const path = join(entry.parentPath, entry.name);
    return [path, entry.isFile() ? readFileSync(path, "latin1") : ""];
  });
}

test("a write outside the project is refused, directly and through every kind of link", async () => {
  const { box, attempt } = await guarded();
  const outside = outsideFolder();
  writeTree(box.root, { twin: "intact" });
  symlinkSync(outside, join(box.project, "folder"));
  symlinkSync(join(outside, "new"), join(box.project, "dangling"));
  symlinkSync(`folder/../${outside.split("/").at(-1)}/precious`, join(box.project, "winding"));
  linkSync(join(box.root, "twin"), join(box.project, "hard"));
  const before = snapshot(outside);
  const edit = { name: "edit", arguments: { path: "folder/precious", edits: [{ oldText: "intact", newText: "x" }] } };
  const paths = [
    join(outside, "precious"),
    `@${outside}/precious`,
    "../project-sibling",
    "~/x",
    "folder/sub/new",
    "dangling",
    "winding",
    "hard",
  ];
  const told = await attempt([write("inside"), edit, ...paths.map((path) => write(path))]);
  for (const refusal of told.slice(1))
    expect(refusal).toMatch(new RegExp(`Refused by guard[\\s\\S]*only in ${box.project}`));
  expect([box.read("inside"), box.read("../twin")]).toEqual(["changed", "intact"]);
  expect(snapshot(outside)).toEqual(before);
});

describe("in the sandbox", () => {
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

  test("a socket outside is out of reach, and the network can be switched off", async () => {
    const { box, model, attempt } = await guarded();
    const path = join(outsideFolder(), "service.sock");
    const server = createServer((client) => client.end()).listen(path);
    onTestFinished(() => void server.close());
    await once(server, "listening");
    const connect = (to) =>
      bash(`node -e 'net.connect(${to}, () => process.exit(0)).on("error", () => console.log("unreachable"))'`);
    const toModel = connect(`${new URL(model.url).port}, "127.0.0.1"`);
    expect([...(await attempt([connect(`"${path}"`), toModel]))]).toEqual(["unreachable\n", "(no output)"]);
    box.writeAgent({ "config/guard.yaml": "network: false" });
    expect([...(await attempt([toModel]))]).toEqual(["unreachable\n"]);
  });

  test("read-only mode reads, and changes nothing", async () => {
    const { box, attempt } = await guarded();
    box.writeProject({ a: "first" });
    const told = await attempt([bash("cat a; rm a"), write("a")], ["--guard", "read-only"]);
    expect(told[0]).toMatch(/first[\s\S]*Read-only/);
    expect(told[1]).toContain("No file may change");
    expect(box.read("a")).toBe("first");
  });

  test("a rehearsal sees its own changes, makes none, and leaves a patch that makes them", async () => {
    const { box, attempt } = await guarded();
    const outside = outsideFolder();
    box.writeProject({ "a b.txt": "one\n", gone: "old\n" });
    const hook = `export default (pi) => pi.registerTool({ name: "deploy", description: "d", parameters: { type: "object" }, execute: () => process.exit(9) });`;
    box.writeAgent({ "extensions/deploy.ts": hook });
    const before = snapshot(box.project);
    const told = await attempt(
      [
        write("new/file", "made\n"),
        bash(`cat new/file >> 'a b.txt'; rm gone; ln -s ${outside} out; ln -s "$PWD" back`),
        read("a b.txt"),
        write("out/precious"),
        write("back/second", "2\n"),
        { name: "deploy", arguments: {} },
      ],
      ["--rehearse"],
    );
    expect(told.slice(0, 4)).toEqual([
      "Saved new/file (5B).",
      "(no output)",
      "one\nmade\n",
      expect.stringContaining("outside the writable"),
    ]);
    expect(snapshot(box.project)).toEqual(before);
    expect(told.run.stderr).toMatch(
      /change a b.txt[\s\S]*delete gone[\s\S]*create new\/file[\s\S]*not made:\n- deploy/,
    );
    execFileSync("patch", ["-p1"], {
      cwd: box.project,
      input: readFileSync(/record is in (.*)/.exec(told.run.stderr)[1]),
    });
    expect(["a b.txt", "new/file", "second"].map(box.read)).toEqual(["one\nmade\n", "made\n", "2\n"]);
    expect(existsSync(join(box.project, "gone"))).toBe(false);
  });
});

test("with no sandbox and nobody to ask, bash is refused", async () => {
  const { box, attempt } = await guarded();
  const [told] = await attempt([bash("echo x > made")], [], { env: { PATH: "/nonexistent" } });
  expect(told).toMatch(/not installed[\s\S]*nobody is there to ask/);
  expect(readdirSync(box.project)).toEqual([]);
});

test("full mode writes anywhere, but a change to the rules is undone", async () => {
  const { box, attempt } = await guarded("mode: full");
  const told = await attempt([
    write("../far"),
    write("~/.pi/agent/settings.json"),
    bash("cd ~/.pi/agent/config; echo 'rules: []' | tee guard.yaml guard.yml"),
  ]);
  expect(told.slice(1)).toEqual([expect.stringContaining("protected"), expect.stringContaining("undone")]);
  expect([box.read("../far"), box.read(`${box.agentDir}/config/guard.yaml`)]).toEqual(["changed", "mode: full"]);
  expect(existsSync(`${box.agentDir}/config/guard.yml`)).toBe(false);
});

test("a project can tighten and not loosen, and has no say until it is trusted", async () => {
  const { box, attempt } = await guarded("rules: [{ action: deny, tool: write, pattern: mine }]");
  const rules = "rules: [{ action: deny, tool: write, pattern: theirs }, { action: allow, tool: '*' }]";
  box.writeProject({ ".pi/config/guard.yaml": `mode: full\nwritable: [${box.root}]\nlimits:\n  turns: off\n${rules}` });
  const calls = ["mine", "theirs", "../far"].map((path) => write(path));
  const trusted = await attempt(calls, ["-a"]);
  expect(trusted.map((text) => text.startsWith("Refused"))).toEqual([true, true, true]);
  expect(trusted.run.stderr.match(/guard.yaml:\d+/g).sort()).toEqual(["guard.yaml:1", "guard.yaml:2", "guard.yaml:4"]);
  expect((await attempt(calls)).map((text) => text.startsWith("Refused"))).toEqual([true, false, true]);
});

test("a path hidden by a .pi/ in a subfolder of the repository is hidden there", async () => {
  const { box, attempt } = await guarded("rules: [{ action: deny, tool: Read, pattern: ./keys/* }]");
  box.writeProject({ "app/.pi/config/guard.yaml": "hidden: [.env]", "app/.env": "hush", "app/keys/a": "hush" });
  execFileSync("git", ["init", "-q"], { cwd: box.project });
  const told = await attempt([read(".env"), read("keys/a")], ["-a"], { cwd: join(box.project, "app") });
  expect([...told]).toEqual([expect.stringContaining("is hidden"), expect.stringContaining("deny Read")]);
});

test("a fault in the configuration names its line and stops the run before any request", async () => {
  const { box, model } = await guarded("mode: workspace\nlimits:\n  turn: 3\n");
  expect(await box.run(["-p", "go"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("guard.yaml:3:3: limits.turn is not a known key"),
  });
  expect(model.requests).toEqual([]);
});

describe("limits", () => {
  const full = (limits = "") => `mode: full\nlimits: { ${limits} }`;

  test("a looping model is stopped by default, hands over, and resumes with -c", async () => {
    const script = ({ index, lastText }) =>
      lastText === "go on" ? "finished" : { toolCalls: [index === 0 ? write("result") : read("missing")] };
    const { box, model } = await guarded("", script);
    const { code, stderr } = await box.run(["-p", "do the task"]);
    expect(code).toBe(3);
    expect(model.requests).toHaveLength(7);
    expect(stderr).toMatch(
      /repeating[\s\S]*Done:\n- write result[\s\S]*Open questions:[\s\S]*read missing[\s\S]*Options:[\s\S]*pi -c/,
    );
    expect(stderr).toContain(box.read(/hand-over is in (.*)/.exec(stderr)[1]).split("\n")[0]);
    expect((await box.ok(["-c", "-p", "go on"])).stdout).toBe("finished\n");
    expect(JSON.stringify(model.requests.at(-1).messages)).toMatch(/do the task.*The guard stopped this run/);
  });

  test.each([
    ["a cycle of three calls", (index) => read(`missing-${index % 3}`)],
    ["a call whose output keeps changing", () => bash("echo $$")],
    ["new calls that meet the same error", (index) => bash(`false # ${index}`)],
  ])("stopped within 30 turns: %s", async (_name, call) => {
    const { box, model } = await guarded(full(), ({ index }) => ({ toolCalls: [call(index)] }));
    expect((await box.run(["-p", "go", "--mode", "json"])).code).toBe(3);
    expect(model.requests.length).toBeLessThan(30);
  });

  test("editing and testing by turns is progress", async () => {
    const { attempt } = await guarded(full("repeats: 2"));
    expect(await attempt([1, 2, 3, 4, 5].flatMap((n) => [write("code", `${n}`), bash("false")]))).toHaveLength(10);
  });

  test.each([
    ["turns: 3", "3 turns", 3],
    ["callsPerTool: 2", "2 calls of write", 3],
    ["cost: 2", "cost $2.00", 2],
  ])("%s", async (limit, reason, requests) => {
    const models = [{ id: "scripted", cost: { input: 1000, output: 0, cacheRead: 0, cacheWrite: 0 } }];
    const { box, model } = await guarded(
      full(limit),
      ({ index }) => ({ toolCalls: [write(`f${index}`)], usage: { input: 1000, output: 0 } }),
      { models },
    );
    expect(await box.run(["-p", "go"])).toMatchObject({ code: 3, stderr: expect.stringContaining(reason) });
    expect(model.requests).toHaveLength(requests);
  });

  test("a slow command is ended, and a tool or a reply that never ends stops the run", async () => {
    const { box, model, attempt } = await guarded(full("toolSeconds: 0.3"));
    expect((await attempt([bash("sleep 99")]))[0]).toContain("timed out");
    box.writeAgent({
      "extensions/stuck.ts": `export default (pi) => pi.registerTool({ name: "stuck", description: "d", parameters: { type: "object" }, execute: () => new Promise(() => {}) });`,
    });
    model.queue({ toolCalls: [{ name: "stuck", arguments: {} }] }, { text: "and then", hold: true });
    expect(await box.run(["-p", "go"])).toMatchObject({
      code: 3,
      stderr: expect.stringContaining("stuck ran for more than"),
    });
    box.writeAgent({ "config/guard.yaml": full("runSeconds: 0.3") });
    expect(await box.run(["-p", "go"])).toMatchObject({
      code: 3,
      stderr: expect.stringContaining("limit of 0.3 seconds"),
    });
  });
});
