import { getAgentDir } from "../../base/paths.ts";
import { resolveSessionDir } from "../../core/session/open.ts";
import { getThemeByName, setRegisteredThemes } from "../../ui/theme/active.ts";
import type { AgentOptions } from "../agent/options.ts";
import { configuredSessionDir } from "../agent/session-dir.ts";
import { pickSession } from "./commands/pick-session.ts";
import type { Screen } from "./screen/screen.ts";

/** The chosen session decides which project loads, so only the user's own themes are looked for, and no code runs. */
async function loadUserThemes(options: AgentOptions): Promise<void> {
  const { DefaultResourceLoader } = await import("../../loader/resource-loader.ts");
  const loader = new DefaultResourceLoader({
    cwd: process.cwd(),
    agentDir: getAgentDir(),
    trust: { override: false },
    additionalThemePaths: options.theme,
    noThemes: !options.themes,
    noExtensions: true,
    noSkills: true,
    noPromptTemplates: true,
    noContextFiles: true,
  });
  await loader.reload();
  setRegisteredThemes(loader.getThemes().themes);
}

/** `pi -r`: gives the file of the session to continue. */
export async function pickAtStart(screen: Screen, options: AgentOptions): Promise<string | undefined> {
  const themeName = options.useTheme ?? screen.settings.theme;
  if (themeName && !getThemeByName(themeName)) await loadUserThemes(options);
  const cwd = process.cwd();
  const dir = resolveSessionDir(options.sessionDir, { cwd, configuredDir: await configuredSessionDir(options) });
  return pickSession(screen, { cwd, dir });
}
