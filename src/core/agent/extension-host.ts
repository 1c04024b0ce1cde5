import { unsupported } from "../../base/errors.ts";
import { compactNow } from "../compaction/run.ts";
import { guardedContext } from "../extensions/contexts.ts";
import { reportFailure } from "../extensions/lifetime.ts";
import type { RunnerHost } from "../extensions/runner.ts";
import type {
  CompactOptions,
  Extension,
  ExtensionCommandContext,
  ExtensionCommandContextActions,
  ReplacedSessionContext,
  SessionActions,
} from "../extensions/types.ts";
import { ModelRegistry } from "../models/registry.ts";
import { listCommands } from "./commands.ts";
import { abortWork, announceEntry, type SessionCore, setSessionName } from "./core.ts";
import { sendCustomMessage, sendUserMessage } from "./input.ts";
import { reloadSession } from "./lifecycle.ts";
import { hasCredentials, refreshModel, setModel, setThinkingLevel } from "./model-choice.ts";
import { toolAccess } from "./nested-calls.ts";
import { basePromptOptions, currentSystemPrompt, previewSystemPrompt, traceSystemPrompt } from "./prompt-state.ts";
import { contextUsage } from "./stats.ts";
import { navigateTree } from "./tree.ts";

/** What `pi` does to the session. */
function createActions(core: SessionCore, extension: Extension): SessionActions {
  const { sessionManager } = core;
  const detach = (member: string, work: Promise<void>): void =>
    void work.catch((error) => reportFailure(extension, member, error));
  return {
    sendMessage: (message, options) => detach("send_message", sendCustomMessage(core, message, options)),
    sendUserMessage: (content, options) => detach("send_user_message", sendUserMessage(core, content, options)),
    appendEntry: (customType, data) => announceEntry(core, sessionManager.appendCustomEntry(customType, data)),
    appendUsage: ({ kind, provider, model, usage, note }) =>
      announceEntry(core, sessionManager.appendUsage(kind, provider, model, usage, note).id),
    setLabel: (entryId, label) => void sessionManager.appendLabelChange(entryId, label),
    getSessionName: () => sessionManager.getSessionName(),
    setSessionName: (name) => setSessionName(core, name),
    getAllTools: () => core.tools.describeAll(),
    getActiveTools: () => core.tools.activeNames(),
    setActiveTools: (names) => core.tools.setActive(names),
    getCommands: () => listCommands(core),
    getSettings: () => core.settings.getSettings(),
    getExtensions: () => core.runner.getExtensions().map(({ path, sourceInfo }) => ({ path, sourceInfo })),
    async setModel(model) {
      if (!(await hasCredentials(core, model))) return false;
      await setModel(core, model);
      return true;
    },
    getThinkingLevel: () => core.agent.state.thinkingLevel,
    setThinkingLevel: (level) => setThinkingLevel(core, level),
  };
}

function compactInBackground(
  core: SessionCore,
  { customInstructions, onComplete, onError }: CompactOptions = {},
): void {
  // `onComplete` often sends the next message, and a print run must not end before that.
  const arrived = core.activity.expect();
  // Without `onError`, a failure still reaches the user through `compaction_end`.
  compactNow(core, customInstructions)
    .then(onComplete, onError ?? (() => undefined))
    .catch((error) => core.runner.reportLateError(error) || reportFailure(core.itself, "compact", error))
    .finally(arrived);
}

/** What every `ctx` shares. */
function createContext(core: SessionCore): RunnerHost["context"] {
  return {
    cwd: core.cwd,
    sessionManager: core.sessionManager,
    modelRegistry: new ModelRegistry(core.models),
    get mode() {
      return core.bindings.mode ?? "print";
    },
    get hasUI() {
      return core.bindings.uiContext !== undefined;
    },
    get model() {
      return core.agent.state.model;
    },
    get thinkingLevel() {
      return core.agent.state.thinkingLevel;
    },
    get scopedModels() {
      return [...core.scopedModels];
    },
    get signal() {
      return core.agent.signal;
    },
    isIdle: () => core.activity.isIdle || core.activity.is("reload"),
    hasPendingMessages: () => core.agent.hasQueuedMessages(),
    isProjectTrusted: (options) =>
      core.settings.isProjectTrusted() && (!options?.recheck || (core.resources.isTrustCurrent?.() ?? true)),
    getContextUsage: () => contextUsage(core),
    getSystemPrompt: () => currentSystemPrompt(core),
    getSystemPromptTrace: () => traceSystemPrompt(core),
    compact: (options) => compactInBackground(core, options),
    abort: () => (core.bindings.abortHandler ? core.bindings.abortHandler() : void abortWork(core)),
    shutdown: () => core.bindings.shutdownHandler?.(),
    setExitCode(code) {
      if (!Number.isInteger(code) || code < 0 || code > 255)
        throw new RangeError("an exit code is an integer from 0 to 255");
      core.exitCode = code;
    },
  };
}

export function createRunnerHost(core: SessionCore): RunnerHost {
  return {
    context: createContext(core),
    actionsFor: (extension) => createActions(core, extension),
    changed: (kind) => (kind === "tools" ? core.tools.invalidate() : refreshModel(core)),
  };
}

/** A session alone cannot replace itself. A front end, or whoever embeds it, supplies those actions. */
function defaultCommandActions(core: SessionCore): ExtensionCommandContextActions {
  const needsRuntime = (member: string) => (): Promise<never> =>
    Promise.reject(unsupported(`ctx.${member} in a lone session`, "pass commandContextActions to bindExtensions"));
  return {
    waitForIdle: () => core.activity.settled(),
    reload: () => reloadSession(core),
    navigateTree: (targetId, options) => navigateTree(core, targetId, options),
    newSession: needsRuntime("newSession"),
    switchSession: needsRuntime("switchSession"),
    fork: needsRuntime("fork"),
  };
}

export function createCommandContext(core: SessionCore, extension: Extension): ExtensionCommandContext {
  return guardedContext<ExtensionCommandContext>(
    extension,
    core.runner.contextFor(extension),
    toolAccess(core),
    { ...defaultCommandActions(core), ...core.bindings.commandContextActions },
    { getSystemPromptOptions: () => basePromptOptions(core), previewSystemPrompt: () => previewSystemPrompt(core) },
  );
}

export function createReplacedSessionContext(core: SessionCore): ReplacedSessionContext {
  return guardedContext<ReplacedSessionContext>(core.itself, createCommandContext(core, core.itself), {
    sendMessage: (message, options) => sendCustomMessage(core, message, options),
    sendUserMessage: (content, options) => sendUserMessage(core, content, options),
  });
}
