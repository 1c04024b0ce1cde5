import type { AssistantMessage, ToolCall, ToolResultMessage } from "@earendil-works/pi-ai";
import { plainText } from "../../base/plain-text.ts";
import { type Content, Html, html } from "../../base/web/html.ts";
import { markdownRenderer } from "../../base/web/markdown.ts";
import type { AgentMessage, MessageContent } from "../../core/messages.ts";
import type { SessionEntry } from "../../core/session/entries.ts";
import { describeEntry } from "../entry-text.ts";
import { describeEarlyEnd, textOf } from "../format.ts";
import { highlightToHtml } from "../highlight/html.ts";
import { getLanguageFromPath } from "../highlight/languages.ts";
import { argument, describeCall } from "../tools/describe.ts";

/** Results that wait for their call, by its id. */
type Results = Map<string, ToolResultMessage>;

function highlight(code: string, language?: string): Html | undefined {
  const markup = highlightToHtml(code, language);
  return markup === undefined ? undefined : new Html(markup);
}

const renderMarkdown = markdownRenderer({ highlight });
const markdown = (text: string): Html => renderMarkdown(plainText(text));

function codeBlock(raw: string, language?: string): Content {
  const text = plainText(raw).trimEnd();
  return text && html`<pre>${highlight(text, language) ?? text}</pre>`;
}

function images(content: MessageContent = ""): Content {
  if (typeof content === "string") return [];
  return content.map(
    (part) => part.type === "image" && html`<img alt="image" src="data:${part.mimeType};base64,${part.data}">`,
  );
}

function aside(label: string, body: Content, open = false): Html {
  return html`<details class="aside"${open && html` open`}><summary>${label}</summary>${body}</details>`;
}

function toolCard(
  { name, arguments: args }: Pick<ToolCall, "name" | "arguments">,
  result?: Partial<ToolResultMessage>,
): Html {
  const { title, subject, qualifier } = describeCall(name, args);
  const diff = name === "edit" ? argument(result?.details, "diff") : "";
  const output = textOf(result?.content);
  // Only what the model wrote is highlighted. Tools can print far more than a highlighter gets through.
  const body = [
    name === "write" && codeBlock(argument(args, "content"), getLanguageFromPath(argument(args, "path"))),
    diff ? codeBlock(diff, "diff") : codeBlock(output),
    images(result?.content),
    !result && html`<p class="note">No result was recorded.</p>`,
  ];
  const heading = html`<b>${title}</b> <span class="subject">${plainText(subject)}</span> ${plainText(qualifier)}`;
  const isOpen = Boolean(diff || result?.isError);
  return html`<details class="tool${result?.isError && " failed"}"${isOpen && html` open`}><summary>${heading}</summary>${body}</details>`;
}

function reply(message: AssistantMessage, results: Results): Content {
  const ending = describeEarlyEnd(message);
  const parts = message.content.map((part): Content => {
    if (part.type === "text") return markdown(part.text);
    if (part.type === "toolCall") return toolCard(part, results.get(part.id));
    return (
      part.thinking && html`<details class="thinking"><summary>Thinking</summary>${markdown(part.thinking)}</details>`
    );
  });
  return [parts, ending && html`<p class="problem">${plainText(ending)}</p>`];
}

function renderMessage(message: AgentMessage, results: Results): Content {
  switch (message.role) {
    case "user":
      return html`<div class="user"><p class="verbatim">${plainText(textOf(message.content))}</p>${images(message.content)}</div>`;
    case "assistant":
      return reply(message, results);
    case "toolResult":
      return toolCard({ name: message.toolName, arguments: {} }, message);
    case "bashExecution":
      return toolCard(
        { name: "bash", arguments: { command: message.command } },
        { content: [{ type: "text", text: message.output }], isError: Boolean(message.exitCode || message.cancelled) },
      );
    case "custom":
      return (
        message.display && aside(message.customType, [markdown(textOf(message.content)), images(message.content)], true)
      );
    default:
      return false;
  }
}

function renderEntry(entry: SessionEntry, results: Results): Content {
  switch (entry.type) {
    case "message":
      return renderMessage(entry.message, results);
    case "custom_message":
      return renderMessage({ ...entry, role: "custom", timestamp: 0 }, results);
    case "compaction":
      return aside("The conversation so far was compacted", markdown(entry.summary));
    case "branch_summary":
      return aside("Summary of another branch", markdown(entry.summary));
    case "model_change":
    case "thinking_level_change":
      return html`<p class="note">${Object.values(describeEntry(entry)).join(": ")}</p>`;
    default:
      return false;
  }
}

/** A run of entries, each the child of the one before. A tool's result is shown with its call. */
export function renderEntries(entries: readonly SessionEntry[]): Content {
  const resultsOf = new Map<SessionEntry, Results>();
  const shownWithCall = new Set<SessionEntry>();
  let latest: { calls: Set<string>; results: Results } | undefined;
  for (const entry of entries) {
    const message = entry.type === "message" ? entry.message : undefined;
    if (message?.role === "assistant") {
      // Some providers number the calls of every reply from zero, so an id counts only within its reply.
      latest = {
        calls: new Set(message.content.flatMap((part) => (part.type === "toolCall" ? part.id : []))),
        results: new Map(),
      };
      resultsOf.set(entry, latest.results);
    } else if (message?.role === "toolResult" && latest?.calls.delete(message.toolCallId)) {
      latest.results.set(message.toolCallId, message);
      shownWithCall.add(entry);
    }
  }
  return entries.map((entry) => {
    const content = !shownWithCall.has(entry) && renderEntry(entry, resultsOf.get(entry) ?? new Map());
    return content ? html`<article id="${entry.id}">${content}</article>\n` : html`<a id="${entry.id}"></a>`;
  });
}
