import { rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { PierError } from "../../base/errors.ts";
import { readTextIfPresent, writeFileAtomic } from "../../base/files.ts";
import { isJsonObject } from "../../base/jsonc.ts";
import { statePath } from "../../base/paths.ts";
import type { Project } from "./project.ts";
import type { Snapshot } from "./snapshot.entry.ts";

const FORMAT_VERSION = 1;

export interface Decision {
  trusted: boolean;
  digests: Snapshot["digests"];
  /** While Pier edits the project: other digests that each file may have on the way. "" stands for no file. */
  pending?: Record<string, string[]>;
  /** Set on a decision that lasts until this process exits. */
  unsaved?: boolean;
}

const unsavedDecisions = new Map<string, Decision & Snapshot>();

/** The project's own path, repeated under Pier's state, so that finding a decision takes one read and no hash. */
export function decisionPath({ agentDir, root }: Project): string {
  return statePath(agentDir, "trust", root.replace(/^(\w):/, "$1"), "%decision.json");
}

const textsPath = (project: Project): string => join(dirname(decisionPath(project)), "%texts.json");

/** A damaged file counts as none, which grants nothing. */
function readVersioned(path: string): Record<string, unknown> {
  const text = readTextIfPresent(path);
  let data: unknown;
  try {
    data = text && JSON.parse(text);
  } catch {
    return {};
  }
  if (!isJsonObject(data)) return {};
  if (data.version === FORMAT_VERSION) return data;
  throw new PierError(
    "NEWER_FORMAT",
    `${path} has format version ${data.version}, and this Pier reads ${FORMAT_VERSION}`,
    {
      hint: "update Pier, or run `pi trust --revoke` and decide again",
    },
  );
}

export function readDecision(project: Project): Decision | undefined {
  const unsaved = unsavedDecisions.get(project.root);
  if (unsaved) return unsaved;
  const { trusted, digests, pending } = readVersioned(decisionPath(project));
  if (typeof trusted !== "boolean" || !isJsonObject(digests)) return undefined;
  return { trusted, digests, ...(isJsonObject(pending) && { pending }) } as Decision;
}

/** The files as they were when the project was trusted. */
export function readTrustedTexts(project: Project): Snapshot["texts"] {
  const texts = unsavedDecisions.get(project.root)?.texts ?? readVersioned(textsPath(project)).texts;
  return Object.assign(Object.create(null), texts);
}

export function writeDecision(project: Project, decision: Decision, texts: Snapshot["texts"]): void {
  if (decision.unsaved) {
    unsavedDecisions.set(project.root, { ...decision, texts });
    return;
  }
  // Private, because a project's configuration can hold tokens.
  const write = (path: string, data: object, durable: boolean): void =>
    writeFileAtomic(path, JSON.stringify({ version: FORMAT_VERSION, ...data }), { mode: 0o600, durable });
  write(textsPath(project), { texts }, false);
  write(decisionPath(project), decision, true);
  unsavedDecisions.delete(project.root);
}

export function forgetDecision(project: Project): void {
  unsavedDecisions.delete(project.root);
  for (const path of [decisionPath(project), textsPath(project)]) rmSync(path, { force: true });
}

/** The covered files that differ from what the decision trusts, sorted. */
export function changedFiles({ digests, pending }: Decision, now: Snapshot): string[] {
  const trusted = new Map(Object.entries(digests));
  const alternatives = new Map(Object.entries(pending ?? {}));
  return [...new Set([...trusted.keys(), ...Object.keys(now.digests)])].sort().filter((name) => {
    const digest = now.digests[name] ?? "";
    return digest !== (trusted.get(name) ?? "") && !alternatives.get(name)?.includes(digest);
  });
}
