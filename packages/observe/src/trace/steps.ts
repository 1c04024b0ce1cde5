import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { statusOf, textOf } from "../outcome.ts";
import type { Redactor } from "../secrets.ts";

export interface Step {
  kind: "prompt" | "model" | "tool" | "note";
  title: string;
  status?: string;
  /** Milliseconds into the run, not counting the time spent waiting for the user. */
  start: number;
  duration: number;
  time: string;
  tokens?: { input: number; cached: number; output: number };
  cost?: number;
  parts: [heading: string, text: string][];
}

type Message = Extract<SessionEntry, { type: "message" }>["message"];
type Draft = Omit<Step, "start" | "duration" | "time"> & { duration?: number };
type ToolArguments = Map<string, unknown>;

const PART_LIMIT = 20_000;
const ROUNDING_MS = 2;

function spending(usage: Extract<Message, { role: "assistant" }>["usage"] | undefined): Pick<Step, "tokens" | "cost"> {
  if (!usage) return {};
  const input = usage.input + usage.cacheRead + usage.cacheWrite;
  return { tokens: { input, cached: usage.cacheRead, output: usage.output }, cost: usage.cost.total };
}

function fromMessage(message: Message, savedAt: number, calls: ToolArguments, redact: Redactor): Draft | undefined {
  if (message.role === "user") return { kind: "prompt", title: "Prompt", parts: [["Prompt", textOf(message.content)]] };
  if (message.role === "bashExecution") {
    return {
      kind: "prompt",
      title: "Shell command",
      parts: [
        ["Command", message.command],
        ["Output", message.output],
      ],
    };
  }
  if (message.role === "toolResult") {
    const input = JSON.stringify(calls.get(message.toolCallId), null, 2) ?? "";
    return {
      kind: "tool",
      title: message.toolName,
      status: statusOf(message),
      duration: message.durationMs,
      parts: [
        ["Arguments", input],
        ["Result", textOf(message.content)],
      ],
      ...spending(message.usage),
    };
  }
  if (message.role !== "assistant") return undefined;
  const parts = message.content.map((block): Step["parts"][number] => {
    if (block.type !== "toolCall") return block.type === "text" ? ["Reply", block.text] : ["Thinking", block.thinking];
    calls.set(block.id, redact.data(block.arguments));
    return [`Calls ${block.name}`, JSON.stringify(calls.get(block.id), null, 2)];
  });
  return {
    kind: "model",
    title: `${message.provider}/${message.model}`,
    status: message.stopReason === "error" || message.stopReason === "aborted" ? message.stopReason : "ok",
    duration: Math.max(0, savedAt - message.timestamp),
    parts: [...parts, ["Error", message.errorMessage ?? ""]],
    ...spending(message.usage),
  };
}

function fromEntry(entry: SessionEntry, calls: ToolArguments, redact: Redactor): Draft | undefined {
  switch (entry.type) {
    case "message":
      return fromMessage(entry.message, Date.parse(entry.timestamp), calls, redact);
    case "compaction":
    case "branch_summary": {
      const title = entry.type === "compaction" ? "Compaction" : "Branch summary";
      return { kind: "note", title, parts: [["Summary", entry.summary]], ...spending(entry.usage) };
    }
    case "model_change":
      return { kind: "note", title: `Model: ${entry.provider}/${entry.modelId}`, parts: [] };
    case "custom_message":
      return { kind: "note", title: entry.customType, parts: [["Message", textOf(entry.content)]] };
    default:
      return undefined;
  }
}

/** Calls that ran together are saved in order, so a quick one seems to end with the slow one before it. */
function startOf(draft: Draft, apparent: number, previous: Step | undefined): number {
  const followsTool = draft.kind === "tool" && previous?.kind === "tool";
  return followsTool && apparent + ROUNDING_MS < previous.start + previous.duration ? previous.start : apparent;
}

/** The steps of one branch of a conversation, from its first prompt on. */
export function toSteps(entries: readonly SessionEntry[], redact: Redactor): Step[] {
  const steps: Step[] = [];
  const calls: ToolArguments = new Map();
  let origin: number | undefined;
  let elapsed = 0;
  for (const entry of entries) {
    const draft = fromEntry(entry, calls, redact);
    if (!draft || (entry.type === "model_change" && steps.length === 0)) continue;
    const { duration = 0 } = draft;
    const began = Date.parse(entry.timestamp) - duration;
    // Prompts and notes come whenever the user is ready, so the clock resumes from where it stopped.
    if (origin === undefined || draft.kind === "prompt" || draft.kind === "note") origin = began - elapsed;
    const start = startOf(draft, Math.max(0, began - origin), steps.at(-1));
    elapsed = Math.max(elapsed, start + duration);
    const parts = draft.parts
      .filter(([, text]) => text)
      .map(([name, text]) => [name, redact.excerpt(text, PART_LIMIT)]);
    steps.push({
      ...draft,
      start,
      duration,
      time: new Date(origin + start).toISOString(),
      parts: parts as Step["parts"],
    });
  }
  return steps;
}
