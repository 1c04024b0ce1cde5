import type { ImageContent } from "@earendil-works/pi-ai";
import { contentText } from "@earendil-works/pi-ai/utils/text";
import { PierError } from "../../base/errors.ts";
import { reportFailure } from "../extensions/lifetime.ts";
import type {
  CustomMessageInput,
  InputEvent,
  InputSource,
  RunTrigger,
  SendMessageOptions,
  SendUserMessageOptions,
  StreamingBehavior,
} from "../extensions/types.ts";
import type { AgentMessage } from "../messages.ts";
import { userMessage } from "./agent.ts";
import { expandCommand, findCommand, runCommand } from "./commands.ts";
import { requireOpen, type SessionCore } from "./core.ts";
import { customMessage } from "./custom-message.ts";
import { requireUsableModel } from "./model-choice.ts";
import type { MessageQueue } from "./queue.ts";
import { startRun } from "./run.ts";
import type { PromptOptions } from "./session-types.ts";
import type { ContentBlock } from "./types.ts";

type Input = Pick<InputEvent, "text" | "images">;

/** Passes input through the `input` handlers and expands it. Undefined when a handler dealt with it. */
async function readInput(core: SessionCore, text: string, options: PromptOptions): Promise<Input | undefined> {
  const { source = "interactive", expandPromptTemplates = true } = options;
  const streamingBehavior = core.activity.hasOpenRun ? options.streamingBehavior : undefined;
  let input: Input = { text, images: options.images };
  for (const subscriber of core.runner.subscribers("input")) {
    const answer = await core.runner.call<"input">(subscriber, { type: "input", ...input, source, streamingBehavior });
    if (answer?.action === "handled") return undefined;
    if (answer?.action !== "transform") continue;
    const { text = input.text, images } = answer;
    if (typeof text === "string") input = { text, images: images ?? input.images };
    else reportFailure(subscriber.extension, "input", "the transformed `text` must be a string");
  }
  return expandPromptTemplates ? { ...input, text: expandCommand(core, input.text) } : input;
}

function enqueue({ agent }: SessionCore, message: AgentMessage, behavior: StreamingBehavior | undefined): void {
  if (!behavior) {
    throw new PierError("AGENT_BUSY", "the agent is already working", {
      hint: 'queue the message: set streamingBehavior (deliverAs in an extension) to "steer" or "followUp"',
    });
  }
  (behavior === "followUp" ? agent.followUps : agent.steering).add(message);
}

/** Starts a run, or joins the one that is under way. */
async function deliver(
  core: SessionCore,
  trigger: RunTrigger,
  options: PromptOptions,
  onRunStarted: () => void,
): Promise<void> {
  const { activity } = core;
  if (!activity.hasOpenRun) await requireUsableModel(core);
  const hasItsTurn = (): boolean => activity.canStartRun || activity.hasOpenRun;
  while (!hasItsTurn()) await activity.until(hasItsTurn);
  requireOpen(core);
  if (activity.hasOpenRun) {
    const message = trigger.messageType === "user" ? userMessage(trigger.prompt, trigger.images) : trigger.message;
    enqueue(core, message, options.streamingBehavior);
    return options.preflightResult?.("queued");
  }
  const finished = startRun(core, trigger, () => options.preflightResult?.("started"));
  onRunStarted();
  return finished;
}

async function expecting(core: SessionCore, work: (onRunStarted: () => void) => Promise<void>): Promise<void> {
  const { activity, abortCount } = core;
  const arrived = activity.expect();
  const onRunStarted = (): void => {
    if (core.abortCount !== abortCount) activity.abort("run");
    arrived();
  };
  await work(onRunStarted).finally(arrived);
}

/** Resolves when the command or the run has finished, or the message is queued. */
export function submitPrompt(core: SessionCore, text: string, options: PromptOptions = {}): Promise<void> {
  return core.activity.afterSettling(async () => {
    const invocation = options.expandPromptTemplates === false ? undefined : findCommand(core, text);
    if (invocation) {
      await runCommand(core, invocation);
      return options.preflightResult?.("handled");
    }
    await expecting(core, async (onRunStarted) => {
      const input = await readInput(core, text, options);
      if (!input) return options.preflightResult?.("handled");
      await deliver(core, { messageType: "user", prompt: input.text, images: input.images }, options, onRunStarted);
    });
  });
}

/** Queues a message whether or not a run is under way. */
export async function queuePrompt(
  core: SessionCore,
  text: string,
  options: { streamingBehavior: StreamingBehavior; images?: ImageContent[]; source?: InputSource },
): Promise<"handled" | "queued"> {
  const name = findCommand(core, text)?.command.invocationName;
  if (name)
    throw new PierError("COMMAND_NOT_QUEUED", `/${name} is a command and cannot be queued`, {
      hint: "send it as a prompt",
    });
  const input = await readInput(core, text, options);
  if (input) enqueue(core, userMessage(input.text, input.images), options.streamingBehavior);
  return input ? "queued" : "handled";
}

export function sendUserMessage(
  core: SessionCore,
  content: string | ContentBlock[],
  options: SendUserMessageOptions = {},
): Promise<void> {
  const images = typeof content === "string" ? [] : content.filter((block) => block.type === "image");
  return submitPrompt(core, contentText(content), {
    source: "extension",
    images: images.length > 0 ? images : undefined,
    streamingBehavior: options.deliverAs,
    expandPromptTemplates: options.expandPromptTemplates ?? false,
  });
}

export async function sendCustomMessage(
  core: SessionCore,
  input: CustomMessageInput,
  options: SendMessageOptions = {},
): Promise<void> {
  const { deliverAs = "steer", triggerTurn } = options;
  const message = customMessage(input);
  if (deliverAs === "nextTurn") core.forNextPrompt.push(message);
  else if (core.activity.hasOpenRun && triggerTurn !== false) enqueue(core, message, deliverAs);
  else if (!triggerTurn) addAside(core, message);
  else {
    const trigger = { messageType: "custom", message } as const;
    await core.activity.afterSettling(() =>
      expecting(core, (onRunStarted) => deliver(core, trigger, { streamingBehavior: deliverAs }, onRunStarted)),
    );
  }
}

/** Adds a message that asks for no reply. During a turn it waits, so as not to part a tool call from its result. */
export function addAside(core: SessionCore, message: AgentMessage): void {
  core.asides.push(message);
  if (!core.activity.hasOpenRun) flushAsides(core);
}

export function flushAsides(core: SessionCore): void {
  for (const message of core.asides.splice(0)) {
    core.transcript.append(message);
    if (message.role !== "custom") continue;
    core.emit({ type: "message_start", message });
    core.emit({ type: "message_end", message });
  }
}

/** What the user typed of a queue. Extensions' own messages are not shown. */
export function queuedTexts({ messages }: MessageQueue): string[] {
  return messages.flatMap((message) => (message.role === "user" ? contentText(message.content) : []));
}
