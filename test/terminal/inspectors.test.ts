import { expect, test } from "vitest";
import { enter, extension, startPi } from "./support.ts";

test("api-inspector shows a line for each call and expands one, with no credential and nothing sent to the model", async () => {
  const usage = { input: 1500, cacheRead: 5000, output: 35 };
  const { pi, model } = await startPi({
    settings: { packages: ["builtin:api-inspector"] },
    args: ["--model", "scripted/scripted", "--api-key", "a-very-private-key"],
    terminal: { rows: 70 },
    replies: [
      { toolCalls: [{ name: "bash", arguments: { command: "true" } }], usage },
      { thinking: "A private thought", text: "All done", usage, headers: { "x-request-id": "req-42" } },
      "Once more",
    ],
  });
  const screen = await enter(pi, "go", /All done[\s\S]*↓35[\s\S]*↓35/);
  expect(screen.match(/scripted\/scripted +200 +\S+ +↑6\.5k ↓35 +cache 7\d%/g)).toHaveLength(2);
  const expanded = await enter(pi, "/api-inspector", "req-42");
  expect(expanded).toContain(`POST ${model.url}`);
  expect(expanded).toContain("Since the previous request");
  pi.type("q");
  await pi.waitForGone("req-42");
  await enter(pi, "again", "Once more");
  expect(pi.output()).not.toContain("a-very-private-key");
  expect(JSON.stringify(model.requests[2]?.body)).not.toMatch(/req-42|6\.5k|api-inspector/);
});

test("/system-prompt works before the first turn, and afterwards shows and finds an extension's change", async () => {
  const { pi } = await startPi({
    settings: { packages: ["builtin:system-prompt"] },
    replies: ["Arr"],
    project: { "AGENTS.md": Array.from({ length: 80 }, (_, index) => `House rule ${index}`).join("\n") },
    agent: {
      "extensions/pirate.ts": extension(
        'pi.on("before_agent_start", (event) => ({ systemPrompt: event.systemPrompt + "\\nTalk like a pirate." }));',
      ),
    },
  });
  await enter(pi, "/system-prompt", /System prompt.*tokens/);
  pi.type("G");
  await pi.waitFor("House rule 79");
  pi.press("escape");
  await pi.waitForGone("House rule");
  await enter(pi, "hello", "Arr");
  expect(await enter(pi, "/system-prompt", /System prompt.*tokens/)).not.toContain("Talk like a pirate");
  pi.type("/like a pirate\r");
  await pi.waitFor(/pirate\.ts[\s\S]*Talk like a pirate\./);
  pi.type("q");
  await pi.waitFor("Arr");
});
