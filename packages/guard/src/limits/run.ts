import { contentText, type Usage } from "@earendil-works/pi-ai";
import type { ToolExecutionEndEvent, TurnEndEvent } from "@earendil-works/pi-coding-agent";
import { READERS } from "../file-tools.ts";
import { describeCall } from "../records.ts";
import type { Limits } from "../schema.ts";
import type { Journal, Stop } from "./hand-over.ts";
import { trackRepetition } from "./repetition.ts";

/** What has been used up since the user last spoke. */
export class Run {
  readonly journal: Journal;
  private readonly limits: Limits;
  private readonly calls = new Map<string, number>();
  private readonly running = new Map<string, { tool: string; since: number }>();
  private readonly described = new Map<string, string>();
  private readonly countRepeats = trackRepetition();
  private turns = 0;
  private cost = 0;
  private repeats = 0;
  private seconds = 0;

  constructor(limits: Limits, task: string) {
    this.limits = limits;
    this.journal = { task, done: [], failed: new Map(), lastWords: "" };
  }

  /** Checked before a turn, so that a run which finishes within its last turn is not stopped. */
  beginTurn(): Stop | undefined {
    const { turns, cost, repeats } = this.limits;
    if (this.repeats >= repeats) return { limit: "repeats", reason: "it kept repeating itself with no progress" };
    if (this.cost >= cost)
      return { limit: "cost", reason: `it has cost $${this.cost.toFixed(2)}, and the limit is $${cost}` };
    return ++this.turns > turns ? { limit: "turns", reason: `it reached the limit of ${turns} turns` } : undefined;
  }

  spend(usage: Usage | undefined): void {
    this.cost += usage?.cost.total ?? 0;
  }

  endTurn({ message, toolResults }: TurnEndEvent): void {
    if (message.role !== "assistant") return;
    for (const { usage } of [message, ...toolResults]) this.spend(usage);
    const calls = message.content.filter((block) => block.type === "toolCall");
    if (message.stopReason === "error" || message.stopReason === "aborted") return;
    const words = contentText(message.content).trim();
    this.repeats = this.countRepeats({
      calls: calls.length > 0 ? calls : [{ name: "", arguments: words }],
      results: toolResults,
    });
    this.journal.lastWords = words || this.journal.lastWords;
  }

  countCall(tool: string): Stop | undefined {
    const count = (this.calls.get(tool) ?? 0) + 1;
    this.calls.set(tool, count);
    const { callsPerTool } = this.limits;
    return count > callsPerTool
      ? { limit: "callsPerTool", reason: `it reached the limit of ${callsPerTool} calls of ${tool}` }
      : undefined;
  }

  beginTool(id: string, tool: string): void {
    this.running.set(id, { tool, since: this.seconds });
  }

  noteCall(id: string, tool: string, input: Record<string, unknown>): void {
    this.described.set(id, describeCall(tool, input));
  }

  endTool({ toolCallId, toolName, isError, result }: ToolExecutionEndEvent): void {
    const call = this.described.get(toolCallId) ?? toolName;
    this.described.delete(toolCallId);
    this.running.delete(toolCallId);
    this.journal.failed.delete(call);
    if (isError) this.journal.failed.set(call, contentText(result?.content ?? []).slice(0, 1000));
    else if (!READERS.includes(toolName)) this.journal.done.push(call);
  }

  passTime(seconds: number): Stop | undefined {
    const { runSeconds, toolSeconds } = this.limits;
    this.seconds += seconds;
    if (this.seconds > runSeconds)
      return { limit: "runSeconds", reason: `it reached the limit of ${runSeconds} seconds` };
    const slow = [...this.running.values()].find(({ since }) => this.seconds - since > toolSeconds);
    return slow && { limit: "toolSeconds", reason: `${slow.tool} ran for more than ${toolSeconds} seconds` };
  }
}
