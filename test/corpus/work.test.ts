import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { startRpc } from "../support/rpc.ts";
import { PI } from "../support/sandbox.ts";
import { ACP_ADAPTER, download } from "./downloads.ts";
import { call, echo, machineWith } from "./support.ts";

beforeAll(download);

test("rpiv-todo keeps its list across a resume", async () => {
  const script = [
    call("todo", { action: "create", subject: "Paint the pier" }),
    "noted",
    call("todo", { action: "list" }),
    echo,
  ];
  const { box } = await machineWith(["@juicesharp/rpiv-todo"], script);
  await box.ok(["-p", "remember"]);
  expect((await box.ok(["-c", "-p", "what is left?"])).stdout).toContain("Paint the pier");
});

test("pi-permission-system blocks one command and lets another run", async () => {
  const script = [call("bash", { command: "touch allowed" }), call("bash", { command: "echo && rm -rf keep" }), echo];
  const { box } = await machineWith(["@gotgenes/pi-permission-system"], script);
  const permission = { "*": "allow", bash: { "*": "allow", "rm -rf *": "deny" } };
  box.writeAgent({ "extensions/pi-permission-system/config.json": { permission } });
  box.writeProject({ "keep/file": "" });
  expect((await box.ok(["-p", "go"])).stdout).toContain("rm -rf");
  expect(["allowed", "keep/file"].map((name) => existsSync(join(box.project, name)))).toEqual([true, true]);
});

test("pi-mcp-adapter calls a local stdio server", async () => {
  const script = [call("mcp", { connect: "sums" }), call("mcp", { tool: "sums_add", args: { a: 19, b: 23 } }), echo];
  const { box } = await machineWith(["pi-mcp-adapter"], script);
  const sums = { command: process.execPath, args: [join(import.meta.dirname, "mcp-server.mjs")] };
  box.writeAgent({ "mcp.json": { mcpServers: { sums } } });
  expect((await box.ok(["-p", "add"])).stdout).toContain("the sum is 42");
});

test("pi-mermaid draws a diagram", async () => {
  const { box } = await machineWith(["pi-mermaid"], ["```mermaid\ngraph LR\n  Sea --> Pier\n```"]);
  const rpc = startRpc(box);
  await rpc.prompt("draw");
  const { message } = await rpc.waitFor((record) => record.message?.customType === "pi-mermaid");
  expect(message.details.ascii).toMatch(/│\s*Pier\s*│/);
});

/** The parent delegates, and the child runs a command whose output only it can know. */
function delegation(isAsync: boolean) {
  return ({ messages, lastText }) => {
    const isFirst = !messages.some(({ role }) => role === "assistant");
    const isParent = messages.some(({ role, text }) => role === "user" && text === "delegate this");
    if (isParent) return isFirst ? call("subagent", { agent: "delegate", task: "Multiply", async: isAsync }) : lastText;
    return isFirst ? call("bash", { command: "echo product $((6 * 7))" }) : `The child found ${lastText}`;
  };
}

test("pi-subagents runs a child task in the foreground", async () => {
  const { box } = await machineWith(["pi-subagents"], delegation(false));
  expect((await box.ok(["-p", "delegate this"])).stdout).toContain("The child found product 42");
});

test("pi-subagents runs a child task in a process of its own", async () => {
  const { box } = await machineWith(["pi-subagents"], delegation(true));
  const rpc = startRpc(box);
  await rpc.prompt("delegate this");
  await vi.waitFor(() => expect(rpc.output.stdout).toContain("The child found product 42"), 60_000);
  await rpc.close();
});

test("pi-acp completes a turn", async () => {
  const { box } = await machineWith([], [call("bash", { command: "echo ahoy" }), echo]);
  const env = { ...box.env, PI_ACP_PI_COMMAND: PI };
  const adapter = spawn(process.execPath, [ACP_ADAPTER], { cwd: box.project, env });
  onTestFinished(() => void adapter.stdin.end());
  const received = [];
  createInterface({ input: adapter.stdout }).on("line", (line) => received.push(JSON.parse(line)));
  async function request(method: string, params: object) {
    adapter.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: method, method, params })}\n`);
    const { result, error } = await vi.waitUntil(() => received.find(({ id }) => id === method), 60_000);
    expect(error).toBeUndefined();
    return result;
  }

  await request("initialize", { protocolVersion: 1, clientCapabilities: {} });
  const { sessionId } = await request("session/new", { cwd: box.project, mcpServers: [] });
  const { stopReason } = await request("session/prompt", { sessionId, prompt: [{ type: "text", text: "greet" }] });
  expect(stopReason).toBe("end_turn");
  const updates = (kind: string) =>
    received.flatMap(({ params }) => (params?.update?.sessionUpdate === kind ? params.update : []));
  const reply = () => updates("agent_message_chunk").map(({ content }) => content.text);
  await vi.waitUntil(() => reply().join("").includes("ahoy"), 60_000);
  expect(updates("tool_call_update")).toContainEqual(expect.objectContaining({ status: "completed" }));
});
