import * as fs from "node:fs";
import { join } from "node:path";
import { PierError } from "../base/errors.ts";
import { readText, writeFileAtomic } from "../base/files.ts";
import { sourceOf } from "../base/settings/types.ts";
import { withoutCredentials } from "./git/source.ts";
import { canonicalJson } from "./lock/file.ts";
import { scopeStateDir } from "./scope.ts";
import { type PackageState, packageState, type ScopeState, withSource } from "./state.ts";

const FORMAT = 1;
const KEPT_RECORDS = 50;
const RECORD_FILE = /^\d+\.(json|pending)$/;

export interface Change {
  key: string;
  before: PackageState;
  after: PackageState;
  /** In a record: the earlier source had credentials, which the history does not keep. */
  hadCredentials?: true;
}

export interface Operation {
  command: "install" | "update" | "remove" | "rollback";
  changes: Change[];
  /** For a rollback: the record whose changes to these packages it undid. */
  undoes?: number;
}

export interface HistoryRecord extends Operation {
  id: number;
  time: string;
}

/** A package's place in the list does not count: it shifts whenever another is removed. */
export function isSameState(a: PackageState, b: PackageState): boolean {
  return canonicalJson([a.entry, a.locked]) === canonicalJson([b.entry, b.locked]);
}

function withoutSecrets(state: PackageState): PackageState {
  const { entry } = state;
  return entry ? { ...state, entry: withSource(entry, withoutCredentials(sourceOf(entry))) } : state;
}

function asRecorded({ key, before, after }: Change): Change {
  const recorded = { key: withoutCredentials(key), before: withoutSecrets(before), after: withoutSecrets(after) };
  return isSameState(before, recorded.before) ? recorded : { ...recorded, hadCredentials: true };
}

function historyDir(agentDir: string, state: ScopeState): string {
  return join(scopeStateDir(agentDir, state.scope), "history");
}

/** Newest first. */
function recordFiles(dir: string): string[] {
  const names = fs.existsSync(dir) ? fs.readdirSync(dir).filter((name) => RECORD_FILE.test(name)) : [];
  return names.sort((a, b) => Number.parseInt(b, 10) - Number.parseInt(a, 10));
}

/** Undefined for a damaged record, and for a pending one whose commit never happened. */
function readRecord(path: string, state: ScopeState): HistoryRecord | undefined {
  let stored: HistoryRecord & { format: number };
  try {
    stored = JSON.parse(readText(path));
  } catch {
    return undefined;
  }
  const { format, ...record } = stored;
  if (format > FORMAT) {
    throw new PierError("HISTORY_TOO_NEW", `${path} was written by a newer Pier`, { hint: "update Pier" });
  }
  const tookEffect = ({ key, after }: Change): boolean => isSameState(after, withoutSecrets(packageState(state, key)));
  return path.endsWith(".json") || record.changes.every(tookEffect) ? record : undefined;
}

/** Newest first. */
export function readHistory(agentDir: string, state: ScopeState): HistoryRecord[] {
  const dir = historyDir(agentDir, state);
  return recordFiles(dir).flatMap((name) => readRecord(join(dir, name), state) ?? []);
}

/** The last record, if its commit took effect but the process did not get to the end. */
export function unfinishedRecord(agentDir: string, state: ScopeState): HistoryRecord | undefined {
  const dir = historyDir(agentDir, state);
  const [newest] = recordFiles(dir);
  return newest?.endsWith(".pending") ? readRecord(join(dir, newest), state) : undefined;
}

/** Keeps or drops the record of a commit that was under way. Call it under the scope's lock. */
export function settleHistory(agentDir: string, state: ScopeState): void {
  const dir = historyDir(agentDir, state);
  for (const [age, name] of recordFiles(dir).entries()) {
    const path = join(dir, name);
    if (age >= KEPT_RECORDS) fs.rmSync(path);
    else if (name.endsWith(".json")) continue;
    else if (readRecord(path, state)) fs.renameSync(path, path.replace(/pending$/, "json"));
    else fs.rmSync(path);
  }
}

/** Written ahead of the commit, so that no kill leaves a change that cannot be rolled back. */
export function recordPending(agentDir: string, state: ScopeState, operation: Operation): void {
  const dir = historyDir(agentDir, state);
  const id = Number.parseInt(recordFiles(dir)[0] ?? "0", 10) + 1;
  const record = {
    format: FORMAT,
    id,
    time: new Date().toISOString(),
    ...operation,
    changes: operation.changes.map(asRecorded),
  };
  writeFileAtomic(join(dir, `${id}.pending`), JSON.stringify(record), { durable: false });
}
