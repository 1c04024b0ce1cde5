import { getAgentDir } from "../../base/paths.ts";
import { SettingsManager } from "../../base/settings/manager.ts";
import { sourceOf } from "../../base/settings/types.ts";
import { isProjectTrusted } from "../../loader/trust/status.ts";

/** Characters that no shell gives a meaning to. A source with any other is left for the user to quote. */
const SHELL_SAFE = /^[\w@%+=:,./-]+$/;

export function configuredSources(): string[] {
  const place = { cwd: process.cwd(), agentDir: getAgentDir() };
  const settings = SettingsManager.create(place.cwd, place.agentDir, { projectTrusted: isProjectTrusted(place) });
  const entries = [settings.getGlobalSettings(), settings.getProjectSettings()].flatMap((s) => s.packages ?? []);
  return [...new Set(entries.map(sourceOf))].filter((source) => SHELL_SAFE.test(source));
}
