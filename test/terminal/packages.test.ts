import { expect, test } from "vitest";
import { registry } from "../support/registry.ts";
import { choose, command, enter, moveTo, openPi, prepare, READY, startPi } from "./support.ts";

const kit = (version: string) => ({
  "extensions/kit.ts": command("kit", `ctx.ui.notify("kit ${version} says " + args);`),
  "prompts/plan.md": "Make a plan",
});

test("/packages installs, updates, rolls back, switches and removes, all live", async () => {
  const npm = await registry();
  npm.publish({ name: "kit", version: "1.0.0" }, kit("1.0.0"));
  const { pi, settings } = await startPi({ terminal: { env: npm.env, rows: 50 } });
  const tryKit = async (word: string, expected: string) => {
    pi.press("escape");
    await enter(pi, `/kit ${word}`, `${expected} says ${word}`);
    await enter(pi, "/packages", "Space switches");
  };
  const act = async (label: string, expected: string | RegExp) => {
    await choose(pi, "kit 1.");
    await choose(pi, label);
    await pi.waitFor(expected);
  };

  pi.submit("/packages");
  await choose(pi, "Install a package");
  await pi.waitFor("all of your permissions");
  await enter(pi, "npm:no-such-package", "error:");
  await choose(pi, "Install a package");
  await pi.waitFor("all of your permissions");
  await enter(pi, "npm:kit", /● kit 1\.0\.0 +\d+ ms · ok/);
  await tryKit("a", "kit 1.0.0");

  npm.publish({ name: "kit", version: "1.1.0" }, kit("1.1.0"));
  await act("Update it", /● kit 1\.1\.0[\s\S]*Updated npm:kit 1\.0\.0 -> 1\.1\.0/);
  await tryKit("b", "kit 1.1.0");
  await act("Roll back", /● kit 1\.0\.0[\s\S]*Rolled back/);
  await tryKit("c", "kit 1.0.0");

  pi.type(" ");
  expect(await pi.waitFor(/○ kit 1\.0\.0 +off/)).not.toMatch(/Extensions +kit/);
  pi.type(" ");
  await pi.waitFor(/Extensions +kit[\s\S]*● kit/);
  await act("Remove it", "Removed npm:kit");
  expect(settings().packages ?? []).toEqual([]);
});

test("pi config runs no code, shows what the last start saw, and switches single resources", async () => {
  const { box, settings } = await prepare({
    settings: { packages: ["./kit", "./faulty"] },
    agent: {
      "kit/extensions/kit.ts": command("kit", ""),
      "kit/prompts/plan.md": "Make a plan",
      "faulty/extensions/main.ts":
        'import { appendFileSync } from "node:fs";\nappendFileSync("runs", "x");\nthrow new Error("no luck");',
      "prompts/own.md": "My own template",
    },
  });
  const agent = openPi(box);
  await agent.waitFor("no luck");
  await agent.close();

  const pi = openPi(box, ["config"]);
  expect(await pi.waitFor(/faulty +broken/)).toMatch(/kit +\d+ ms · ok/);
  await moveTo(pi, "faulty");
  await pi.waitFor(/no\s+luck/);
  await choose(pi, "kit");
  await choose(pi, "Choose its resources");
  await choose(pi, "prompts/plan.md");
  await pi.waitFor("○ prompts/plan.md");
  pi.press("escape");
  await pi.waitFor("◐ kit");
  await moveTo(pi, "Files in");
  pi.type(" ");
  await pi.waitFor("○ Files in");
  pi.press("escape");
  expect((await pi.exited).exitCode).toBe(0);
  expect(settings()).toMatchObject({
    packages: [{ source: "./kit", prompts: ["-prompts/plan.md"] }, "./faulty"],
    prompts: ["-prompts/own.md"],
  });
  expect(box.read("runs")).toBe("x");
});

test("pi config -l switches a personal package off for one project, which stays trusted", async () => {
  const { box, settings } = await prepare({
    settings: { packages: ["./kit"] },
    agent: { "kit/extensions/kit.ts": command("kit", "") },
  });
  const pi = openPi(box, ["config", "-l"]);
  await pi.waitFor(/changing this project[\s\S]*● kit/);
  pi.type(" ");
  await pi.waitFor("○ kit");
  pi.type(" ");
  await pi.waitFor("● kit");
  pi.type(" ");
  await pi.waitFor("○ kit");
  expect(settings().packages).toEqual(["./kit"]);
  expect(await openPi(box).waitFor(READY)).not.toContain("Extensions");
});

test("pi config without a terminal names the commands for scripts", async () => {
  const { box } = await prepare();
  expect(await box.run(["config"])).toMatchObject({ code: 1, stderr: expect.stringContaining("pi enable") });
});
