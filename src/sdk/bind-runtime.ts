import type { AgentSession } from "../core/agent/session.ts";
import type { ExtensionBindings } from "../core/agent/session-types.ts";
import type { ExtensionCommandContextActions } from "../core/extensions/types.ts";
import type { ResourceLoader } from "../core/resources.ts";
import type { AgentSessionRuntime } from "./runtime.ts";

export interface RuntimeBindings extends Omit<ExtensionBindings, "commandContextActions"> {
  /** Replaces some of what commands can do to the session. */
  commandContextActions?: Partial<ExtensionCommandContextActions>;
  /** Called with this session and each later one, before its extensions start. The place to subscribe. */
  onSession?(session: AgentSession): void | Promise<void>;
  /** Called once a session's extensions have started. */
  onStarted?(session: AgentSession): void;
}

/** Connects a front end to the runtime's session and to each that replaces it, and starts their extensions. */
export function bindRuntime(
  runtime: AgentSessionRuntime<ResourceLoader>,
  { onSession, onStarted, ...bindings }: RuntimeBindings,
): Promise<void> {
  const commandContextActions: ExtensionCommandContextActions = {
    waitForIdle: () => runtime.session.waitForIdle(),
    reload: () => runtime.session.reload(),
    navigateTree: (targetId, options) => runtime.session.navigateTree(targetId, options),
    newSession: (options) => runtime.newSession(options),
    switchSession: (path, options) => runtime.switchSession(path, options),
    fork: (entryId, options) => runtime.fork(entryId, options),
    ...bindings.commandContextActions,
  };
  const bind = async (session: AgentSession): Promise<void> => {
    await onSession?.(session);
    await session.bindExtensions({ ...bindings, commandContextActions });
    onStarted?.(session);
  };
  runtime.setRebindSession(bind);
  return bind(runtime.session);
}
