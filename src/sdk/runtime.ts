import { dirname } from "node:path";
import type { Diagnostic } from "../base/diagnostics.ts";
import { PierError } from "../base/errors.ts";
import { statIfPresent } from "../base/files.ts";
import { resolvePath } from "../base/paths.ts";
import type { AgentSession } from "../core/agent/session.ts";
import type {
  ExtensionCommandContextActions,
  ReplaceSessionOptions,
  SessionStartEvent,
} from "../core/extensions/types.ts";
import type { ResourceLoader } from "../core/resources.ts";
import { SessionManager } from "../core/session/manager.ts";
import { resumeSession, type SessionPlace } from "../core/session/open.ts";
import type { DefaultResourceLoader } from "../loader/resource-loader.ts";
import type { CreateAgentSessionResult } from "./create-session.ts";
import { emptyConversation, planFork } from "./next-conversation.ts";
import type { AgentSessionServices } from "./services.ts";

export interface RuntimeTarget {
  cwd: string;
  agentDir: string;
  sessionManager: SessionManager;
  sessionStartEvent?: SessionStartEvent;
}

export interface CreateAgentSessionRuntimeResult<Loader extends ResourceLoader = ResourceLoader>
  extends CreateAgentSessionResult {
  services: AgentSessionServices<Loader>;
  diagnostics: Diagnostic[];
}

export type CreateAgentSessionRuntimeFactory<Loader extends ResourceLoader = ResourceLoader> = (
  target: RuntimeTarget,
) => Promise<CreateAgentSessionRuntimeResult<Loader>>;

type Outcome = { cancelled: boolean };
type NewSessionOptions = Parameters<ExtensionCommandContextActions["newSession"]>[0];

/** The current session, and the ways to replace it. Each new session runs the extensions' factories again. */
export class AgentSessionRuntime<Loader extends ResourceLoader = DefaultResourceLoader> {
  private rebind?: (session: AgentSession) => Promise<void>;
  private beforeInvalidate?: () => void;
  private disposal?: Promise<void>;
  private replacements: Promise<unknown> = Promise.resolve();
  private readonly reported = new Set<string>();

  constructor(
    private current: CreateAgentSessionRuntimeResult<Loader>,
    private readonly create: CreateAgentSessionRuntimeFactory<Loader>,
  ) {}

  get session(): AgentSession {
    return this.current.session;
  }

  get services(): AgentSessionServices<Loader> {
    return this.current.services;
  }

  get cwd(): string {
    return this.current.services.cwd;
  }

  get diagnostics(): readonly Diagnostic[] {
    return this.current.diagnostics;
  }

  get modelFallbackMessage(): string | undefined {
    return this.current.modelFallbackMessage;
  }

  /** Leaves out what an earlier call returned, so that a new session does not repeat an old warning. */
  takeUnreportedDiagnostics(): Diagnostic[] {
    return this.diagnostics.filter(({ path, message }) => {
      const key = `${path}\0${message}`;
      return !this.reported.has(key) && this.reported.add(key);
    });
  }

  /** Called with each new session, which needs its own subscriptions and `bindExtensions`. */
  setRebindSession(rebind?: (session: AgentSession) => Promise<void>): void {
    this.rebind = rebind;
  }

  /** Called after `session_shutdown`, while the old extensions can still be used. */
  setBeforeSessionInvalidate(beforeInvalidate?: () => void): void {
    this.beforeInvalidate = beforeInvalidate;
  }

  /** Resolves when no change of session is under way or waiting. */
  async waitForReplacement(): Promise<void> {
    const awaited = this.replacements;
    await awaited;
    if (awaited !== this.replacements) await this.waitForReplacement();
  }

  newSession(options: NewSessionOptions = {}): Promise<Outcome> {
    return this.inTurn(options, async () => {
      if (await this.isVetoed({ type: "session_before_switch", reason: "new" })) return { cancelled: true };
      const next = emptyConversation(this.session.sessionManager, options.parentSession);
      await options.setup?.(next);
      return this.replace("new", () => next);
    });
  }

