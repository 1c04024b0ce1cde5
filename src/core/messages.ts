import type { ImageContent, Message, TextContent } from "@earendil-works/pi-ai";

export type MessageContent = string | (TextContent | ImageContent)[];

/** Extensions are not type-checked, and one block that cannot be sent would fail every later request of its session. */
export function isContentList(value: unknown): value is (TextContent | ImageContent)[] {
  const isSendable = (block: TextContent | ImageContent): boolean =>
    block?.type === "text" ? typeof block.text === "string" : typeof block?.type === "string";
  return Array.isArray(value) && value.every(isSendable);
}

/** What came of a shell command that the user ran with `!`. */
export interface BashResult {
  /** Both streams, in order of arrival. Only the end is kept when `truncated`. */
  output: string;
  exitCode: number | undefined;
  cancelled: boolean;
  truncated: boolean;
  fullOutputPath?: string;
  fullOutputError?: string;
}

interface Stamped<Role extends string> {
  role: Role;
  /** Unix time in milliseconds. */
  timestamp: number;
}

export interface BashExecutionMessage extends Stamped<"bashExecution">, BashResult {
  command: string;
  /** Set by `!!`: the user sees the output and the model does not. */
  excludeFromContext?: boolean;
}

/** An extension's message. The model gets `content`; `details` is for the extension's renderer. */
export interface CustomMessage<Details = unknown> extends Stamped<"custom"> {
  customType: string;
  content: MessageContent;
  display: boolean;
  details?: Details;
}

export interface BranchSummaryMessage extends Stamped<"branchSummary"> {
  summary: string;
  fromId: string | null;
}

export interface CompactionSummaryMessage extends Stamped<"compactionSummary"> {
  summary: string;
  tokensBefore: number;
}

export type AgentMessage =
  Message | BashExecutionMessage | CustomMessage | BranchSummaryMessage | CompactionSummaryMessage;

/** Where to find the part of a command's output that was cut. */
export function describeFullOutput(result: Pick<BashResult, "fullOutputPath" | "fullOutputError">): string {
  if (result.fullOutputPath) return `The whole output is in ${result.fullOutputPath}`;
  return `The whole output was not saved${result.fullOutputError ? `: ${result.fullOutputError}` : ""}`;
}

function bashExecutionToText(message: BashExecutionMessage): string {
  const parts = [`I ran a shell command.\n<command>${message.command}</command>`];
  parts.push(message.output ? `<output>\n${message.output}\n</output>` : "It printed nothing.");
  if (message.cancelled) parts.push("I stopped it before it finished.");
  else if (message.exitCode) parts.push(`It exited with code ${message.exitCode}.`);
  if (message.truncated) parts.push(`[Only the end is shown. ${describeFullOutput(message)}]`);
  return parts.join("\n");
}

function asUser(content: MessageContent, timestamp: number): Message[] {
  return [
    { role: "user", content: typeof content === "string" ? [{ type: "text", text: content }] : content, timestamp },
  ];
}

function summaryAsUser(
  lead: string,
  { summary, timestamp }: BranchSummaryMessage | CompactionSummaryMessage,
): Message[] {
  return asUser(`${lead}\n\n<summary>\n${summary}\n</summary>`, timestamp);
}

/** The messages in the roles that a model knows. A role that another program invented is left out. */
export function convertToLlm(messages: readonly AgentMessage[]): Message[] {
  return messages.flatMap((message): Message | Message[] => {
    switch (message.role) {
      case "system":
      case "user":
      case "assistant":
      case "toolResult":
        return message;
      case "custom":
        return asUser(message.content, message.timestamp);
      case "bashExecution":
        return message.excludeFromContext ? [] : asUser(bashExecutionToText(message), message.timestamp);
      case "branchSummary":
        return summaryAsUser("We tried another path and then returned here. This is what happened on it.", message);
      case "compactionSummary":
        return summaryAsUser("To save room, this summary stands in for the earlier part of our conversation.", message);
      default:
        return [];
    }
  });
}
