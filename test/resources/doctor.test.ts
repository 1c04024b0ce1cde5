import { chmodSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { registry } from "../support/registry.ts";
import { sandbox, writeTree } from "../support/sandbox.ts";
import { connectModel, skill } from "./support.ts";

const TOOL = `export default async (pi) => {
  console.log("noise");
  setInterval(() => {}, 1000);
  pi.registerTool({ name: "lookup", description: "x".repeat(400), parameters: { type: "object", properties: {} }, execute() {} });
};`;

async function withKit() {
  const npm = await registry();
  npm.publish({ name: "kit", version: "1.0.0" }, { "extensions/a.ts": TOOL, "skills/s/SKILL.md": skill("s") });
  const box = sandbox(npm.env);
  await box.ok(["install", "npm:kit"]);
  return { box, npm };
}

test("a sound set-up passes, with each package's cost and what it adds", async () => {
  const { box } = await withKit();
  await connectModel(box);
  const { ok, packages } = JSON.parse((await box.ok(["doctor", "--json"])).stdout);
  expect([ok, packages]).toMatchObject([
    true,
    [{ source: "npm:kit", version: "1.0.0", tools: ["lookup"], skills: ["s"] }],
  ]);
  expect(packages[0].loadMs).toBeGreaterThan(0);
  expect(packages[0].promptTokens).toBeGreaterThan(100);
  expect((await box.ok(["doctor"])).stdout).toMatch(/npm:kit +1\.0\.0 +user +\d+ ms +\d+ +1 tool, 1 skill/);

  const [{ path }] = JSON.parse((await box.ok(["list", "--json"])).stdout);
  writeTree(path, { "added.js": "" });
  expect((await box.ok(["doctor"])).stdout).toContain("pi verify --fix");
});

test("each problem is reported once under its heading, with a fix, and nothing is downloaded", async () => {
  const { box, npm } = await withKit();
  rmSync(join(box.agentDir, "pier/store"), { recursive: true });
  box.writeAgent({
    "settings.json": { packages: ["npm:kit"], theme: "absent" },
    "models.json": "{ nope",
    "auth.json": {},
    "extensions/broken.ts": "export default (",
    "prompts/p.md": '---\na: "\n---\n',
  });
  chmodSync(join(box.agentDir, "auth.json"), 0o644);
  box.writeProject({ ".pi/prompts/p.md": "P" });
  const before = npm.requests.length;
  const { code, stdout } = await box.run(["doctor", "--json"]);
  const found = JSON.parse(stdout).checks.filter(({ name }) => name !== "Pier");
  const counts = Object.fromEntries(found.map(({ name, problems }) => [name, problems.length]));
  expect(counts).toEqual({
    "Agent folder": 1,
    Registry: 0,
    Programs: 0,
    Settings: 1,
    Project: 1,
    Model: 2,
    Resources: 3,
  });
  for (const { hint } of found.flatMap(({ problems }) => problems)) expect(hint).toBeTruthy();
  expect([code, npm.requests.slice(before).map(({ path }) => path)]).toEqual([1, ["/-/ping"]]);
});
