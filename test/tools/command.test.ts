import { existsSync } from "node:fs";
import { join } from "node:path";
import { PhotonImage } from "@silvia-odwyer/photon-node";
import { expect, test } from "vitest";
import { sandboxWithModel } from "../support/model.ts";
import { isRunning } from "./support.ts";

const call = (name, args) => ({ name, arguments: args });

test("every built-in tool works in the real command", async () => {
  const picture = new PhotonImage(new Uint8Array(4 * 2400 * 4), 2400, 4).get_bytes();
  const turns = [
    [
      call("write", { path: "d/f.txt", content: "one\n" }),
      call("edit", { path: "d/f.txt", edits: [{ oldText: "one", newText: "two" }] }),
    ],
    [
      call("grep", { pattern: "tw." }),
      call("find", { pattern: "*.txt" }),
      call("ls", {}),
      call("bash", { command: "echo $PI_SESSION_ID $PI_MODEL" }),
    ],
    [call("read", { path: "wide.png" })],
  ];
  const { box, model } = await sandboxWithModel([...turns.map((toolCalls) => ({ toolCalls })), "done"], {
    models: [{ id: "seer", input: ["text", "image"] }],
  });
  box.writeProject({ "wide.png": picture });
  await box.ok(["-p", "go", "--tools", "+grep,+find,+ls", "--session-id", "s1"]);
  const { messages, body } = model.requests.at(-1);
  expect(
    messages
      .filter(({ role }) => role === "tool")
      .slice(2)
      .map(({ text }) => text),
  ).toEqual(["d/f.txt:1: two", "d/f.txt", "d/\nwide.png", "s1 seer\n", expect.stringContaining("2400x4 to 2000x3")]);
  expect(JSON.stringify(body)).toContain("data:image/png;base64,");
});

test("ending Pier ends the command that it is running", async () => {
  const { box } = await sandboxWithModel([
    { toolCalls: [call("bash", { command: "sleep 99 & echo $! > new; mv new pid; wait" })] },
  ]);
  const { child, done } = box.start(["-p", "go"]);
  child.stdin.end();
  await expect.poll(() => existsSync(join(box.project, "pid")), { timeout: 45_000 }).toBe(true);
  child.kill("SIGTERM");
  await done;
  await expect.poll(() => isRunning(Number(box.read("pid"))), { timeout: 10_000 }).toBe(false);
});
