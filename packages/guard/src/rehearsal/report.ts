import { isUtf8 } from "node:buffer";
import { lstatSync, readFileSync, readlinkSync } from "node:fs";
import { dirname, relative, sep } from "node:path";
import { type ExtensionAPI, type ExtensionContext, generateUnifiedPatch } from "@earendil-works/pi-coding-agent";
import { isInside, realPath, statIfPresent } from "pier-agent";
import { saveRecord, section } from "../records.ts";
import type { RehearsalCopy } from "./copy.ts";

const MAX_PATCHED_BYTES = 1024 * 1024;
const MAX_SHOWN = 40;

export interface Rehearsal {
  copy: RehearsalCopy;
  ran: string[];
  skipped: string[];
}

interface Version {
  /** Equal for two versions that do not differ. */
  identity: string;
  /** Undefined for what a patch cannot hold. */
  text?: string;
}

function readVersion(path: string): Version | undefined {
  // Where a folder has become a file or a link, what it held is gone.
  const folder = dirname(path);
  const isReachable = statIfPresent(folder)?.isDirectory() && realPath(folder) === folder;
  const stats = isReachable ? lstatSync(path, { throwIfNoEntry: false }) : undefined;
  if (!stats || stats.isDirectory()) return undefined;
  if (stats.isSymbolicLink()) return { identity: `link to ${readlinkSync(path)}` };
  if (!stats.isFile() || stats.size > MAX_PATCHED_BYTES) return { identity: `${stats.size} ${stats.ctimeMs}` };
  const bytes = readFileSync(path);
  return {
    identity: `${stats.mode} ${bytes.toString("latin1")}`,
    text: isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : undefined,
  };
}

function patchFor(name: string, before: Version | undefined, after: Version | undefined): string | undefined {
  const [from, to] = [before ? before.text : "", after ? after.text : ""];
  // A line break in a name could forge the header of another file.
  if (from === undefined || to === undefined || from === to || /[\n\r\t]/.test(name)) return undefined;
  const hunks = generateUnifiedPatch(name, from, to).replace(/^.*\n.*\n/, "");
  return `--- ${before ? `a/${name}` : "/dev/null"}\t\n+++ ${after ? `b/${name}` : "/dev/null"}\t\n${hunks}`;
}

/** Saves the whole record, which doubles as a patch, and returns a short form of it. */
function writeReport({ copy, ran, skipped }: Rehearsal, project: string): string {
  const changes = new Set<string>();
  const patches: string[] = [];
  for (const path of copy.touchedFiles()) {
    const isInProject = isInside(project, path);
    const name = isInProject ? relative(project, path) : path;
    if (name.split(sep).includes(".git")) {
      // Even `git status` rewrites the index.
      if (!name.endsWith(`.git${sep}index`)) changes.add("change git's history or settings (not in the patch)");
      continue;
    }
    const [before, after] = [path, copy.locate(path)].map(readVersion);
    if (before?.identity === after?.identity) continue;
    const patch = isInProject ? patchFor(name, before, after) : undefined;
    if (patch) patches.push(patch);
    changes.add(`${before ? (after ? "change" : "delete") : "create"} ${name}${patch ? "" : " (not in the patch)"}`);
  }
  const summary = (limit: number): string =>
    [
      "Rehearsal: nothing was changed.",
      section("A real run would", [...changes], limit) || "Up to here, a real run would change no file.",
      section("Commands that ran on a copy", ran, limit),
      section("Calls that were not made", skipped, limit),
    ]
      .filter(Boolean)
      .join("\n\n");
  const path = saveRecord("rehearsal.patch", `${summary(Infinity)}\n\n${patches.join("")}`);
  return `${summary(MAX_SHOWN)}\n\nThe record is in ${path}`;
}

/** Reports after each task, or each workflow. */
export function reportRehearsals(pi: ExtensionAPI, rehearsal: Rehearsal, project: string, ctx: ExtensionContext): void {
  const report = (): void => ctx.ui.notify(writeReport(rehearsal, project), "info");
  let isInWorkflow = false;
  pi.on("agent_settled", () => {
    if (!isInWorkflow) report();
  });
  pi.events.on("workflow:start", (workflow) => {
    isInWorkflow = true;
    // Otherwise it would save its steps as done, and a real run would pass over them.
    (workflow as { isRehearsal: boolean }).isRehearsal = true;
  });
  pi.events.on("workflow:end", () => {
    isInWorkflow = false;
    report();
  });
}
