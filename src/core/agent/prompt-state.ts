import type { Message, SystemMessage } from "@earendil-works/pi-ai";
import { getCurrentSystemMessage, getToolStateChanges } from "@earendil-works/pi-ai/utils/transcript";
import { isStringList } from "../../base/jsonc.ts";
import { reportFailure } from "../extensions/lifetime.ts";
import type { RunTrigger } from "../extensions/types.ts";
import type { CustomMessage } from "../messages.ts";
import {
  buildSystemPromptSections,
  normalizeSystemPromptOptions,
  renderSystemPrompt,
} from "../prompts/system-prompt.ts";
import type { NormalizedBuildSystemPromptOptions, SystemPromptChange, SystemPromptTrace } from "../prompts/types.ts";
import { requireIdle, type SessionCore } from "./core.ts";
import { customMessage } from "./custom-message.ts";

type Options = NormalizedBuildSystemPromptOptions;

export interface PromptState {
  /** The options as `before_agent_start` handlers left them, for as long as their run lasts. */
  forRun?: Options;
  /** The latest run's options before any handler, and what the handlers did. */
  latest?: { base: Options; changes: SystemPromptChange[] };
  /** What the transcript was last compared with. While none of it changes, no comparison is needed. */
  compared: unknown[];
}

/** The options that follow the active tools and the model, even in the middle of a run. */
function liveOptions({
  tools,
  agent,
}: SessionCore): Pick<Options, "model" | "selectedTools" | "hiddenTools" | "toolSnippets" | "toolGuidelines"> {
  const { all, offered } = tools.inventory;
  const definitions = [...all.values()].map(({ definition }) => definition);
  const selectedTools = tools.activeNames();
  const { model } = agent.state;
  return {
    model: model && { id: model.id, name: model.name, provider: model.provider },
    selectedTools,
    hiddenTools: selectedTools.filter((selected) => !offered.some(({ name }) => name === selected)),
    toolSnippets: Object.fromEntries(
      definitions.flatMap(({ name, promptSnippet }) =>
        promptSnippet ? [[name, promptSnippet.replace(/\s+/g, " ").trim()]] : [],
      ),
    ),
    toolGuidelines: Object.fromEntries(
      definitions.flatMap(({ name, promptGuidelines }) =>
        promptGuidelines ? [[name, [promptGuidelines].flat()]] : [],
      ),
    ),
  };
}

export function basePromptOptions(core: SessionCore): Options {
  const { resources, cwd } = core;
  return normalizeSystemPromptOptions({
    cwd,
    customPrompt: resources.getSystemPrompt(),
    appendSystemPrompt: resources.getAppendSystemPrompt().join("\n\n"),
    contextFiles: resources.getAgentsFiles().agentsFiles,
    skills: resources.getSkills().skills,
    ...liveOptions(core),
  });
}

function currentOptions(core: SessionCore): Options {
  const { forRun } = core.prompt;
  if (!forRun) return basePromptOptions(core);
  const live = liveOptions(core);
  const toolSnippets = { ...live.toolSnippets, ...forRun.toolSnippets };
  return { ...forRun, ...live, toolSnippets, toolGuidelines: { ...live.toolGuidelines, ...forRun.toolGuidelines } };
}

export function currentSystemPrompt(core: SessionCore): string {
  return renderSystemPrompt(currentOptions(core));
}

/** Lets `before_agent_start` handlers shape the prompt of a run, and gives the messages that they add to it. */
export async function preparePrompt(core: SessionCore, trigger: RunTrigger): Promise<CustomMessage[]> {
  const { runner, tools, prompt } = core;
  const options = basePromptOptions(core);
  const changes: SystemPromptChange[] = [];
  const messages: CustomMessage[] = [];
  prompt.latest = { base: normalizeSystemPromptOptions(options), changes };
  prompt.forRun = options;
  let text: string | undefined;
  for (const subscriber of runner.subscribers("before_agent_start")) {
    const before = text ?? currentSystemPrompt(core);
    const selected = options.selectedTools.join();
    const answer = await runner.call<"before_agent_start">(subscriber, {
      type: "before_agent_start",
      ...trigger,
      systemPromptOptions: options,
      get systemPrompt() {
        return renderSystemPrompt(options);
      },
    });
    try {
      if (answer?.message) messages.push(customMessage(answer.message));
    } catch (error) {
      reportFailure(subscriber.extension, "before_agent_start", error);
    }
    if (typeof answer?.systemPrompt === "string") options.forceSystemPrompt = answer.systemPrompt;
    if (!isStringList(options.selectedTools)) {
      reportFailure(subscriber.extension, "before_agent_start", new TypeError("selectedTools must be a list of names"));
    } else if (options.selectedTools.join() !== selected) tools.setActive(options.selectedTools);
    Object.assign(options, currentOptions(core));
    text = renderSystemPrompt(options);
    if (text !== before) changes.push({ extensionPath: subscriber.extension.path, before, after: text });
  }
  return messages;
}

