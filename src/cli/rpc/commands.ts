import * as z from "zod/mini";
import { PierError } from "../../base/errors.ts";
import type { AgentSession } from "../../core/agent/session.ts";
import type { PromptDisposition } from "../../core/agent/session-types.ts";
import { THINKING_LEVELS } from "../../core/models/thinking.ts";
import type { AgentSessionRuntime } from "../../sdk/runtime.ts";
import { JsonText, treeToJson } from "./tree-json.ts";

export interface CommandContext {
  runtime: AgentSessionRuntime;
  session: AgentSession;
  id: string | undefined;
  /** For a failure that comes after the response. */
  reportLate(error: unknown): void;
}

/** Returns the response's `data`. */
export type RpcCommand = (record: object, context: CommandContext) => unknown;

function withFields<Shape extends z.core.$ZodShape>(
  shape: () => Shape,
  run: (fields: z.infer<z.ZodMiniObject<Shape>>, context: CommandContext) => unknown,
): RpcCommand {
  return (record, context) => {
    const parsed = z.object(shape()).safeParse(record);
    if (parsed.success) return run(parsed.data, context);
    const faults = parsed.error.issues.map((issue) => {
      const wanted =
        issue.code === "invalid_value"
          ? `one of ${issue.values.join(", ")}`
          : "expected" in issue && `of type ${issue.expected}`;
      return `${issue.path.join(".")} must be ${wanted || "valid"}`;
    });
    throw new PierError("INVALID_COMMAND", faults.join("; "));
  };
}

/** Clients in other languages send null for a field that they have no value for. */
const optional = <Schema extends z.ZodMiniType>(schema: Schema) =>
  z.pipe(
    z.nullish(schema),
    z.transform((value) => value ?? undefined),
  );
const optionalText = () => optional(z.string());
const messageFields = () => ({
  message: z.string(),
  images: optional(z.array(z.object({ type: z.literal("image"), data: z.string(), mimeType: z.string() }))),
});
const queueMode = () => ({ mode: z.enum(["all", "one-at-a-time"]) });
const toggle = () => ({ enabled: z.boolean() });

const PROMPTING: Record<string, RpcCommand> = {
  prompt: withFields(
    () => ({ ...messageFields(), streamingBehavior: optional(z.enum(["steer", "followUp"])) }),
    ({ message, ...options }, { session, reportLate }) =>
      new Promise((respond, reject) => {
        let onFailure = reject;
        const preflightResult = (disposition: PromptDisposition): void => {
          onFailure = reportLate;
          respond({ disposition });
        };
        session.prompt(message, { ...options, source: "rpc", preflightResult }).catch((error) => onFailure(error));
      }),
  ),
  steer: withFields(messageFields, async ({ message, images }, { session }) => ({
    disposition: await session.steer(message, images, { source: "rpc" }),
  })),
  follow_up: withFields(messageFields, async ({ message, images }, { session }) => ({
    disposition: await session.followUp(message, images, { source: "rpc" }),
  })),
  abort: (_, { session }) => session.abort(),
  clear_queue: (_, { session }) => session.clearQueue(),
  set_steering_mode: withFields(queueMode, ({ mode }, { session }) => session.setSteeringMode(mode)),
  set_follow_up_mode: withFields(queueMode, ({ mode }, { session }) => session.setFollowUpMode(mode)),
  compact: withFields(
    () => ({ customInstructions: optionalText() }),
    ({ customInstructions }, { session }) => session.compact(customInstructions),
  ),
  set_auto_compaction: withFields(toggle, ({ enabled }, { session }) => session.setAutoCompactionEnabled(enabled)),
  set_auto_retry: withFields(toggle, ({ enabled }, { session }) => session.setAutoRetryEnabled(enabled)),
  abort_retry: (_, { session }) => session.abortRetry(),
  bash: withFields(
    () => ({ command: z.string(), excludeFromContext: optional(z.boolean()) }),
    ({ command, excludeFromContext }, { session, id }) =>
      session.runUserBash(command, undefined, { excludeFromContext, id }),
  ),
  abort_bash: (_, { session }) => session.abortBash(),
};

