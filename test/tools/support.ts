import { readFileSync } from "node:fs";
import { createAllToolDefinitions } from "../../src/core/tools/index.ts";
import { sandbox } from "../support/sandbox.ts";

/** The built-in tools in a scratch project. `call` gives a tool's result, and `text` what the model would read. */
export function toolsIn(files = {}, options = {}) {
  const box = sandbox();
  box.writeProject(files);
  const tools = createAllToolDefinitions(box.project, options);
  const call = (name, args, signal?, onUpdate?) =>
    tools[name].execute("id", tools[name].prepareArguments?.(args) ?? args, signal, onUpdate);
  return { ...box, call, text: async (name, args) => (await call(name, args)).content[0].text };
}

/** A zombie is not running: it only waits for a parent that may never collect it. */
export function isRunning(pid) {
  try {
    process.kill(pid, 0);
    return process.platform !== "linux" || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}
