import type { AssistantMessage } from "@earendil-works/pi-ai";
import { compactIfFull } from "../compaction/run.ts";
import { reportFailure } from "../extensions/lifetime.ts";
import { type AgentMessage, convertToLlm, isContentList } from "../messages.ts";
import { Agent, type AgentState } from "./agent.ts";
import { outcomeOf, runBoundary } from "./boundary.ts";
import type { SessionCore } from "./core.ts";
import { fitMessageImages, withoutImages } from "./images.ts";
import { flushAsides } from "./input.ts";
import { hasFailed, type Turn, type TurnDecision } from "./loop.ts";
import { attachNestedCalls } from "./nested-calls.ts";
import { currentSystemPrompt, systemUpdate } from "./prompt-state.ts";
import { createProviderHooks, createStreamFunction } from "./provider-request.ts";
import { shapeContext } from "./request-context.ts";
import { endRetries, planRetry } from "./retry.ts";
import { createToolHooks } from "./session-tools.ts";
import type { AgentEvent } from "./types.ts";

function faultOfReplacement(original: AgentMessage, replacement: AgentMessage): string | undefined {
  if (replacement.role !== original.role) return "a replacement must keep the message's role";
  if (replacement.role !== "assistant" && replacement.role !== "toolResult") return undefined;
  return isContentList(replacement.content) ? undefined : "a replacement's content must be a list of blocks";
}

/** The loop as a session runs it: the conversation is the session's, and extensions take part in every step. */
export class SessionAgent extends Agent {
  /** The latest turn of the current or last low-level run. */
  lastTurn: Turn | undefined;
  private readonly core: SessionCore;
  private turnIndex = 0;

  constructor(core: SessionCore) {
    super({
      streamFn: createStreamFunction(core),
      transformContext: (messages) => shapeContext(core, messages),
      convertToLlm: (messages) =>
        core.settings.getBlockImages() ? withoutImages(convertToLlm(messages)) : convertToLlm(messages),
      finishTurn: ({ message, toolResults }) => this.offerTurnBoundary({ message, toolResults }),
      ...createProviderHooks(core),
      ...createToolHooks(core),
    });
    this.core = core;
    Object.defineProperties(this.state, {
      systemPrompt: { get: () => currentSystemPrompt(core) },
      messages: {
        get: () => core.transcript.messages,
        set: (messages: AgentMessage[]) => core.transcript.replace(messages),
      },
      tools: {
        get: () => core.tools.inventory.loadout.declared,
        set: (tools: AgentState["tools"]) => core.tools.setActive(tools.map(({ name }) => name)),
      },
    });
  }

  /** A session's prompt and tools travel in its system messages. */
  protected override preface(): object {
    return {};
  }

  override async prepareTurn(isFirst: boolean): Promise<AgentMessage[]> {
    if (isFirst) this.turnIndex = 0;
    else await compactIfFull(this.core);
    this.core.retry.responseHeaders = undefined;
    const update = systemUpdate(this.core);
    return update ? [update] : [];
  }

  override async commit<Message extends AgentMessage>(finished: Message): Promise<Message> {
    const { runner, transcript } = this.core;
    let message = await fitMessageImages(this.core, finished);
    if (message.role === "toolResult") attachNestedCalls(this.core, message);
    for (const subscriber of runner.subscribers("message_end")) {
      const replacement = (await runner.call<"message_end">(subscriber, { type: "message_end", message }))?.message;
      const fault = replacement && faultOfReplacement(message, replacement);
      if (fault) reportFailure(subscriber.extension, "message_end", fault);
      else if (replacement) message = replacement as Message;
    }
    transcript.append(message);
    return message;
  }

  private async offerTurnBoundary(turn: Turn): Promise<TurnDecision> {
    const { transcript, runner } = this.core;
    this.lastTurn = turn;
    const turnIndex = this.turnIndex++;
    if (!runner.hasHandlers("turn_end")) return undefined;
    const goesOn = await runBoundary(this.core, {
      type: "turn_end",
      ...turn,
      turnIndex,
      messageEntryId: transcript.entryIdOf(turn.message),
      toolResultEntryIds: turn.toolResults.map((result) => transcript.entryIdOf(result)),
      outcome: outcomeOf(turn.message),
    });
    return goesOn ? { action: "continue" } : undefined;
  }

  /** Extensions hear of an event before the session's listeners do. */
  override async emit(event: AgentEvent): Promise<void> {
    const { core } = this;
    await super.emit(event);
    if (event.type === "turn_start")
      await core.runner.emit({ ...event, turnIndex: this.turnIndex, timestamp: Date.now() });
    else if (event.type !== "message_end" && event.type !== "turn_end") await core.runner.emit(event);

    if (event.type === "agent_end") core.emit({ ...event, willRetry: await planRetry(core, this.lastTurn?.message) });
    else core.emit(event);

    if (event.type === "turn_end") flushAsides(core);
    const isAnswer = (message: AgentMessage): message is AssistantMessage =>
      message.role === "assistant" && !hasFailed(message);
    if (event.type === "message_end" && isAnswer(event.message)) endRetries(core);
  }
}