const MODELS: Record<string, RpcCommand> = {
  set_model: withFields(
    () => ({ provider: z.string(), modelId: z.string() }),
    async ({ provider, modelId }, { session }) => {
      const model = session.modelRuntime.getModel(provider, modelId);
      if (!model) throw new PierError("MODEL_NOT_FOUND", `Model not found: ${provider}/${modelId}`);
      await session.setModel(model);
      return model;
    },
  ),
  cycle_model: async (_, { session }) => (await session.cycleModel()) ?? null,
  get_available_models: async (_, { session }) => ({ models: await session.modelRuntime.getAvailable() }),
  set_thinking_level: withFields(
    () => ({ level: z.enum(THINKING_LEVELS) }),
    ({ level }, { session }) => session.setThinkingLevel(level),
  ),
  cycle_thinking_level(_, { session }) {
    const level = session.cycleThinkingLevel();
    return level ? { level } : null;
  },
  get_available_thinking_levels: (_, { session }) => ({ levels: session.getAvailableThinkingLevels() }),
};

const CONVERSATION: Record<string, RpcCommand> = {
  get_state: (_, { session }) => ({
    model: session.model,
    thinkingLevel: session.thinkingLevel,
    isStreaming: session.isStreaming,
    isCompacting: session.isCompacting,
    steeringMode: session.steeringMode,
    followUpMode: session.followUpMode,
    sessionFile: session.sessionFile,
    sessionId: session.sessionId,
    sessionName: session.sessionName,
    autoCompactionEnabled: session.autoCompactionEnabled,
    messageCount: session.messages.length,
    pendingMessageCount: session.pendingMessageCount,
  }),
  get_commands: (_, { session }) => ({ commands: session.getCommands() }),
  get_messages: (_, { session }) => ({ messages: session.messages }),
  get_session_stats: (_, { session }) => session.getSessionStats(),
  get_fork_messages: (_, { session }) => ({ messages: session.getUserMessagesForForking() }),
  get_last_assistant_text: (_, { session }) => ({ text: session.getLastAssistantText() ?? null }),
  get_entries: withFields(
    () => ({ since: optionalText() }),
    ({ since }, { session: { sessionManager } }) => {
      const entries = sessionManager.getEntries();
      const seen = since === undefined ? 0 : entries.findLastIndex(({ id }) => id === since) + 1;
      if (since !== undefined && seen === 0) throw new PierError("ENTRY_NOT_FOUND", `Entry not found: ${since}`);
      return { entries: entries.slice(seen), leafId: sessionManager.getLeafId() };
    },
  ),
  get_tree: (_, { session: { sessionManager } }) =>
    new JsonText(
      `{"tree":${treeToJson(sessionManager.getTree())},"leafId":${JSON.stringify(sessionManager.getLeafId())}}`,
    ),
  set_session_name: withFields(
    () => ({ name: z.string() }),
    ({ name }, { session }) => {
      if (!name.trim()) throw new PierError("INVALID_COMMAND", "name must not be empty");
      session.setSessionName(name.trim());
    },
  ),
  export_html: withFields(
    () => ({ outputPath: optionalText() }),
    async ({ outputPath }, { session }) => ({ path: await session.exportToHtml(outputPath) }),
  ),
};

const REPLACING: Record<string, RpcCommand> = {
  new_session: withFields(
    () => ({ parentSession: optionalText() }),
    (options, { runtime }) => runtime.newSession(options),
  ),
  switch_session: withFields(
    () => ({ sessionPath: z.string() }),
    ({ sessionPath }, { runtime }) => runtime.switchSession(sessionPath),
  ),
  fork: withFields(
    () => ({ entryId: z.string() }),
    async ({ entryId }, { runtime }) => {
      const { selectedText, cancelled } = await runtime.fork(entryId);
      return { text: selectedText, cancelled };
    },
  ),
  async clone(_, { runtime, session }) {
    const leafId = session.sessionManager.getLeafId();
    if (!leafId) throw new PierError("EMPTY_SESSION", "this session has nothing to clone yet");
    return { cancelled: (await runtime.fork(leafId, { position: "at" })).cancelled };
  },
};

export const RPC_COMMANDS = new Map(Object.entries({ ...PROMPTING, ...MODELS, ...CONVERSATION, ...REPLACING }));
