import { join } from "node:path";
import { type ExtensionAPI, type ExtensionContext, getAgentDir } from "@earendil-works/pi-coding-agent";
import { findPackageConfig, formatError, statIfPresent } from "pier-agent";
import { type Catalog, CatalogReader, type Source } from "./catalog.ts";
import { answerGuard } from "./guard.ts";
import { Throttle } from "./throttle.ts";
import { defineScriptTool } from "./tool.ts";

const NAME = "script-tools";
/** A watcher would have to follow folders that do not exist yet, and editors that save by renaming. */
const POLL_MS = 500;

function fingerprint(sources: Source[]): string {
  return JSON.stringify(sources.map(({ path }) => [path, statIfPresent(path)?.ctimeMs, statIfPresent(path)?.size]));
}

export default function scriptTools(pi: ExtensionAPI): void {
  const reader = new CatalogReader();
  const throttle = new Throttle();
  let catalog: Catalog | undefined;
  let seen = "";
  let approved: { sources: Source[]; fingerprint: string } | undefined;
  let isAwaitingTrust = false;
  let poll: NodeJS.Timeout | undefined;

  /** A project's files as they were when last trusted, so that a `git pull` can neither add a tool nor lift a limit. */
  function trustedSources(found: Source[], ctx: ExtensionContext): Source[] {
    const sources = found.filter(({ scope }) => scope === "project");
    const current = { sources, fingerprint: fingerprint(sources) };
    approved ??= current;
    isAwaitingTrust = current.fingerprint !== approved.fingerprint && !ctx.isProjectTrusted({ recheck: true });
    if (!isAwaitingTrust) approved = current;
    return [...found.filter(({ scope }) => scope === "user"), ...approved.sources];
  }

  function refresh(ctx: ExtensionContext, { recheckTrust = false } = {}): void {
    const found = findPackageConfig(NAME, ctx);
    const current = fingerprint(found);
    const hasChanged = current !== seen;
    if (!hasChanged && !(isAwaitingTrust && recheckTrust)) return;
    seen = current;
    const previous = catalog;
    const isTaken = (name: string): boolean =>
      !previous?.tools.has(name) && pi.getAllTools().some((tool) => tool.name === name);
    catalog = reader.read(trustedSources(found, ctx), ({ scope }) => scope === "user" || !isAwaitingTrust, isTaken);

    for (const name of previous?.tools.keys() ?? []) if (!catalog.tools.has(name)) pi.unregisterTool(name);
    for (const tool of catalog.tools.values()) pi.registerTool(defineScriptTool(pi, tool, catalog, throttle));
    if (!hasChanged) return;
    for (const fault of catalog.faults) ctx.ui.notify(fault, "error");
    if (isAwaitingTrust)
      ctx.ui.notify("The project's script tools changed. They stay as they were until you run `pi trust`.", "warning");
    else if (previous && catalog.faults.length === 0) ctx.ui.notify("Reloaded script tools", "info");
  }

  pi.on("session_start", (_event, ctx) => {
    refresh(ctx);
    poll = setInterval(() => {
      try {
        refresh(ctx);
      } catch (error) {
        clearInterval(poll);
        ctx.ui.notify(`Script tools will reload only when you send a message.\n${formatError(error)}`, "error");
      }
    }, POLL_MS).unref();
  });
  pi.on("session_shutdown", () => clearInterval(poll));

  // With nobody to see a warning, a run would go on without a tool, or without a limit that a project set.
  pi.on("input", (_event, ctx) => {
    refresh(ctx, { recheckTrust: true });
    if (ctx.hasUI || !catalog?.faults.length) return undefined;
    ctx.ui.notify("Nothing runs until the script tools' files are corrected.", "error");
    ctx.setExitCode(1);
    return { action: "handled" } as const;
  });

  answerGuard(pi, (name) => catalog?.tools.get(name));

  // A workflow calls tools with no prompt before it.
  pi.on("tool_call", ({ toolName }) => {
    if (!catalog?.mayLackLimits || !catalog.tools.has(toolName)) return undefined;
    return {
      block: true,
      reason: ["No script tool runs until the project's files are correct and trusted.", ...catalog.faults].join("\n"),
    };
  });

  pi.registerCommand(NAME, {
    description: "List the script tools and their files",
    handler(_args, ctx) {
      refresh(ctx, { recheckTrust: true });
      const rows = [...(catalog?.tools.values() ?? [])].map(({ name, path }) => `${name}  ${path}`);
      ctx.ui.notify(
        rows.join("\n") || `No script tools yet. Add a YAML file to ${join(getAgentDir(), "config", NAME)}`,
        "info",
      );
      // Without a screen, they were printed a moment ago.
      if (ctx.hasUI) for (const fault of catalog?.faults ?? []) ctx.ui.notify(fault, "error");
      if (catalog?.faults.length) ctx.setExitCode(1);
    },
  });
}
