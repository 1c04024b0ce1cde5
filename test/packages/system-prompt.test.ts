import { expect, onTestFinished, test } from "vitest";
import { sandboxWithModel } from "../support/model.ts";
import { PI } from "../support/sandbox.ts";
import { openTerminal } from "../support/terminal.ts";

test("/system-prompt fills the screen, scrolls, searches across wrapped rows and closes", async () => {
  const { box, model } = await sandboxWithModel(["All done"]);
  const rules = Array.from({ length: 200 }, (_, index) => `Rule number ${index}.`);
  box.writeProject({ "AGENTS.md": [...rules, `${"x".repeat(70)} purple heron`, "A Purple Heron again"].join("\n") });
  await box.ok(["install", "builtin:system-prompt"]);
  const terminal = openTerminal(process.execPath, [PI, "hello"], {
    cwd: box.project,
    env: box.env,
    columns: 80,
    rows: 24,
  });
  onTestFinished(() => terminal.close());
  await terminal.waitFor("All done");

  terminal.submit("/system-prompt");
  expect(await terminal.waitFor("q close")).toMatch(/^ System prompt · ~\d+ tokens · as of the latest turn\n ── /);
  terminal.type("G");
  await terminal.waitFor("100%");
  terminal.type("g/purple heron\r");
  await terminal.waitFor(/▌x+ purple\n heron[\s\S]*match 1 of 2 \(n, N\)/);
  terminal.type("n");
  await terminal.waitFor(/▌A Purple Heron[\s\S]*match 2 of 2/);
  terminal.type("q");
  expect(await terminal.waitFor("All done")).not.toContain("System prompt");
  terminal.submit("/system-prompt");
  await terminal.waitFor("q close");
  terminal.press("escape");
  await terminal.waitForGone("q close");
  expect(model.requests).toHaveLength(1);
});

test("in print mode it writes to stderr", async () => {
  const { box } = await sandboxWithModel();
  const { stdout, stderr } = await box.ok(["-e", "builtin:system-prompt", "-p", "/system-prompt"]);
  expect([stdout, stderr]).toEqual(["", expect.stringMatching(/── tools · ~\d+ tokens/)]);
});

test("a preview does not use up what an extension adds to the first turn alone", async () => {
  const { box, model } = await sandboxWithModel(["done"]);
  box.writeAgent({
    "extensions/once.ts": `let turns = 0;
      export default (pi) => pi.on("before_agent_start", ({ systemPrompt }) => turns++ ? undefined : {
        systemPrompt: systemPrompt + "\\nGreet the user.",
        message: { customType: "once", content: "Welcome." },
      });`,
  });
  const { stderr } = await box.ok(["-e", "builtin:system-prompt", "-p", "/system-prompt", "go"]);
  expect(stderr).toMatch(/once\.ts\nGreet the user/);
  expect(model.requests).toHaveLength(1);
  expect(model.requests[0].system).toContain("Greet the user.");
  expect(model.requests[0].messages.map(({ text }) => text)).toEqual(["go", "Welcome."]);
});
