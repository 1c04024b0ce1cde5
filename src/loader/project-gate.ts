import type { SettingsManager } from "../base/settings/manager.ts";
import type { Extension, ProjectTrustContext } from "../core/extensions/types.ts";
import type { DefaultResourceLoaderOptions } from "./resource-options.ts";
import { isTrustCurrent, resolveProjectTrust, type TrustOutcome, type TrustRequest } from "./trust/resolve.ts";

function contextFor({ cwd, trust }: DefaultResourceLoaderOptions): ProjectTrustContext {
  const unanswered = async (): Promise<undefined> => undefined;
  const ui = { select: unanswered, input: unanswered, confirm: async () => false, notify() {} };
  return trust?.context ?? { cwd, mode: trust?.mode ?? "print", hasUI: false, ui };
}

function requestFor({ cwd, agentDir, trust }: DefaultResourceLoaderOptions, settings: SettingsManager): TrustRequest {
  return { cwd, agentDir, override: trust?.override, ask: trust?.ask, defaultTrust: settings.getDefaultProjectTrust() };
}

/** Decides for a loader. `personalExtensions` are those that need no trust; it is called only if they are to be asked. */
export async function decideTrust(
  options: DefaultResourceLoaderOptions,
  settings: SettingsManager,
  personalExtensions: () => Promise<Extension[]>,
): Promise<TrustOutcome> {
  if (settings.declaredTrust !== undefined) return { trusted: settings.declaredTrust, diagnostics: [] };
  return resolveProjectTrust({
    ...requestFor(options, settings),
    async askExtensions() {
      const extensions = await personalExtensions();
      if (!extensions.some(({ handlers }) => handlers.has("project_trust"))) return undefined;
      const { askExtensionsAboutTrust } = await import("../core/extensions/project-trust.ts");
      return askExtensionsAboutTrust(extensions, contextFor(options));
    },
  });
}

/** Whether a project that was loaded may still be, going by its files as they are now. */
export function stillTrusted(options: DefaultResourceLoaderOptions, settings: SettingsManager): boolean {
  return settings.isProjectTrusted() && (settings.declaredTrust ?? isTrustCurrent(requestFor(options, settings)));
}
