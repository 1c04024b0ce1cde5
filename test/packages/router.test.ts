import { expect, test } from "vitest";
import { scripted } from "../models/support.ts";
import { sandbox } from "../support/sandbox.ts";

test("when the first server dies mid-reply, the fallback answers, the switch is shown, and -c starts afresh", async () => {
  const first = await scripted([{ text: "half a thou", hold: true }], { provider: "first" });
  const second = await scripted(["the whole answer"], { provider: "second", api: "anthropic-messages" });
  const box = sandbox();
  box.writeAgent({
    "models.json": { providers: { ...first.modelsJson.providers, ...second.modelsJson.providers } },
    "config/router.yaml": "fallback: [second/scripted]",
  });
  await box.ok(["install", "builtin:router"]);

  const { child, output, done } = box.start(["--mode", "json", "go"]);
  child.stdin.end();
  await expect.poll(() => output.stdout, { timeout: 45_000 }).toContain("half a thou");
  await first.close();
  const { code, stdout, stderr } = await done;
  expect(code).toBe(0);
  expect(stdout).toContain("the whole answer");
  expect(stderr).toMatch(/switched to second\/scripted because first\/scripted failed/);
  expect(second.requests[0].messages).toEqual([{ role: "user", text: "go" }]);

  // A new server, since the old one's port is free now and could be given to another test.
  const stillDown = await scripted([{ status: 503 }], { provider: "first" });
  box.writeAgent({
    "models.json": { providers: { ...stillDown.modelsJson.providers, ...second.modelsJson.providers } },
  });
  second.queue("still here");
  const resumed = await box.ok(["-c", "-p", "more"]);
  expect(resumed).toMatchObject({ stdout: "still here\n", stderr: expect.stringContaining("first/scripted failed") });
});
