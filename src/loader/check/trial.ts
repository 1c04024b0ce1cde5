import type { Diagnostic } from "../../base/diagnostics.ts";
import { winners } from "../../core/extensions/clashes.ts";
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
  const events = extensions.flatMap(({ path, handlers }) => [...handlers.keys()].map((event) => ({ event, path })));
  const aboutEvents = events.map(({ event }) => checkEventName(event)?.message);
  const mistakes = extensions
    .flatMap(({ warnings }) => warnings)
    .filter(({ message }) => !aboutEvents.includes(message));
  const chosen = winners(extensions, ({ tools }) => tools);
  const clashes = extensions.flatMap(({ path, tools }) =>
    [...tools].flatMap(([name, tool]): Diagnostic[] => {
      const message = `the tool "${name}" is hidden by the one in ${chosen.get(name)?.sourceInfo.path}`;
      return chosen.get(name) === tool ? [] : [{ type: "warning", path, message, hint: "rename one of the two" }];
    }),
  );
  return {
    failures: failures.map(({ diagnostic }) => diagnostic),
    warnings: [...mistakes, ...clashes],
    events,
  };
}
