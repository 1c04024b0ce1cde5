import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { PierError } from "../../base/errors.ts";
import { describeVersion, type LockedPackage } from "../lock/types.ts";
import { type Session, withSession } from "../session.ts";
import { isStored, type StoredSource } from "../source.ts";
import { readState, type ScopeState } from "../state.ts";
import { readArchive } from "../store/archive.ts";
import { obtainArchive } from "../store/content.ts";
import { rootOrigin } from "../store/origin.ts";
import type { PackageContext, Scope } from "../types.ts";
import { asNamed, findCandidate } from "./candidate.ts";
import { findDeclared, notInstalled } from "./find.ts";
import { compareDependencies } from "./outcome.ts";
import { ownDeclarations } from "./sync.ts";

/** Past this many changed lines a file is shown as replaced whole, since finding the least diff is quadratic. */
const MAX_EDIT_LENGTH = 2000;

export interface PackageDiff {
  source: string;
  from: string;
  to: string;
  /** A unified diff for each file that differs. */
  patches: string[];
  dependencies: string[];
  note?: string;
}

/** A repository is compared whole, because a package in a subfolder can import from outside it. */
async function filesOf(session: Session, source: StoredSource, locked: LockedPackage): Promise<Map<string, Buffer>> {
  const origin = rootOrigin(session, source, locked);
  const { files, links } = await readArchive(await obtainArchive(session, locked, origin), origin.label);
  return new Map([
    ...[...files].map(([path, { data }]) => [path, data] as const),
    ...[...links].map(([path, target]) => [path, Buffer.from(`link to ${target}\n`)] as const),
  ]);
}

/** Code may hold a NUL in a comment, and must not escape review that way. */
function isBinary(path: string, data: Buffer | undefined): boolean {
  return !/\.([cm]?[jt]sx?|json|md|sh|py)$/i.test(path) && Boolean(data?.includes(0));
}

function patchFor(path: string, before: Buffer | undefined, after: Buffer | undefined): string {
  const [oldName, newName] = [before ? `a/${path}` : "/dev/null", after ? `b/${path}` : "/dev/null"];
  if (isBinary(path, before) || isBinary(path, after)) return `Binary files ${oldName} and ${newName} differ\n`;
  const [oldText, newText] = [before?.toString() ?? "", after?.toString() ?? ""];
  const options = { context: 3, maxEditLength: MAX_EDIT_LENGTH, headerOptions: FILE_HEADERS_ONLY };
  const patch = createTwoFilesPatch(oldName, newName, oldText, newText, undefined, undefined, options);
  if (patch !== undefined) return patch;
  const marked = (mark: string, text: string): string[] =>
    text
      ? text
          .replace(/\n$/, "")
          .split("\n")
          .map((line) => mark + line)
      : [];
  const [removed, added] = [marked("-", oldText), marked("+", newText)];
  return [`--- ${oldName}`, `+++ ${newName}`, `@@ -1,${removed.length} +1,${added.length} @@`]
    .concat(removed, added, "")
    .join("\n");
}

/** What `pi update <name>` would change. Nothing is installed and nothing runs. */
export function diffPackage(context: PackageContext, scopes: Scope[], name: string): Promise<PackageDiff> {
  const states = scopes
    .map((scope) => readState(scope))
    .map((state) => ({ ...state, declared: new Map(ownDeclarations(state).map((own) => [own.key, own])) }));
  const found = findDeclared(context, states, name);
  const state = states.find(({ scope }) => scope.name === found.scope) as ScopeState;
  const { parsed, source, key } = asNamed(state, found, name);
  if (!isStored(parsed)) {
    throw new PierError("NOT_UPDATABLE", `${source} loads in place, so it has no update`, {
      hint: "its files are the ones that run",
    });
  }
  const current = state.locked[key];
  if (!current) throw notInstalled(source, "run `pi install`");
  return withSession(context, async (session) => {
    const { locked, note } = await findCandidate(session, parsed, current, false);
    const [before, after] = await Promise.all([filesOf(session, parsed, current), filesOf(session, parsed, locked)]);
    const patches = [...new Set([...before.keys(), ...after.keys()])].sort().flatMap((path) => {
      const [old, next] = [before.get(path), after.get(path)];
      return old && next?.equals(old) ? [] : patchFor(path, old, next);
    });
    const dependencies = compareDependencies(current, locked);
    return { source, from: describeVersion(current), to: describeVersion(locked), patches, dependencies, note };
  });
}
