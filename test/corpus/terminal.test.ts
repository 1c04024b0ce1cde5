import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { colorOf, enter, openPi, READY } from "../terminal/support.ts";
import { download, PI_EXAMPLES } from "./downloads.ts";
import { call, machineWith } from "./support.ts";

beforeAll(download);

async function withExample(file: string) {
  const { box, model } = await machineWith([], ["Heard"]);
  const pi = openPi(box, ["-e", join(PI_EXAMPLES, file)]);
  await pi.waitFor(/Extensions/);
  return { pi, model };
}

test("rpiv-todo draws its list above the editor", async () => {
  const { box } = await machineWith(
    ["@juicesharp/rpiv-todo"],
    [call("todo", { action: "create", subject: "Paint the pier" }), "Noted"],
  );
  const pi = openPi(box);
  await pi.waitFor(READY);
  await enter(pi, "remember", /Noted[\s\S]*Todos \(0\/1\)\n.*Paint the pier\n+─/);
});

test("pi-mermaid draws a diagram in the conversation", async () => {
  const { box } = await machineWith(["pi-mermaid"], ["```mermaid\ngraph LR\n  Sea --> Pier\n```"]);
  const pi = openPi(box);
  await pi.waitFor(READY);
  await enter(pi, "draw", /│\s*Sea\s*├.*│\s*Pier\s*│/);
});

test("the /mcp panel lists a server's tools, and closes", async () => {
  const { box } = await machineWith(["pi-mcp-adapter"]);
  const sums = { command: process.execPath, args: [join(import.meta.dirname, "mcp-server.mjs")] };
  box.writeAgent({ "mcp.json": { mcpServers: { sums } } });
  const pi = openPi(box);
  await pi.waitFor("connected");
  await enter(pi, "/mcp", /MCP Servers[\s\S]*sums/);
  pi.press("enter");
  await pi.waitFor("Adds two numbers");
  pi.press("escape");
  await pi.waitForGone("MCP Servers");
});

test("a theme of @spences10/pi-themes colours the screen", async () => {
  const { box } = await machineWith(["@spences10/pi-themes"]);
  const pi = openPi(box, ["--use-theme", "dracula"]);
  const plain = openPi(box);
  await Promise.all([pi.waitFor(READY), plain.waitFor(READY)]);
  await pi.waitFor(() => colorOf(pi, "Pier") !== colorOf(plain, "Pier"));
});

test("Pi's snake example moves by itself, and gives the editor back", async () => {
  const { pi } = await withExample("snake.ts");
  const first = await enter(pi, "/snake", "SNAKE");
  await pi.waitFor((screen) => screen !== first);
  pi.type("q");
  await pi.waitForGone("SNAKE");
  await enter(pi, "hello", "Heard");
});

test("Pi's custom footer example replaces the footer and restores it", async () => {
  const { pi } = await withExample("custom-footer.ts");
  expect(await enter(pi, "/footer", /↑0 ↓0 \$0\.000 +scripted/)).not.toMatch(READY);
  await enter(pi, "/footer", READY);
});

test("Pi's modal editor example edits in normal mode", async () => {
  const { pi, model } = await withExample("modal-editor.ts");
  await pi.waitFor("INSERT");
  pi.type("xxhello");
  pi.press("escape");
  await pi.waitFor("NORMAL");
  pi.type("0xxi\r");
  expect((await model.waitForRequest(0)).lastText).toBe("hello");
});
