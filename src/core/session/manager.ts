import { join, resolve } from "node:path";
import type { Diagnostic } from "../../base/diagnostics.ts";
import { errorCode, errorMessage, PierError } from "../../base/errors.ts";
import { statIfPresent } from "../../base/files.ts";
import { resolvePath } from "../../base/paths.ts";
import type {
  FileEntry,
  NewSessionOptions,
  SessionEntry,
  SessionHeader,
  SessionInfo,
  SessionListProgress,
} from "./entries.ts";
import { appendEntry, createFile, readUnseen, type SessionFile } from "./file.ts";
import { createHeader, migrateSessionEntries, serializeEntry } from "./format.ts";
import { findSessions, getDefaultSessionDir, sessionFileName } from "./locate.ts";
import { SessionLog } from "./log.ts";
import { bridgeDamage, readSession } from "./read.ts";
import type { SessionTree } from "./tree.ts";

/** What extensions are offered as `ctx.sessionManager`. */
export type ReadonlySessionManager = Omit<SessionTree, "branch" | "resetLeaf"> &
  Pick<SessionManager, "getCwd" | "getHeader" | "getSessionDir" | "getSessionFile" | "getSessionId">;

function isSpeech(entry: SessionEntry): boolean {
  return entry.type === "message" && (entry.message.role === "user" || entry.message.role === "assistant");
}

function endsBetweenTurns(branch: SessionEntry[]): boolean {
  const last = branch.findLast(isSpeech);
  if (last?.type !== "message") return true;
  return last.message.role === "assistant" && last.message.stopReason !== "toolUse";
}

/** A conversation tree and the file that keeps it. */
export class SessionManager extends SessionLog {
  private cwd: string;
  private readonly customDir: string | undefined;
  private readonly persistent: boolean;
  private header: SessionHeader;
  private file: SessionFile | undefined;
  private warnings: Diagnostic[] = [];

  private constructor(cwd: string, sessionDir: string | undefined, persistent: boolean, options?: NewSessionOptions) {
    super();
    this.cwd = resolve(cwd);
    this.customDir = sessionDir ? resolvePath(sessionDir) : undefined;
    this.persistent = persistent;
    this.header = createHeader(this.cwd, options);
    this.begin(this.header, []);
  }

  static create(cwd: string, sessionDir?: string, options?: NewSessionOptions): SessionManager {
    return new SessionManager(cwd, sessionDir, true, options);
  }

  static inMemory(cwd: string = process.cwd(), options?: NewSessionOptions, stored: FileEntry[] = []): SessionManager {
    const manager = new SessionManager(cwd, undefined, false, options);
    migrateSessionEntries(stored);
    const header = stored.find((entry) => entry.type === "session") ?? manager.header;
    manager.begin(
      header,
      stored.filter((entry) => entry.type !== "session"),
    );
    return manager;
  }

  /** A missing or empty file becomes a new session. `sessionDir` is where later sessions go. */
  static open(path: string, sessionDir?: string, cwdOverride?: string): SessionManager {
    const manager = SessionManager.create(cwdOverride ?? process.cwd(), sessionDir);
    manager.setSessionFile(path);
    if (!cwdOverride && manager.header.cwd) manager.cwd = resolve(manager.header.cwd);
    return manager;
  }

  static continueRecent(cwd: string, sessionDir?: string): SessionManager {
    const manager = SessionManager.create(cwd, sessionDir);
    const [latest] = findSessions(manager.getSessionDir(), cwd);
    if (latest) manager.setSessionFile(latest.path);
    return manager;
  }

  /** Copies every branch of a session into a new one that belongs to `cwd`. */
  static forkFrom(sourcePath: string, cwd: string, sessionDir?: string, options?: NewSessionOptions): SessionManager {
    const parentSession = resolvePath(sourcePath);
    const source = readSession(parentSession);
    const manager = SessionManager.create(cwd, sessionDir, { ...options, parentSession });
    manager.warnings = bridgeDamage(source, parentSession);
    manager.replaceEntries(source.entries);
    manager.writeAll();
    return manager;
  }

  static findById(cwd: string, id: string, sessionDir?: string): string | undefined {
    const dir = sessionDir ? resolvePath(sessionDir) : getDefaultSessionDir(cwd);
    for (const { path, header } of findSessions(dir, cwd)) if (header.id === id) return path;
    return undefined;
  }

  static async list(
    cwd: string,
    sessionDir?: string,
    onProgress?: SessionListProgress,
    signal?: AbortSignal,
  ): Promise<SessionInfo[]> {
    const { listSessions } = await import("./list.ts");
    return listSessions(
      { dir: sessionDir ? resolvePath(sessionDir) : getDefaultSessionDir(cwd), cwd },
      onProgress,
      signal,
    );
  }

