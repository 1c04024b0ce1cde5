import { vi } from "vitest";
import type { RunOptions, Sandbox } from "./sandbox.ts";

/** Starts `pi --mode rpc`. Every line of its stdout must be JSON. */
export function startRpc(box: Sandbox, args: string[] = [], options?: RunOptions) {
  const { child, output, done } = box.start(["--mode", "rpc", ...args], options);
  const records = [];
  let unfinished = "";
  let nextId = 0;
  child.stdout.on("data", (text) => {
    const lines = (unfinished + text).split("\n");
    unfinished = lines.pop();
    for (const line of lines) records.push(JSON.parse(line));
  });

  const write = (record) => child.stdin.write(`${JSON.stringify(record)}\n`);

  /** The first record, from index `from`, with this type or that passes this test. */
  function waitFor(wanted, from = 0) {
    const matches = typeof wanted === "string" ? (record) => record.type === wanted : wanted;
    const find = () => {
      const found = records.find((record, index) => index >= from && matches(record));
      if (!found) throw new Error(`no record matches ${wanted}\n${output.stdout.slice(-2000)}\n${output.stderr}`);
      return found;
    };
    return vi.waitFor(find, { timeout: 45_000, interval: 5 });
  }

  /** Sends a command and returns its response. */
  function send(command) {
    const id = `test-${nextId++}`;
    write({ id, ...command });
    return waitFor((record) => record.type === "response" && record.id === id);
  }

  /** Sends a command that must succeed, and returns its data. */
  async function call(type: string, fields = {}) {
    const response = await send({ type, ...fields });
    if (!response.success) throw new Error(`${type} failed: ${response.error}`);
    return response.data;
  }

  /** Sends a prompt, waits until the agent has settled, and returns the records since. */
  async function prompt(message: string) {
    const from = records.length;
    const { disposition } = await call("prompt", { message });
    if (disposition !== "handled") await waitFor("agent_settled", from);
    return records.slice(from);
  }

  function close() {
    child.stdin.end();
    return done;
  }

  return { child, output, done, records, write, waitFor, send, call, prompt, close };
}