  switchSession(
    sessionPath: string,
    options: ReplaceSessionOptions & Pick<SessionPlace, "onMissingCwd"> & { cwdOverride?: string } = {},
  ): Promise<Outcome> {
    return this.inTurn(options, async () => {
      const path = resolvePath(sessionPath, this.cwd);
      // A session has a path from its start, and a file only once somebody has spoken.
      const isUnsaved = !statIfPresent(path);
      if (isUnsaved && dirname(path) !== this.session.sessionManager.getSessionDir()) {
        throw new PierError("SESSION_NOT_FOUND", `there is no session at ${path}`, { hint: "check the path" });
      }
      if (await this.isVetoed({ type: "session_before_switch", reason: "resume", targetSessionFile: path })) {
        return { cancelled: true };
      }
      await this.session.abort();
      const dir = this.session.sessionManager.getCustomSessionDir();
      const cwdOverride = options.cwdOverride ?? (isUnsaved ? this.cwd : undefined);
      const next = cwdOverride
        ? SessionManager.open(path, dir, cwdOverride)
        : await resumeSession(path, dir, { cwd: this.cwd, onMissingCwd: options.onMissingCwd });
      return this.replace("resume", () => next);
    });
  }

  /** `before` a user's message gives its text back to be edited. `at` an entry keeps it, which is how to clone. */
  fork(
    entryId: string,
    options: ReplaceSessionOptions & { position?: "before" | "at" } = {},
  ): Promise<Outcome & { selectedText?: string }> {
    const { position = "before" } = options;
    return this.inTurn<Outcome & { selectedText?: string }>(options, async () => {
      const { selectedText, open } = planFork(this.session.sessionManager, entryId, position);
      if (await this.isVetoed({ type: "session_before_fork", entryId, position })) return { cancelled: true };
      return { ...(await this.replace("fork", open)), selectedText };
    });
  }

  dispose(): Promise<void> {
    this.disposal ??= this.end("quit").then(() => this.services.modelRuntime.dispose());
    return this.disposal;
  }

  /** Two changes at once would each start a session, and one of them would never be shut down. */
  private async inTurn<Result extends Outcome>(
    { withSession }: ReplaceSessionOptions,
    change: () => Promise<Result>,
  ): Promise<Result> {
    const changed = this.replacements.then(change);
    this.replacements = changed.catch(() => undefined);
    const result = await changed;
    // Outside the queue, since it may run a whole task or change the session again.
    if (!result.cancelled) await withSession?.(this.session.createReplacedSessionContext());
    return result;
  }

  private async isVetoed(event: Parameters<AgentSession["extensionRunner"]["emit"]>[0]): Promise<boolean> {
    const result = await this.session.extensionRunner.emit(event);
    return Boolean((result as { cancel?: boolean } | undefined)?.cancel);
  }

  private async end(reason: "quit" | "new" | "resume" | "fork", targetSessionFile?: string): Promise<void> {
    await this.session.shutdown({ type: "session_shutdown", reason, targetSessionFile });
    this.beforeInvalidate?.();
    this.session.dispose();
  }

  private async start(sessionManager: SessionManager, sessionStartEvent: SessionStartEvent): Promise<void> {
    const { agentDir } = this.services;
    this.current = await this.create({ cwd: sessionManager.getCwd(), agentDir, sessionManager, sessionStartEvent });
    await this.rebind?.(this.session);
  }

  /** The old extensions stop before the new ones load, as they expect. If loading fails, the old conversation returns. */
  private async replace(reason: "new" | "resume" | "fork", open: () => SessionManager): Promise<Outcome> {
    // A reload cannot be aborted, and a handler may start another run as one stops.
    do await (this.session.isReloading ? this.session.waitForIdle() : this.session.abort());
    while (!this.session.isIdle);
    const previous = this.session.sessionManager;
    const next = open();
    await this.end(reason, next.getSessionFile());
    try {
      await this.start(next, { type: "session_start", reason, previousSessionFile: previous.getSessionFile() });
    } catch (error) {
      if (this.session.sessionManager === previous)
        await this.start(previous, { type: "session_start", reason: "resume" });
      throw error;
    }
    return { cancelled: false };
  }
}

export async function createAgentSessionRuntime<Loader extends ResourceLoader>(
  create: CreateAgentSessionRuntimeFactory<Loader>,
  target: RuntimeTarget,
): Promise<AgentSessionRuntime<Loader>> {
  return new AgentSessionRuntime(await create(target), create);
}
