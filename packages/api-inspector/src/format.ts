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
const MIN_MODEL_LENGTH = 12;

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

/** Where `width` is too little, the model's name loses its start, so that the figures stay. */
export function summaryLine(call: Call, width = Number.POSITIVE_INFINITY): string {
  const { status, startedAt, endedAt, reply } = call;
  const trouble = reply?.stopReason === "error" || reply?.stopReason === "aborted" ? reply.stopReason : undefined;
  const fields = [
    [status, trouble].filter(Boolean).join(" "),
    endedAt ? formatDuration(endedAt - startedAt) : "…",
    ...(reply ? formatUsage(reply.usage) : []),
    new Date(startedAt).toTimeString().slice(0, "hh:mm:ss".length),
  ];
  const figures = `  ${fields.filter(Boolean).join("  ")}`;
  const model = printable(call.model).replaceAll("\n", " ");
  const room = Math.max(MIN_MODEL_LENGTH, width - figures.length);
  return (model.length > room ? `…${model.slice(1 - room)}` : model) + figures;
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
