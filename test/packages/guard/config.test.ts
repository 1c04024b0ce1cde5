import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { guarded, read, write } from "./support.ts";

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

test.each([
  ["", "network: true", "registry.npmjs.org", "network is ignored"],
  ["", "network: [pypi.org, example.com]", "local: pypi.org.", "network.1 is ignored"],
  [
    "network: ['*.example.com']",
    "network: [a.example.com, 'a.example.com:22']",
    "local: a.example.com.",
    "network.1 is",
  ],
  ["network: false", "network: [registries]", "cannot use the network", "network.0 is ignored"],
  [
    "mode: read-only",
    "network: [registries]\nreadOnlyTools: ['*']",
    "cannot use the network",
    "readOnlyTools is ignored",
  ],
  ["mode: full", "network: false", "cannot use the network", "Mode: workspace"],
])("with %j, a project's %j gains no network or tool", async (mine, theirs, allowed, warning) => {
  const { box } = await guarded(mine);
  box.writeProject({ ".pi/config/guard.yaml": theirs });
  const { stderr } = await box.ok(["-a", "-p", "/guard"]);
  expect(stderr).toContain(allowed);
  expect(stderr).toContain(warning);
});
