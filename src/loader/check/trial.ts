import { findClashes } from "../../core/extensions/clashes.ts";
import { checkEventName } from "../../core/extensions/known-events.ts";
import { createExtensionRuntime } from "../../core/extensions/runtime.ts";
import { createSyntheticSourceInfo } from "../../core/resources.ts";
import { loadExtensions } from "../load-extensions.ts";
import type { Trial } from "./extensions.ts";

/** Runs the extensions' factories on the real loader, with no session. They may leave timers and the like behind. */
export async function runTrial(entries: string[], agentDir: string): Promise<Trial> {
  const sources = entries.map((path) => ({ path, sourceInfo: createSyntheticSourceInfo(path, { source: "cli" }) }));
  const { extensions, failures } = await loadExtensions(sources, {
    cwd: process.cwd(),
    agentDir,
    runtime: createExtensionRuntime(),
  });
  const events = [...new Set(extensions.flatMap(({ handlers }) => [...handlers.keys()]))];
  const aboutEvents = events.map((event) => checkEventName(event)?.message);
  const mistakes = extensions
    .flatMap(({ warnings }) => warnings)
    .filter(({ message }) => !aboutEvents.includes(message));
  const clashes = [...findClashes(extensions, "tool"), ...findClashes(extensions, "flag")];
  return {
    failures: failures.map(({ diagnostic }) => diagnostic),
    warnings: [...mistakes, ...clashes.map((clash) => ({ ...clash, hint: "rename one of the two" }))],
    events,
  };
}
