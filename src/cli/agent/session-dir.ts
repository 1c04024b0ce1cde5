import { getAgentDir } from "../../base/paths.ts";
import { SettingsManager } from "../../base/settings/manager.ts";
import type { AgentOptions } from "./options.ts";

/** The `sessionDir` setting before anything has loaded, when only a saved decision can vouch for the project. */
export async function configuredSessionDir(options: AgentOptions): Promise<string | undefined> {
  const { isProjectTrusted } = await import("../../loader/trust/status.ts");
  const place = { cwd: process.cwd(), agentDir: getAgentDir() };
  const projectTrusted = isProjectTrusted({ ...place, override: options.approve });
  return SettingsManager.create(place.cwd, place.agentDir, { projectTrusted }).getSessionDir();
}