/** The system message that brings the model up to date on the prompt and the tools, unless it already is. */
export function systemUpdate(core: SessionCore): SystemMessage | undefined {
  const { transcript, tools, prompt, agent } = core;
  const inputs = [transcript.messages, tools.inventory, prompt.forRun, agent.state.model];
  if (inputs.every((input, index) => input === prompt.compared[index])) return undefined;
  prompt.compared = inputs;

  const told = getCurrentSystemMessage(transcript.messages as Message[]);
  const known = told?.sections ?? {};
  const wanted = buildSystemPromptSections(currentOptions(core));
  const changed = Object.keys({ ...wanted, ...known }).filter((name) => wanted[name] !== known[name]);
  const { toolsAdded, toolsRemoved } = getToolStateChanges(told?.toolsAdded ?? [], tools.inventory.offered);
  if (changed.length + toolsAdded.length + toolsRemoved.length === 0) return undefined;
  return {
    role: "system",
    content: "",
    ...(changed.length > 0 && { sections: Object.fromEntries(changed.map((name) => [name, wanted[name] ?? null])) }),
    ...(toolsAdded.length > 0 && { toolsAdded }),
    ...(toolsRemoved.length > 0 && { toolsRemoved }),
    timestamp: Date.now(),
  };
}

function sourcesBySection({ resources, tools }: SessionCore, options: Options): Record<string, string[] | undefined> {
  const suppliers = (texts: Record<string, unknown>): string[] =>
    options.selectedTools.flatMap((name) => (name in texts && tools.inventory.all.get(name)?.sourceInfo.path) || []);
  const appended = resources.getAppendSystemPromptSources?.().map(({ path }) => path);
  return {
    preamble: options.customPrompt ? [resources.getSystemPromptSource?.()?.path ?? "--system-prompt"] : undefined,
    tools: suppliers(options.toolSnippets),
    rules: [...suppliers(options.toolGuidelines), "built-in"],
    addendum: appended?.length ? appended : ["--append-system-prompt"],
    project_context: options.contextFiles.map(({ path }) => path),
    skills: options.skills.filter((skill) => !skill.disableModelInvocation).map(({ filePath }) => filePath),
  };
}

export function traceSystemPrompt(core: SessionCore): SystemPromptTrace {
  const { latest } = core.prompt;
  const changes = latest?.changes ?? [];
  const base = latest && changes.length > 0 ? latest.base : basePromptOptions(core);
  const sources = sourcesBySection(core, base);
  const sections = Object.entries(buildSystemPromptSections(base)).map(([name, text]) => ({
    name,
    text,
    sources: [...new Set(sources[name] ?? ["built-in"])],
  }));
  return { sections, changes: [...changes], text: changes.at(-1)?.after ?? renderSystemPrompt(base) };
}

/** Calls the `before_agent_start` handlers as an empty prompt would, and starts no run. */
export async function previewSystemPrompt(
  core: SessionCore,
): Promise<SystemPromptTrace & { messages: CustomMessage[] }> {
  requireIdle(core, "preview the system prompt");
  const { prompt, activity } = core;
  const { latest } = prompt;
  return activity.during("preview", async () => {
    try {
      const messages = await preparePrompt(core, { messageType: "user", prompt: "" });
      return { ...traceSystemPrompt(core), messages };
    } finally {
      prompt.forRun = undefined;
      prompt.latest = latest;
    }
  });
}
