import { formatDiagnostic } from "../../base/diagnostics.ts";
import { PierError } from "../../base/errors.ts";
import type { AgentSession } from "../../core/agent/session.ts";
import type { AgentToolResult } from "../../core/agent/types.ts";
import { createHeadlessUI } from "../../core/extensions/headless-ui.ts";
import type { ExtensionError, FlagValue } from "../../core/extensions/types.ts";
import { getDefaultSessionDir } from "../../core/session/locate.ts";
import { SessionManager } from "../../core/session/manager.ts";
import type { InlineExtension } from "../../loader/resource-options.ts";
import { textOf } from "../../ui/format.ts";
import { appearanceOf } from "../appearance.ts";
import { bindRuntime } from "../bind-runtime.ts";
import { createAgentSessionFromServices } from "../create-session.ts";
import { type AgentSessionRuntime, createAgentSessionRuntime } from "../runtime.ts";
import { createAgentSessionServices } from "../services.ts";
import { createRecordingUi, type UiRecord } from "./recording-ui.ts";
import { createScratch, type FileTree, type Scratch, writeFiles } from "./scratch.ts";
import { type Script, type ScriptedModel, type ScriptedModelOptions, startScriptedModel } from "./scripted-server.ts";

export interface TestAgentOptions {
  /** Sources as for `-e`. By default the current folder, which under `pi test` is the package. */
  packages?: string[];
  /** More extensions, written in the test itself. */
  extensions?: InlineExtension[];
  replies?: Script;
  model?: ScriptedModelOptions;
  /** The project's files. It is trusted. */
  files?: FileTree;
  /** The agent folder's files, such as `settings.json`. */
  agentFiles?: FileTree;
  flags?: Record<string, FlagValue>;
  /** For dialogs that open at start-up. */
  answers?: unknown[];
  /** False runs as `pi -p` does, with nobody to ask. */
  ui?: boolean;
}

export interface TestToolResult extends AgentToolResult {
  text: string;
  isError: boolean;
}

/** A real agent in scratch folders, with a scripted model. A step rejects if an extension throws during it. */
export interface TestAgent extends UiRecord, Pick<ScriptedModel, "requests">, Omit<Scratch, "remove"> {
  readonly session: AgentSession;
  /** For new sessions, forks and resuming. */
  runtime: AgentSessionRuntime;
  /** Queues the model's next replies. */
  reply: ScriptedModel["queue"];
  /** Waits until the agent has finished, and gives its last text. */
  prompt(text: string): Promise<string | undefined>;
  /** Goes through the same validation and `tool_call` handlers as a call by the model. */
  callTool(name: string, args?: Record<string, unknown>): Promise<TestToolResult>;
  /** A command, a prompt template or `skill:name`, without the slash. */
  runCommand(name: string, args?: string): Promise<void>;
  close(): Promise<void>;
}

function startRuntime(
  { cwd, agentDir }: Scratch,
  scripted: ScriptedModel,
  options: TestAgentOptions,
): Promise<AgentSessionRuntime> {
  const additionalExtensionPaths = options.packages ?? [process.cwd()];
  const [provider = "", ...id] = scripted.model.split("/");
  return createAgentSessionRuntime(
    async (target) => {
      const services = await createAgentSessionServices({
        ...target,
        extensionFlagValues: new Map(Object.entries(options.flags ?? {})),
        resourceLoaderOptions: {
          trust: { override: true },
          additionalExtensionPaths,
          extensionFactories: options.extensions,
        },
      });
      const { diagnostics, modelRuntime } = services;
      const errors = diagnostics.filter(({ type }) => type === "error").map(formatDiagnostic);
      if (errors.length > 0) throw new PierError("LOAD_FAILED", `the package did not load\n${errors.join("\n")}`);
      const model = modelRuntime.getModel(provider, id.join("/"));
      return { ...(await createAgentSessionFromServices({ ...target, services, model })), services, diagnostics };
    },
    { cwd, agentDir, sessionManager: SessionManager.create(cwd, getDefaultSessionDir(cwd, agentDir)) },
  );
}

export async function createTestAgent(options: TestAgentOptions = {}): Promise<TestAgent> {
  const scripted = await startScriptedModel(options.replies, options.model);
  const scratch = createScratch();
  const { record, members } = createRecordingUi();
  const failures: ExtensionError[] = [];
  let runtime: AgentSessionRuntime;
  let closing: Promise<void> | undefined;

  async function step<Result>(action: Promise<Result>): Promise<Result> {
    const result = await action;
    await runtime.session.waitForIdle();
    const [failure] = failures.splice(0);
    if (!failure) return result;
    const message = `${failure.extensionPath} failed in ${failure.event}: ${failure.error}`;
    throw new PierError("EXTENSION_FAILED", message, { cause: failure.stack });
  }

  async function release(): Promise<void> {
    try {
      await runtime?.session.abort();
      await runtime?.dispose();
    } finally {
      scratch.remove();
      await scripted.close();
    }
  }

  try {
    writeFiles(scratch.cwd, options.files ?? {});
    writeFiles(scratch.agentDir, { "models.json": scripted.modelsJson, ...options.agentFiles });
    runtime = await startRuntime(scratch, scripted, options);
    record.answer(...(options.answers ?? []));
    const uiContext = Object.assign(createHeadlessUI(appearanceOf(() => runtime.services)), members);
    const frontEnd = options.ui === false ? ({ mode: "print" } as const) : ({ mode: "rpc", uiContext } as const);
    await step(bindRuntime(runtime, { ...frontEnd, onError: (failure) => failures.push(failure) }));
  } catch (error) {
    await release();
    throw error;
  }

  return {
    ...record,
    cwd: scratch.cwd,
    agentDir: scratch.agentDir,
    requests: scripted.requests,
    reply: scripted.queue,
    runtime,
    get session() {
      return runtime.session;
    },
    async prompt(text) {
      await step(runtime.session.prompt(text));
      const last = runtime.session.messages.at(-1);
      if (last?.role === "assistant" && last.stopReason === "error") {
        throw new PierError("MODEL_FAILED", `the scripted model failed: ${last.errorMessage}`);
      }
      return runtime.session.getLastAssistantText();
    },
    async callTool(name, args = {}) {
      const { result, isError } = await step(runtime.session.callTool(name, args));
      return { ...result, isError, text: textOf(result.content) };
    },
    async runCommand(name, args) {
      const known = runtime.session.getCommands().map((command) => command.name);
      if (!known.includes(name)) throw new PierError("NO_SUCH_COMMAND", `/${name} is not among: ${known.join(", ")}`);
      await step(runtime.session.prompt(args ? `/${name} ${args}` : `/${name}`));
    },
    close: () => (closing ??= release()),
  };
}
