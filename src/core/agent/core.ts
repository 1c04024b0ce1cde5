import { PierError } from "../../base/errors.ts";
import type { SettingsManager } from "../../base/settings/manager.ts";
import type { ExtensionRunner } from "../extensions/runner.ts";
import type { Extension } from "../extensions/types.ts";
import type { AgentMessage } from "../messages.ts";
import type { ModelRuntime } from "../models/runtime.ts";
import type { ResourceLoader } from "../resources.ts";
import type { SessionManager } from "../session/manager.ts";
import type { Activity } from "./activity.ts";
import type { NestedLog } from "./nested-calls.ts";
import type { PromptState } from "./prompt-state.ts";
import type { RetryState } from "./retry.ts";
import type { SessionAgent } from "./session-agent.ts";
import type {
  AgentSessionConfig,
  AgentSessionEvent,
  AgentSessionEventListener,
  ExtensionBindings,
} from "./session-types.ts";
import type { Toolbox } from "./toolbox.ts";
import type { Transcript } from "./transcript.ts";
import type { ScopedModel } from "./types.ts";

/** All the state of one session. The modules beside this one are functions over it. */
export interface SessionCore {
  readonly config: AgentSessionConfig;
  readonly cwd: string;
  readonly sessionManager: SessionManager;
  readonly settings: SettingsManager;
  readonly models: ModelRuntime;
  readonly resources: ResourceLoader;

  readonly agent: SessionAgent;
  readonly runner: ExtensionRunner;
  readonly tools: Toolbox;
  readonly transcript: Transcript;
  readonly activity: Activity;
  readonly prompt: PromptState;
  readonly retry: RetryState;

  /** Owns the contexts that belong to no extension, such as those of built-in tools. It ends with the session. */
  readonly itself: Extension;
  /** The extensions that have had `session_start` and not yet `session_shutdown`. */
  readonly started: Set<Extension>;
  /** Messages that need no reply, waiting for the end of the turn. */
  readonly asides: AgentMessage[];
  readonly forNextPrompt: AgentMessage[];
  readonly nestedCalls: Map<string, NestedLog>;
  readonly listeners: Set<AgentSessionEventListener>;
  scopedModels: ScopedModel[];
  bindings: ExtensionBindings;
  isBound: boolean;
  isClosed: boolean;
  /** How often the user has asked to stop. A prompt that was still on its way at the time is stopped too. */
  abortCount: number;
  exitCode: number | undefined;
  emit(event: AgentSessionEvent): void;
}

export function announceEntry(core: SessionCore, entryId: string): void {
  const entry = core.sessionManager.getEntry(entryId);
  if (entry) core.emit({ type: "entry_appended", entry });
}

export function setSessionName(core: SessionCore, name: string): void {
  core.sessionManager.appendSessionInfo(name);
  const event = { type: "session_info_changed", name: core.sessionManager.getSessionName() } as const;
  core.emit(event);
  void core.runner.emit(event);
}

export function requireOpen({ isClosed }: SessionCore): void {
  if (isClosed) throw new PierError("SESSION_CLOSED", "this session has been closed");
}

export function requireIdle({ activity }: SessionCore, action: string): void {
  if (activity.isIdle) return;
  throw new PierError("AGENT_BUSY", `cannot ${action} while the agent is working`, {
    hint: "wait for it, or stop it first",
  });
}

/** Stops whatever the agent is doing, and resolves when it has stopped. */
export async function abortWork({ activity }: SessionCore): Promise<void> {
  activity.abort();
  activity.abortSideTasks("tool");
  await activity.until(() => activity.isIdle || activity.is("reload"));
}
