import { existsSync } from "node:fs";
import validVersion from "semver/functions/valid.js";
import { formatDiagnostic } from "../../base/diagnostics.ts";
import { PierError } from "../../base/errors.ts";
import { placeOf } from "../locate.ts";
import type { Artifact, LockedPackage } from "../lock/types.ts";
import { readManifest } from "../manifest.ts";
import { scopeFlag } from "../scope.ts";
import { type Session, warn } from "../session.ts";
import { isStored, type StoredSource } from "../source.ts";
import { type Declaration, shortName } from "../state.ts";
import { inspectOnce } from "../store/inspections.ts";
import { lockMismatch } from "../store/origin.ts";
import { treeOf } from "../store/paths.ts";
import { ensureTree } from "../store/tree.ts";
import type { Inspection, InstalledPackage } from "../types.ts";
import { compatibilityWarnings } from "./compatibility.ts";

const OMISSION_HINT = "if it needs them, clone it yourself and install that folder";

/** A cloned project's lock can say `allowScripts`, which is its author's consent and not this user's. */
export function refuseUntrustedScripts(session: Session, { scope, source }: Declaration, locked?: LockedPackage): void {
  if (!locked?.allowScripts || scope !== "project" || (session.context.isProjectTrusted?.() ?? true)) return;
  throw new PierError("UNTRUSTED_PROJECT", `this project's lock allows the install scripts of ${source}`, {
    detail: "The project is not trusted, so they were not run. Nothing was changed.",
    hint: "run `pi trust`, or pass --approve",
  });
}

/** Refuses other bytes under a version that the lock already pins. */
export function refuseRepublished(
  source: StoredSource,
  previous: LockedPackage | undefined,
  next: LockedPackage,
): void {
  const label = findRepublished(source, previous, next);
  if (label) throw lockMismatch(label, source);
}

export function findRepublished(
  source: StoredSource,
  previous: LockedPackage | undefined,
  next: LockedPackage,
): string | undefined {
  const releases = (locked?: LockedPackage): Artifact[] =>
    [...(locked && source.type !== "tarball" ? [locked] : []), ...Object.values(locked?.dependencies ?? {})].filter(
      ({ integrity }) => integrity,
    );
  // Two hashes can be compared only if one algorithm made both.
  const idOf = ({ name, version, integrity = "" }: Artifact): string => `${name} ${version} ${integrity.split("-")[0]}`;
  const pinned = new Map(releases(previous).map((artifact) => [idOf(artifact), artifact.integrity]));
  const changed = releases(next).find(
    (artifact) => (pinned.get(idOf(artifact)) ?? artifact.integrity) !== artifact.integrity,
  );
  return changed && `npm:${changed.name}@${changed.version}`;
}

function refuseWrongRelease({ parsed, root, source }: InstalledPackage, locked: LockedPackage): void {
  if (parsed.type !== "npm") return;
  const { name, version } = readManifest(root);
  if (name === parsed.name && validVersion(version, true) === validVersion(locked.version, true)) return;
  throw new PierError(
    "WRONG_RELEASE",
    `wanted ${parsed.name}@${locked.version} for ${source}, but found ${name}@${version}`,
    {
      detail: "The tarball is not the release that it is listed as. Nothing was changed.",
      hint: "if you use a mirror, it may be stale: try again later, or tell whoever runs it",
    },
  );
}

/** Puts a declared package's files in place. Returns where, the install scripts that it has, and what it lacks. */
export async function materialise(
  session: Session,
  declaration: Declaration,
  locked?: LockedPackage,
): Promise<{ installed: InstalledPackage; scripts: string[]; omissions: string[] }> {
  const { parsed } = declaration;
  if (!isStored(parsed) || !locked)
    return { installed: placeOf(session.agentDir, declaration), scripts: [], omissions: [] };
  const { scripts, omissions } = await ensureTree(session, parsed, treeOf(session.agentDir, parsed, locked));
  const installed = placeOf(session.agentDir, declaration, locked);
  refuseWrongRelease(installed, locked);
  for (const omission of omissions) warn(session, omission, OMISSION_HINT);
  return { installed, scripts, omissions };
}

export function warnOfSkippedScripts(session: Session, { source, scope }: Declaration, scripts: string[]): void {
  if (scripts.length === 0) return;
  const hint = `if it needs them: pi install${scopeFlag(scope)} --allow-scripts ${source}`;
  warn(session, `skipped the install scripts of ${scripts.join(", ")}`, hint);
}

/** Puts a package in place, and refuses it unless it has resources and they are all there and compile. */
export async function preparePackage(
  session: Session,
  declaration: Declaration,
  locked?: LockedPackage,
): Promise<Inspection | undefined> {
  const name = shortName(declaration.parsed);
  const { installed, scripts, omissions } = await materialise(session, declaration, locked);
  session.context.onProgress?.(`Checking ${name}`);
  const { inspect } = session.context;
  const inspection =
    inspect && (await inspectOnce(session.agentDir, installed, () => inspect(installed, { compile: true })));
  const errors = inspection?.diagnostics.filter(({ type }) => type === "error") ?? [];
  if (errors.length > 0) {
    const shown = errors.map((error) => formatDiagnostic({ ...error, hint: undefined }).replace(/^error: /, ""));
    const text = [...shown, ...omissions].join("\n").replaceAll(installed.tree ? `${installed.root}/` : "\0", "");
    throw new PierError("INVALID_PACKAGE", `${declaration.source} cannot be used`, {
      detail: `${text}\nNothing was changed.`,
      hint: errors.find(({ hint }) => hint)?.hint ?? "fix the package, or choose another version of it",
    });
  }
  session.warnings.push(...(inspection?.diagnostics ?? []));
  if (!locked?.allowScripts) warnOfSkippedScripts(session, declaration, scripts);
  for (const message of compatibilityWarnings(name, readManifest(installed.root))) warn(session, message);
  return inspection;
}

/** The resources of the copy that a change replaces, if it is here to be read. */
export async function inspectPrevious(
  session: Session,
  declaration: Declaration,
  locked: LockedPackage,
): Promise<Inspection | undefined> {
  const installed = placeOf(session.agentDir, declaration, locked);
  return existsSync(installed.root) ? session.context.inspect?.(installed, { compile: false }) : undefined;
}
