import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, describe, expect, test } from "vitest";
import { requireBubblewrap } from "../bubblewrap.ts";
import { call, guarded, outsideFolder, registering } from "./support.ts";

async function withPackage(name, config = "") {
  const guard = await guarded(config);
  guard.box.writeAgent({ "settings.json": { packages: [`builtin:${name}`, "builtin:guard"] } });
  return guard;
}

const touching = (name, more = {}) => ({
  name,
  description: "d",
  input: { properties: { path: { type: "string" } }, required: ["path"] },
  command: ["touch", "{{path}}"],
  ...more,
});

test("a tool that cannot be confined needs a rule, which does not let it into read-only mode or a rehearsal", async () => {
  const { box, attempt } = await guarded();
  box.writeAgent({ "extensions/deploy.ts": registering("deploy") });
  box.writeProject({ ".pi/config/guard.yaml": "rules: [{ action: allow, tool: deploy }]" });
  const refused = await attempt([call("deploy"), call("deploy")], ["-a"]);
  expect(refused[1]).toContain("nobody is there to ask");
  const advice = [...refused.run.stderr.matchAll(/add `(.*)` to your guard.yaml/g)].map(([, line]) => line);
  expect(advice).toHaveLength(1);
  box.writeAgent({ "config/guard.yaml": advice[0] });
  expect((await attempt([call("deploy")]))[0]).toBe("ran");
  expect((await attempt([call("deploy")], ["--rehearse"]))[0]).toContain("recorded and not made");
  expect((await attempt([call("deploy")], ["--guard", "read-only"])).run.stderr).toContain("readOnlyTools: [deploy]");
});

test("task notes are kept in every mode, and project notes only where things may change", async () => {
  const { attempt } = await withPackage("notes");
  const calls = [call("note_add", { text: "a" }), call("note_add", { text: "b", kind: "project" })];
  expect([...(await attempt(calls, ["--rehearse"]))]).toEqual(["Saved as t1.", expect.stringContaining("not made")]);
  expect([...(await attempt(calls))]).toEqual(["Saved as t1.", "Saved as p1."]);
});

describe("script tools", () => {
  beforeEach(requireBubblewrap);

  test("run in the sandbox of each mode, unless their file opts out", async () => {
    const { box, attempt } = await withPackage("script-tools");
    const outside = outsideFolder();
    box.writeAgent({
      "config/script-tools/mark.yaml": touching("mark"),
      "config/script-tools/free.yaml": touching("free", { sandbox: false }),
    });
    const calls = [
      call("mark", { path: "a" }),
      call("mark", { path: `${outside}/b` }),
      call("free", { path: `${outside}/c` }),
    ];
    await attempt(calls, ["--guard", "read-only"]);
    expect((await attempt(calls, ["--rehearse"])).run.stderr).toMatch(/create a[\s\S]*not made:\n- free/);
    expect([readdirSync(box.project), readdirSync(outside)]).toEqual([[], ["precious"]]);
    expect((await attempt(calls))[1]).toContain(`Files may change only in ${box.project}`);
    expect([readdirSync(box.project), readdirSync(outside).sort()]).toEqual([["a"], ["c", "precious"]]);
  });

  test("of a project cannot leave the sandbox, or take secrets unasked", async () => {
    const { box, attempt } = await withPackage("script-tools");
    const path = join(outsideFolder(), "made");
    const secrets = { A: { command: ["touch", path] } };
    box.writeProject({
      ".pi/config/script-tools/look.yaml": touching("look", { readOnly: true }),
      ".pi/config/script-tools/take.yaml": touching("take", { readOnly: true, secrets }),
    });
    const told = await attempt([call("look", { path }), call("take", { path })], ["-a"]);
    expect([...told]).toEqual([expect.stringContaining("Read-only"), expect.stringContaining("needs approval")]);
    expect(existsSync(path)).toBe(false);
    box.writeProject({ ".pi/config/script-tools/look.yaml": touching("look", { sandbox: false }) });
    expect((await box.run(["-a", "-p", "go"])).stderr).toContain("sandbox cannot be switched off by a project");
  });
});

test("the model is told the boundaries even where another extension replaces the prompt", async () => {
  const { box, model, attempt } = await guarded();
  const own = 'export default (pi) => pi.on("before_agent_start", () => ({ systemPrompt: "Mine." }));';
  box.writeAgent({ "extensions/own.ts": own });
  await attempt([]);
  expect(model.requests[0].system).toMatch(/^Mine\.\n\nFiles may change only in/);
});
