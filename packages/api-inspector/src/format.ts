import { stripVTControlCharacters } from "node:util";
import type { Call, Report } from "./call.ts";
import { listTools } from "./changes.ts";

export interface Unfolded {
  tools: boolean;
  strings: boolean;
}

export interface Section {
  title: string;
  lines: string[];
}

const STRING_LIMIT = 50;

/** Models and servers wrote this text, so it must not be able to drive the terminal. */
function printable(text: string): string {
  return stripVTControlCharacters(text.replaceAll("\t", "  ")).replace(/[^\P{Cc}\n]|\p{Bidi_Control}/gu, "");
}

function formatTokens(count: number): string {
  if (count < 1000) return String(count);
  return count < 999_950 ? `${(count / 1000).toFixed(1)}k` : `${(count / 1e6).toFixed(2)}M`;
}

function formatDuration(ms: number): string {
  return ms < 1000 ? `${ms}ms` : `${(ms / 1000).toFixed(1)}s`;
}

function formatUsage({ input, output, cacheRead, cacheWrite, cost }: NonNullable<Report["usage"]>): string[] {
  const sent = input + cacheRead + cacheWrite;
  if (sent + output === 0) return [];
  const hitRate = Math.floor((100 * cacheRead) / (sent || 1));
  return [`↑${formatTokens(sent)} ↓${formatTokens(output)}`, `cache ${hitRate}%`, `$${cost.total.toFixed(4)}`];
}

export function hasFailed({ reply, status = 0 }: Call): boolean {
  return status >= 400 || reply?.stopReason === "error";
}

export function summaryLine({ model, status, startedAt, endedAt, reply }: Call): string {
  const trouble = reply?.stopReason === "error" || reply?.stopReason === "aborted" ? reply.stopReason : undefined;
  const fields = [
    model,
    [status, trouble].filter(Boolean).join(" "),
    endedAt ? formatDuration(endedAt - startedAt) : "…",
    ...(reply ? formatUsage(reply.usage) : []),
    new Date(startedAt).toTimeString().slice(0, "hh:mm:ss".length),
  ];
  return printable(fields.filter(Boolean).join("  ")).replaceAll("\n", " ");
}

function formatRequest(request: unknown, unfolded: Unfolded): string {
  function fold(key: string, value: unknown): unknown {
    if (key === "tools" && Array.isArray(value) && !unfolded.tools) return `[${listTools(value).length} tools]`;
    if (typeof value !== "string" || unfolded.strings || value.length <= STRING_LIMIT) return value;
    return `${value.slice(0, STRING_LIMIT)}… (+${value.length - STRING_LIMIT})`;
  }
  return JSON.stringify(request, fold, 2) ?? "(not seen)";
}

function formatBlock(block: Report["response"][number]): string {
  if (block.type === "thinking") return `[thinking]\n${block.thinking}`;
  if (block.type === "text") return `[text]\n${block.text}`;
  return `[tool call] ${block.name} ${JSON.stringify(block.arguments)}`;
}

export function detailSections(report: Report, unfolded: Unfolded): Section[] {
  const facts = {
    "request id": report.requestId,
    "first byte": report.firstByteMs === undefined ? undefined : formatDuration(report.firstByteMs),
    "stop reason": report.stopReason,
    "model returned": report.returnedModel,
    error: report.error,
    ...report.rateLimits,
  };
  const sections = {
    Call: [
      [report.method, report.url].filter(Boolean).join(" "),
      ...Object.entries(facts).flatMap(([name, value]) => (value ? `${name}: ${value}` : [])),
    ],
    "Since the previous request": report.changes,
    Request: [formatRequest(report.request, unfolded)],
    Response: report.response.length > 0 ? report.response.map(formatBlock) : ["(nothing)"],
  };
  return Object.entries(sections).map(([title, texts]) => ({ title, lines: printable(texts.join("\n")).split("\n") }));
}
