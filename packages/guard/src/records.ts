import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { getAgentDir, truncateLine } from "@earendil-works/pi-coding-agent";
import { redactSecrets, visibleText } from "pier-agent";

/** Redacted before it is cut, since half a secret would not be recognised. */
export function oneLine(text: string): string {
  return truncateLine(visibleText(redactSecrets(text).replace(/\s+/g, " ").trim()), 300).text;
}

/** A heading and the last `limit` distinct items. Empty when there are none. */
export function section(heading: string, items: string[], limit: number): string {
  const distinct = [...new Set(items.map(oneLine))];
  const omitted = distinct.length > limit ? [`(${distinct.length - limit} more)`] : [];
  const lines = [...omitted, ...distinct.slice(-limit)].map((item) => `- ${item}`);
  return lines.length > 0 ? [`${heading}:`, ...lines].join("\n") : "";
}

/** A call in a few words. */
export function describeCall(tool: string, input: Record<string, unknown>): string {
  const subject = input.command ?? input.path;
  return `${tool} ${typeof subject === "string" ? subject : JSON.stringify(input)}`;
}

export function saveRecord(name: string, text: string): string {
  const dir = join(getAgentDir(), "pier", "guard");
  const path = join(dir, `${new Date().toISOString().replace(/[:.]/g, "-")}-${process.pid}-${name}`);
  mkdirSync(dir, { recursive: true });
  writeFileSync(path, text, { mode: 0o600 });
  return path;
}
