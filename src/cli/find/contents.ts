import { readText } from "../../base/files.ts";
import { RESOURCE_KINDS } from "../../base/settings/types.ts";
import { baseDirOf } from "../../loader/discover/package.ts";
import { type InspectedResource, inspectPackage } from "../../loader/inspect-package.ts";
import { parseTheme } from "../../loader/parse/theme.ts";
import type { Contents, ThemePreview } from "../../registry/find/types.ts";
import type { PackageFolder } from "../../registry/types.ts";
import * as stubs from "../../sdk/host/unsupported.ts";
import { pageColors } from "../../ui/theme/page-colors.ts";
import { createTheme } from "../../ui/theme/theme.ts";

/** What a skill's entry in the system prompt holds besides its name and description: its tags and its path. */
const SKILL_ENTRY_OVERHEAD = 170;
const CHARACTERS_PER_TOKEN = 4;

function estimateTokens(skills: InspectedResource[], lengthOf: (skill: InspectedResource) => number): number {
  return Math.ceil(skills.reduce((sum, skill) => sum + lengthOf(skill), 0) / CHARACTERS_PER_TOKEN);
}

function previewTheme({ name, path }: InspectedResource): ThemePreview {
  return { name, colors: pageColors(createTheme(parseTheme({ path }))) };
}

export async function readContents(folder: PackageFolder, agentDir: string): Promise<Contents> {
  const { resources, diagnostics, notLoaded } = await inspectPackage(folder, { agentDir, compile: false });
  const entries = resources.extensions.map(({ path }) => path);
  const reader = entries.length > 0 ? await import("../../loader/reading/read-extensions.ts") : undefined;
  const described = RESOURCE_KINDS.map((kind) => [
    kind,
    resources[kind].map(({ name, description, relativePath }) => ({ name, description, path: relativePath })),
  ]);
  return {
    resources: Object.fromEntries(described),
    skillTokens: {
      listed: estimateTokens(
        resources.skills,
        ({ name, description }) => `${name}${description}`.length + SKILL_ENTRY_OVERHEAD,
      ),
      full: estimateTokens(resources.skills, ({ path }) => readText(path).length),
    },
    themePreviews: resources.themes.map(previewTheme),
    reading: reader?.readExtensions(entries, baseDirOf(folder.root), agentDir, Object.keys(stubs)),
    notLoaded,
    diagnostics,
  };
}
