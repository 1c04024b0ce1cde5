import type { AssistantMessage, ToolCall } from "@earendil-works/pi-ai";
import type { Component, MarkdownTheme, TUI } from "@earendil-works/pi-tui";
import { formatCount } from "../../../base/quantities.ts";
import type { AgentSession } from "../../../core/agent/session.ts";
import type { MarkdownTransformer, ToolRenderers } from "../../../core/extensions/types.ts";
import type { AgentMessage, BashExecutionMessage } from "../../../core/messages.ts";
import { parseSkillBlock } from "../../../core/prompts/skill-block.ts";
import type { CustomEntry } from "../../../core/session/entries.ts";
import { textOf } from "../../../ui/format.ts";
import { AssistantMessageComponent } from "../../../ui/messages/assistant.ts";
import { BashExecutionComponent } from "../../../ui/messages/bash-execution.ts";
import { CustomEntryComponent, CustomMessageComponent } from "../../../ui/messages/custom.ts";
import {
  BranchSummaryMessageComponent,
  CompactionSummaryMessageComponent,
  SkillInvocationMessageComponent,
} from "../../../ui/messages/summary.ts";
import { ToolExecutionComponent } from "../../../ui/messages/tool-execution.ts";
import { UserMessageComponent } from "../../../ui/messages/user.ts";
import { getMarkdownTheme } from "../../../ui/theme/widgets.ts";

/*
 * Blocks look up the extensions' renderers each time they are built. So invalidating the screen is enough to show
 * an old message through a renderer that was registered or reloaded later.
 */

const MAX_PROMPT_CHARACTERS = 20_000;

export interface BlockSource {
  session: AgentSession;
  tui: TUI;
}

function markdownTheme({ settingsManager }: AgentSession): MarkdownTheme {
  const codeBlockIndent = settingsManager.getCodeBlockIndent();
  return { ...getMarkdownTheme(), codeBlockIndent, showLinkUrls: settingsManager.getShowLinkUrls() };
}

/** The arguments that every block of Markdown takes, in the order that they take them. */
function markdownArguments(session: AgentSession): [MarkdownTheme, number, MarkdownTransformer[]] {
  return [
    markdownTheme(session),
    session.settingsManager.getOutputPad(),
    session.extensionRunner.getMarkdownTransformers(),
  ];
}

export function assistantBlock({ session }: BlockSource, message?: AssistantMessage): AssistantMessageComponent {
  const [theme, ...rest] = markdownArguments(session);
  return new AssistantMessageComponent(message, false, theme, undefined, ...rest);
}

export function toolBlock(
  { session, tui }: BlockSource,
  call: Pick<ToolCall, "id" | "name" | "arguments">,
): ToolExecutionComponent {
  const { settingsManager: settings, extensionRunner } = session;
  const resolve = (): ToolRenderers | undefined =>
    extensionRunner.resolveToolRenderers(call.name, () => session.getToolDefinition(call.name));
  const renderers = new Proxy<ToolRenderers>({}, { get: (_, key: keyof ToolRenderers) => resolve()?.[key] });
  const options = {
    showImages: settings.getShowImages(),
    imageWidthCells: settings.getImageWidthCells(),
    outputPad: settings.getOutputPad(),
  };
  return new ToolExecutionComponent(
    call.name,
    call.id,
    call.arguments,
    options,
    renderers,
    tui,
    session.sessionManager.getCwd(),
  );
}

export function shellBlock({ session, tui }: BlockSource, command: string, excluded = false): BashExecutionComponent {
  return new BashExecutionComponent(command, tui, excluded, session.settingsManager.getOutputPad());
}

export function completeShellBlock(
  block: BashExecutionComponent,
  result: Omit<BashExecutionMessage, "role" | "timestamp" | "command">,
): void {
  if (!block.getOutput()) block.appendOutput(result.output);
  block.setComplete(result.exitCode, result.cancelled, result, result.fullOutputPath, result.fullOutputError);
}

export function entryBlock({ session }: BlockSource, entry: CustomEntry): Component {
  return new CustomEntryComponent(
    entry,
    (...args) => session.extensionRunner.getEntryRenderer(entry.customType)?.(...args),
    session.settingsManager.getOutputPad(),
  );
}

/** A pasted log would bury the conversation. The model gets all of it. */
function shortened(text: string): string {
  if (text.length <= MAX_PROMPT_CHARACTERS) return text;
  const kept = MAX_PROMPT_CHARACTERS / 10;
  return `${text.slice(0, kept)}\n\n… ${formatCount(text.length - 2 * kept)} more characters …\n\n${text.slice(-kept)}`;
}

function userBlocks(session: AgentSession, message: AgentMessage & { role: "user" }): Component[] {
  const text = textOf(message.content);
  const skill = parseSkillBlock(text);
  const images = Array.isArray(message.content) ? message.content.filter(({ type }) => type === "image") : [];
  const words = [skill ? skill.userMessage : text, images.map(() => "[image]").join(" ")].filter(Boolean).join("\n\n");
  return [
    ...(skill ? [new SkillInvocationMessageComponent(skill, ...markdownArguments(session))] : []),
    ...(words ? [new UserMessageComponent(shortened(words), ...markdownArguments(session))] : []),
  ];
}

/** A finished message. Tool calls and their results are not among these blocks. */
export function messageBlocks(source: BlockSource, message: AgentMessage): Component[] {
  const { session } = source;
  switch (message.role) {
    case "user":
      return userBlocks(session, message);
    case "assistant":
      return [assistantBlock(source, message)];
    case "bashExecution": {
      const block = shellBlock(source, message.command, message.excludeFromContext);
      completeShellBlock(block, message);
      return [block];
    }
    case "custom": {
      if (!message.display) return [];
      const render: ConstructorParameters<typeof CustomMessageComponent>[1] = (...args) =>
        session.extensionRunner.getMessageRenderer(message.customType)?.(...args);
      return [new CustomMessageComponent(message, render, ...markdownArguments(session))];
    }
    case "compactionSummary":
      return [new CompactionSummaryMessageComponent(message, ...markdownArguments(session))];
    case "branchSummary":
      return [new BranchSummaryMessageComponent(message, ...markdownArguments(session))];
    default:
      return [];
  }
}
