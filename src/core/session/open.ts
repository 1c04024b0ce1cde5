import { PierError } from "../../base/errors.ts";
import { statIfPresent } from "../../base/files.ts";
import { resolvePath } from "../../base/paths.ts";
import { assertValidSessionId } from "./format.ts";
import { type FoundSession, findSessions, getDefaultSessionDir } from "./locate.ts";
import { SessionManager } from "./manager.ts";

export interface SessionFlags {
  continue?: boolean;
  /** A file, or all or the start of an id. */
  session?: string;
  sessionId?: string;
  /** As `session`. */
  fork?: string;
  noSession?: boolean;
  sessionDir?: string;
  name?: string;
}

export interface SessionPlace {
  cwd: string;
  /** The `sessionDir` setting. The flag and `PI_CODING_AGENT_SESSION_DIR` come before it. */
  configuredDir?: string;
  /** Asks what to do with a session whose folder is gone. Without it, that is an error. */
  onMissingCwd?: (missing: string) => Promise<"continue" | "fork" | undefined>;
}

const FLAG_NAMES = {
  continue: "--continue",
  session: "--session",
  sessionId: "--session-id",
  fork: "--fork",
  noSession: "--no-session",
};

const CONFLICTS = [
  ["fork", "session"],
  ["fork", "continue"],
  ["fork", "noSession"],
  ["sessionId", "session"],
  ["sessionId", "continue"],
] as const;

function checkFlags(flags: SessionFlags): void {
  for (const [one, other] of CONFLICTS) {
    if (!flags[one] || !flags[other]) continue;
    throw new PierError("CONFLICTING_FLAGS", `${FLAG_NAMES[one]} cannot be combined with ${FLAG_NAMES[other]}`, {
      hint: "leave one of them out",
    });
  }
  for (const flag of ["session", "fork", "name"] as const) {
    if (flags[flag]?.trim() === "")
      throw new PierError("EMPTY_FLAG", `--${flag} is empty`, { hint: "give it a value, or leave it out" });
  }
  if (flags.sessionId !== undefined) assertValidSessionId(flags.sessionId);
}

/** The folder that the user chose for sessions, if any. */
export function resolveSessionDir(flag: string | undefined, { cwd, configuredDir }: SessionPlace): string | undefined {
  const dir = flag || process.env.PI_CODING_AGENT_SESSION_DIR || configuredDir;
  return dir ? resolvePath(dir, cwd) : undefined;
}

function matchId(sessions: FoundSession[], id: string): string | undefined {
  const exact = sessions.find(({ header }) => header.id === id);
  const matches = exact ? [exact] : sessions.filter(({ header }) => header.id.startsWith(id));
  if (new Set(matches.map(({ header }) => header.id)).size <= 1) return matches[0]?.path;
  throw new PierError("AMBIGUOUS_SESSION", `${matches.length} sessions have an id that starts with ${id}`, {
    detail: matches
      .slice(0, 10)
      .map(({ header }) => `${header.id}  ${header.timestamp}`)
      .join("\n"),
    hint: "give more of the id",
  });
}

/** This project's sessions are searched before the others. */
function locate(reference: string, cwd: string, dir: string | undefined): string {
  if (/[/\\]|\.jsonl$/.test(reference)) return resolvePath(reference, cwd);
  const path =
    matchId([...findSessions(dir ?? getDefaultSessionDir(cwd), cwd)], reference) ??
    matchId([...findSessions(dir)], reference);
  if (path) return path;
  throw new PierError("SESSION_NOT_FOUND", `no session has the id ${reference}`, {
    hint: "`pi --resume` lists your sessions",
  });
}

/** Opens a session in the folder that it was started in, which must still be there. */
export async function resumeSession(
  path: string,
  dir: string | undefined,
  place: SessionPlace,
): Promise<SessionManager> {
  const manager = SessionManager.open(path, dir);
  const home = manager.getCwd();
  if (statIfPresent(home)?.isDirectory()) return manager;
  const choice = await place.onMissingCwd?.(home);
  if (choice === "continue") return SessionManager.open(path, dir, place.cwd);
  if (choice === "fork") return SessionManager.forkFrom(path, place.cwd, dir);
  throw new PierError("SESSION_CWD_MISSING", `this session was started in ${home}, which no longer exists`, {
    hint: `to carry on in the current folder, run \`pi --fork ${path}\``,
  });
}

function select(flags: SessionFlags, place: SessionPlace): SessionManager | Promise<SessionManager> {
  const { cwd } = place;
  const { sessionId: id } = flags;
  if (flags.noSession) return SessionManager.inMemory(cwd, { id });
  const dir = resolveSessionDir(flags.sessionDir, place);
  const existing = id && SessionManager.findById(cwd, id, dir);
  if (flags.fork) {
    if (!existing) return SessionManager.forkFrom(locate(flags.fork, cwd, dir), cwd, dir, { id });
    throw new PierError("SESSION_EXISTS", `a session with the id ${id} already exists`, {
      hint: "give the fork another id",
    });
  }
  if (flags.session) return resumeSession(locate(flags.session, cwd, dir), dir, place);
  if (flags.continue) return SessionManager.continueRecent(cwd, dir);
  return existing ? SessionManager.open(existing, dir, cwd) : SessionManager.create(cwd, dir, { id });
}

/** The session that the flags ask for. Run the agent in its `getCwd()`, and show its `takeWarnings()`. */
export async function openSession(flags: SessionFlags, place: SessionPlace): Promise<SessionManager> {
  checkFlags(flags);
  const manager = await select(flags, place);
  if (flags.name && flags.name !== manager.getSessionName()) manager.appendSessionInfo(flags.name);
  return manager;
}
