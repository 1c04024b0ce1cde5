import { type AgentToolResult, truncateHead, truncateTail } from "@earendil-works/pi-coding-agent";
import { plainText } from "pier-agent";
import type { ScriptTool } from "./catalog.ts";
import type { Finished } from "./launch.ts";
import type { JsonSchema } from "./schema.ts";

type Redact = (text: string) => string;

const ERROR_LIMITS = { maxLines: 100, maxBytes: 8 * 1024 };

/** Text as a terminal would leave it: no colours, and of a line that was redrawn, its last form. */
function clean(bytes: Buffer, encoding: string | undefined): string {
  const lastForm = (line: string): string => line.split("\r").map(plainText).findLast(Boolean) ?? "";
  return new TextDecoder(encoding).decode(bytes).split("\n").map(lastForm).join("\n");
}

function fitForModel(text: string): string {
  const { content, truncated, maxBytes, totalBytes } = truncateHead(text);
  if (!truncated) return text;
  const start = content || new TextDecoder().decode(Buffer.from(text).subarray(0, maxBytes), { stream: true });
  return `${start}\n\n[Only the start of ${totalBytes} bytes is shown.]`;
}

/** JSON can spell a secret with escapes, so it is redacted after parsing. */
function redactJson(value: unknown, redact: Redact): unknown {
  if (Array.isArray(value)) return value.map((item) => redactJson(item, redact));
  if (typeof value !== "object" || value === null)
    return redact(String(value)) === String(value) ? value : redact(String(value));
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [redact(key), redactJson(field, redact)]));
}

async function structure(tool: string, stdout: string, schema: JsonSchema, redact: Redact): Promise<AgentToolResult> {
  let value: unknown;
  try {
    value = JSON.parse(stdout);
  } catch {
    throw new Error(`${tool} should print JSON, and printed:\n${truncateTail(redact(stdout), ERROR_LIMITS).content}`);
  }
  const { Errors } = await import("typebox/value");
  const faults = Errors(schema, value).map(({ instancePath, message }) => `${instancePath || "it"} ${message}`);
  if (faults.length > 0) throw new Error(redact(`The output of ${tool} does not fit its schema: ${faults.join("; ")}`));
  const structuredContent = redactJson(value, redact) as AgentToolResult["structuredContent"];
  // The text is kept as printed where it can be, since parsing rounds a very large number.
  const isUntouched = JSON.stringify(structuredContent) === JSON.stringify(value);
  const text = isUntouched ? redact(stdout) : JSON.stringify(structuredContent);
  return { content: [{ type: "text", text: fitForModel(text) }], details: undefined, structuredContent };
}

/** Cleans, then redacts, then cuts: a colour code or a cut in the middle of a secret would keep it from being found. */
export async function presentResult(tool: ScriptTool, finished: Finished, redact: Redact): Promise<AgentToolResult> {
  const stdout = clean(finished.stdout, tool.encoding);
  const tail = (text: string): string => truncateTail(redact(text), ERROR_LIMITS).content.trimEnd();
  const stderr = tail(clean(finished.stderr, tool.encoding));
  if (finished.failure) throw new Error([finished.failure, tail(stdout), stderr].filter(Boolean).join("\n"));
  if (tool.output) return structure(tool.name, stdout, tool.output, redact);
  const text = [fitForModel(redact(stdout)), stderr && `[stderr]\n${stderr}`].filter(Boolean).join("\n");
  return { content: [{ type: "text", text: text || "(no output)" }], details: undefined };
}
