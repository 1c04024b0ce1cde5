import { readFileSync, statSync } from "node:fs";
import { PierError, resolvePath, visibleText } from "pier-agent";
import type { Action } from "./actions.ts";
import { digest } from "./checkpoint.ts";
import type { Step } from "./schema.ts";
import { fillText, type Values } from "./template.ts";

const MAX_FILE_BYTES = 256 * 1024;

export interface Proposal {
  text: string;
  /** Changes with anything that `text` stands for. */
  code: string;
}

/** Every line of a value is marked, so that none can pose as a heading. */
function section(heading: string, value: unknown): string {
  const text = typeof value === "string" ? value : JSON.stringify(value, null, 2);
  return `${heading}:\n${text
    .split("\n")
    .map((line) => `│ ${line}`)
    .join("\n")}`;
}

function readShown(path: string): Buffer {
  if (statSync(path).size <= MAX_FILE_BYTES) return readFileSync(path);
  throw new PierError("TOO_LARGE", `${path} is too large to show for approval (the limit is 256 KB)`);
}

export function propose(step: Step, action: Action, values: Values, cwd: string): Proposal {
  const { show, files = [] } = typeof step.approve === "object" ? step.approve : {};
  const contents = files
    .map((file) => fillText(file, values))
    .map((path) => ({ path, bytes: readShown(resolvePath(path, cwd)) }));
  const acting =
    "prompt" in action
      ? [section("Prompt", action.prompt)]
      : [`Tool: ${action.tool}`, ...Object.entries(action.args).map(([name, value]) => section(name, value))];
  const text = [
    ...(show ? [section("About", fillText(show, values))] : []),
    ...acting,
    ...contents.map(({ path, bytes }) => section(`File ${JSON.stringify(path)}`, bytes.toString())),
  ].join("\n");
  return {
    text: visibleText(text),
    code: digest([step.id, text, action, contents.map(({ bytes }) => bytes.toString("base64"))]),
  };
}