  static listAll(onProgress?: SessionListProgress, signal?: AbortSignal): Promise<SessionInfo[]>;
  static listAll(sessionDir?: string, onProgress?: SessionListProgress, signal?: AbortSignal): Promise<SessionInfo[]>;
  static async listAll(...args: (string | SessionListProgress | AbortSignal | undefined)[]): Promise<SessionInfo[]> {
    const { listSessions } = await import("./list.ts");
    const dir = args.find((arg) => typeof arg === "string");
    const onProgress = args.find((arg) => typeof arg === "function");
    return listSessions(
      { dir: dir ? resolvePath(dir) : undefined },
      onProgress,
      args.find((arg) => typeof arg === "object"),
    );
  }

  private begin(header: SessionHeader, entries: SessionEntry[]): void {
    this.header = header;
    this.replaceEntries(entries);
    this.file = this.persistent
      ? { path: join(this.getSessionDir(), sessionFileName(header)), seen: 0, isOutdated: false }
      : undefined;
  }

  private writeAll(...more: SessionEntry[]): void {
    if (this.file) createFile(this.file, [this.header, ...this.entries, ...more]);
  }

  /** A start without a conversation leaves no file. One that was deleted meanwhile is written again in full. */
  protected override store(entry: SessionEntry): void {
    if (!this.file) return;
    try {
      if (statIfPresent(this.file.path)?.size) appendEntry(this.file, entry);
      else if (isSpeech(entry) || this.file.seen > 0) this.writeAll(entry);
      // An entry that cannot be written must fail now, and not every later attempt to create the file.
      else serializeEntry(entry);
    } catch (cause) {
      if (!errorCode(cause)) throw cause;
      throw new PierError("SESSION_NOT_SAVED", `the conversation cannot be saved: ${errorMessage(cause)}`, {
        hint: "check that folder and its free space, choose another with --session-dir, or run with --no-session",
        cause,
      });
    }
  }

  setSessionFile(sessionFile: string): void {
    const path = resolvePath(sessionFile);
    const stats = statIfPresent(path);
    if (stats && !stats.isFile()) {
      throw new PierError("NOT_A_SESSION", `${path} is not a file`, { hint: "`--session-dir` takes a folder" });
    }
    const stored = stats?.size ? readSession(path) : undefined;
    if (stored) this.warnings.push(...bridgeDamage(stored, path));
    this.begin(stored?.header ?? createHeader(this.cwd), stored?.entries ?? []);
    if (this.persistent) this.file = { path, seen: stored?.end ?? 0, isOutdated: stored?.isOutdated ?? false };
  }

  /** Starts an empty session and returns the file that it will have. */
  newSession(options?: NewSessionOptions): string | undefined {
    this.begin(createHeader(this.cwd, options), []);
    return this.file?.path;
  }

  /** Becomes a new session that holds only the branch ending at `leafId`, with its labels. The old file stays. */
  createBranchedSession(leafId: string): string | undefined {
    const branch = this.getBranch(this.requireEntry(leafId).id);
    const labels = branch.map(({ id }) => [id, this.getLabel(id)] as const);
    this.begin(createHeader(this.cwd, { parentSession: this.file?.path }), branch);
    for (const [id, label] of labels) if (this.getLabel(id) !== label) this.appendLabelChange(id, label);
    if (branch.some(isSpeech)) this.writeAll();
    return this.file?.path;
  }

  /**
   * Takes in what other processes added to the file; call it between turns. Finished turns that carry on from
   * the leaf are followed, and the result is then true. Anything else stays a branch of its own, with a warning.
   */
  catchUp(): boolean {
    const added = this.file ? readUnseen(this.file).filter((entry) => !this.byId.has(entry.id)) : [];
    for (const entry of added) this.index(entry);
    const theirLeaf = added.at(-1);
    if (!theirLeaf) return false;
    const theirs = this.getBranch(theirLeaf.id);
    const follows = (this.leafId === null || theirs.some(({ id }) => id === this.leafId)) && endsBetweenTurns(theirs);
    if (follows) this.leafId = theirLeaf.id;
    if (added.some(isSpeech)) {
      const outcome = follows ? "its turns are now part of this conversation" : "its turns are on another branch";
      const message = `another process continued this session: ${outcome}`;
      this.warnings.push({ type: "warning", message, path: this.file?.path, hint: "/tree shows every branch" });
    }
    return follows;
  }

  /** What the user should hear about the file. Each warning is returned once. */
  takeWarnings(): Diagnostic[] {
    return this.warnings.splice(0);
  }

  getHeader(): SessionHeader {
    return this.header;
  }

  getSessionId(): string {
    return this.header.id;
  }

  getCwd(): string {
    return this.cwd;
  }

  getSessionFile(): string | undefined {
    return this.file?.path;
  }

  isPersisted(): boolean {
    return this.persistent;
  }

  /** Where new sessions go. Empty for one that is kept in memory. */
  getSessionDir(): string {
    return this.persistent ? (this.customDir ?? getDefaultSessionDir(this.cwd)) : "";
  }

  getCustomSessionDir(): string | undefined {
    return this.customDir;
  }

  usesDefaultSessionDir(): boolean {
    return this.customDir === undefined;
  }
}
