import { PierError } from "../../base/errors.ts";
import { sourceOf } from "../../base/settings/types.ts";
import { type Plan, transact } from "../commit.ts";
import { withCredentialsOf } from "../git/source.ts";
import { type Change, type HistoryRecord, readHistory } from "../history.ts";
import { forEachPackage, type Session, warn, withSession } from "../session.ts";
import { declarationOf, packageState, readState, type ScopeState, withSource } from "../state.ts";
import type { PackageContext, Scope } from "../types.ts";
import { matchPackages } from "./find.ts";
import { type Outcome, outcomeOf, type PackageOutcome } from "./outcome.ts";
import { materialise, refuseUntrustedScripts } from "./prepare.ts";

/** Records with what has been rolled back taken out of them, newest first. So repeated rollbacks go further back. */
function undoable(records: HistoryRecord[]): HistoryRecord[] {
  const undone = new Set(records.flatMap(({ undoes, changes }) => changes.map(({ key }) => `${undoes} ${key}`)));
  return records
    .filter(({ command }) => command !== "rollback")
    .map((record) => ({ ...record, changes: record.changes.filter(({ key }) => !undone.has(`${record.id} ${key}`)) }))
    .filter(({ changes }) => changes.length > 0);
}

function lastUndoable(context: PackageContext, state: ScopeState, name?: string): HistoryRecord | undefined {
  const records = undoable(readHistory(context.agentDir, state));
  if (name === undefined) return records[0];
  const mentioned = records.flatMap(({ changes }) =>
    changes.flatMap(({ before, after }) =>
      declarationOf(state.scope, after.entry ?? before.entry).map((declaration) => ({
        ...declaration,
        name: (after.locked ?? before.locked)?.name,
      })),
    ),
  );
  const [match] = matchPackages(context, mentioned, name, (item) => item.name);
  return records
    .map((record) => ({ ...record, changes: record.changes.filter(({ key }) => key === match?.key) }))
    .find(({ changes }) => changes.length > 0);
}

/** Filters that were set since stay, unless the package had been removed, and then its old ones come back. */
function reverse(session: Session, state: ScopeState, { key, before: wanted, hadCredentials }: Change): Change {
  const before = packageState(state, key);
  if (!wanted.entry) return { key, before, after: wanted };
  const recorded = sourceOf(wanted.entry);
  const source = before.entry ? withCredentialsOf(sourceOf(before.entry), recorded) : recorded;
  if (hadCredentials && source === recorded) {
    const hint = "to update it, install it again with them, or use a git credential helper";
    warn(session, `${source} is back without its credentials, which the history does not keep`, hint);
  }
  return { key, before, after: { ...wanted, entry: withSource(before.entry ?? wanted.entry, source) } };
}

async function restoreFiles(session: Session, scope: Scope, changes: Change[]): Promise<void> {
  const wanted = changes.flatMap(({ after: { entry, locked } }) =>
    locked ? declarationOf(scope, entry).map((declaration) => ({ ...declaration, locked })) : [],
  );
  const { failures } = await forEachPackage(wanted, async (declaration) => {
    refuseUntrustedScripts(session, declaration, declaration.locked);
    await materialise(session, declaration, declaration.locked);
  });
  if (failures[0]) throw failures[0].error;
}

/** Undoes the last install, update or removal in any of the scopes, or its part that concerns one package. */
export async function rollBack(context: PackageContext, scopes: Scope[], name?: string): Promise<Outcome> {
  const nothing = (): PierError =>
    new PierError("NOTHING_TO_ROLL_BACK", `there is no change ${name ? `to ${name} ` : ""}left to undo`, {
      hint: "`pi history` lists the changes made on this machine",
    });
  const [latest] = scopes
    .flatMap((scope) => {
      const record = lastUndoable(context, readState(scope), name);
      return record ? [{ scope, time: Date.parse(record.time) }] : [];
    })
    .sort((a, b) => b.time - a.time);
  if (!latest) throw nothing();
  const { scope } = latest;
  return withSession(context, async (session) => {
    const { changes } = await transact(context, scope, async (state): Promise<Plan> => {
      const record = lastUndoable(context, state, name);
      if (!record) throw nothing();
      const reversed = record.changes.map((change) => reverse(session, state, change));
      await restoreFiles(session, scope, reversed);
      return { command: "rollback", undoes: record.id, changes: reversed };
    });
    return {
      packages: changes.map((change) => outcomeOf(change, scope.name)),
      warnings: session.warnings,
      failures: [],
    };
  });
}

export interface HistoryEntry extends Pick<HistoryRecord, "time" | "command"> {
  packages: PackageOutcome[];
  rolledBack: boolean;
}

/** Newest first. */
export function listHistory(agentDir: string, scopes: Scope[]): HistoryEntry[] {
  const entries = scopes.flatMap((scope) => {
    const records = readHistory(agentDir, readState(scope));
    const standing = new Set(undoable(records).map(({ id }) => id));
    return records.map(({ id, time, command, changes }) => ({
      time,
      command,
      packages: changes.map((change) => outcomeOf(change, scope.name)),
      rolledBack: command !== "rollback" && !standing.has(id),
    }));
  });
  return entries.sort((a, b) => Date.parse(b.time) - Date.parse(a.time));
}
