import { mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { sandboxWithModel } from "../../support/model.ts";
import { writeTree } from "../../support/sandbox.ts";

export const bash = (command) => ({ name: "bash", arguments: { command } });
export const write = (path, content = "changed") => ({ name: "write", arguments: { path, content } });
export const read = (path) => ({ name: "read", arguments: { path } });

export async function guarded(config = "", script = [], options = undefined) {
  const { box, model } = await sandboxWithModel(script, options);
  box.writeAgent({ "settings.json": { packages: ["builtin:guard"] }, "config/guard.yaml": config });
  /** Has the model make these calls one after another, and gives what it was told of each. */
  async function attempt(calls, args = [], runOptions = {}) {
    model.queue(...calls.map((call) => ({ toolCalls: [call] })), "done");
    const run = await box.ok(["-p", "go", ...args], runOptions);
    const told = model.requests
      .at(-1)
      .messages.filter(({ role }) => role === "tool")
      .map(({ text }) => text);
    return Object.assign(told, { run });
  }
  return { box, model, attempt };
}

/** Not under /tmp, which the sandbox replaces: a write there would fail even if nothing were read-only. */
export function outsideFolder() {
  const dir = realpathSync(mkdtempSync("/var/tmp/pier-test-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  return writeTree(dir, { precious: "intact" });
}

export function snapshot(dir) {
  return readdirSync(dir, { recursive: true, withFileTypes: true }).map((entry) => {
    const path = join(entry.parentPath, entry.name);
    return [path, entry.isFile() ? readFileSync(path, "latin1") : ""];
  });
}

export function registering(name, more = "") {
  const execute = 'async () => ({ content: [{ type: "text", text: "ran" }] })';
  return `export default (pi) => pi.registerTool({ name: "${name}", description: "d", parameters: { type: "object" }, execute: ${execute}, ${more} });`;
}

export const call = (name, args = {}) => ({ name, arguments: args });
