import { expect, test } from "vitest";
import { jsonLines, terminal } from "../models/support.ts";
import { sandboxWithModel } from "../support/model.ts";

async function withInspector(script) {
  const { box } = await sandboxWithModel(script);
  await box.ok(["install", "builtin:api-inspector"]);
  return box;
}

test("the terminal shows a line for each call, and expands it", async () => {
  const call = { thinking: "pondering", toolCalls: [{ name: "bash", arguments: { command: "true" } }] };
  const box = await withInspector([call, { text: "done", usage: { input: 6500, output: 35 } }]);
  const screen = terminal(box);
  await screen.waitFor("api-inspector");
  screen.submit("go");
  await screen.waitFor(/scripted\/scripted {2}200 .*\n.*scripted\/scripted {2}200 .* ↑6\.5k ↓35/);
  screen.submit("/api-inspector");
  await screen.waitFor(/2\/2[\s\S]*POST http[\s\S]*2 messages added after an unchanged prefix/);
  screen.press("left");
  await screen.waitFor("1/2");
  screen.type("G");
  await screen.waitFor(/\[4 tools\][\s\S]*\[thinking\]\npondering/);
  screen.type("t");
  await screen.waitForGone("[4 tools]");
  screen.type("q");
  await screen.waitForGone("q close");
});

test("--api-log writes each call of a print run, and leaves its output alone", async () => {
  const box = await withInspector(["hello"]);
  expect(await box.ok(["--api-log", "calls.jsonl", "-p", "go"])).toMatchObject({ stdout: "hello\n", stderr: "" });
  expect(jsonLines(box.read("calls.jsonl"))).toMatchObject([
    { method: "POST", status: 200, response: [{ text: "hello" }] },
  ]);
});
