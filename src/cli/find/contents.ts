import { estimateTextTokens } from "@earendil-works/pi-ai/utils/estimate";
import { readText } from "../../base/files.ts";
import type { JsonObject } from "../../base/jsonc.ts";
import { RESOURCE_KINDS } from "../../base/settings/types.ts";
import { formatSkillsForPrompt } from "../../core/prompts/skill-list.ts";
import type { PackageContents } from "../../loader/discover/contents.ts";
import { readManifest } from "../../loader/discover/manifest.ts";
import { baseDirOf, resourcesOf } from "../../loader/discover/package.ts";
import { type InspectedResource, inspectPackage } from "../../loader/inspect-package.ts";
import { loadNamed } from "../../loader/parse/load-named.ts";
import { parseSkill } from "../../loader/parse/markdown-resources.ts";
import { parseTheme } from "../../loader/parse/theme.ts";
import { CLAUDE_MANIFEST } from "../../loader/plugins/claude-plugin.ts";
import type { Contents, ThemePreview } from "../../registry/find/types.ts";
import type { PackageFolder } from "../../registry/types.ts";
import * as stubs from "../../sdk/host/unsupported.ts";
import { pageColors } from "../../ui/theme/page-colors.ts";
import { createTheme } from "../../ui/theme/theme.ts";

function skillTokens(contents: PackageContents, baseDir: string): Contents["skillTokens"] {
  const found = resourcesOf(contents, { source: baseDir, scope: "temporary", origin: "package", baseDir }).filter(
    ({ kind }) => kind === "skills",
  );
  const skills = loadNamed(found, parseSkill).items;
  return {
    listed: estimateTextTokens(formatSkillsForPrompt(skills)),
    full: skills.reduce((sum, { filePath }) => sum + estimateTextTokens(readText(filePath)), 0),
  };
}

function pluginFields({ root, marketplaceEntry }: PackageFolder, { plugin }: PackageContents): JsonObject {
  const file = plugin?.format === "claude" ? CLAUDE_MANIFEST : "plugin.json";
  return { ...marketplaceEntry, ...(plugin && readManifest(root, [], file)?.data) };
}

function previewTheme({ name, path }: InspectedResource): ThemePreview {
  return { name, colors: pageColors(createTheme(parseTheme({ path }))) };
}

export async function readContents(folder: PackageFolder, agentDir: string): Promise<Contents> {
  const baseDir = baseDirOf(folder.root);
  const { resources, diagnostics, notLoaded, contents } = await inspectPackage(folder, { agentDir, compile: false });
  const entries = resources.extensions.map(({ path }) => path);
  const reader = entries.length > 0 ? await import("../../loader/reading/read-extensions.ts") : undefined;
  const described = RESOURCE_KINDS.map((kind) => [
    kind,
    resources[kind].map(({ name, description, relativePath }) => ({ name, description, path: relativePath })),
  ]);
  return {
    resources: Object.fromEntries(described),
    skillTokens: skillTokens(contents, baseDir),
    themePreviews: resources.themes.map(previewTheme),
    reading: reader?.readExtensions(entries, baseDir, agentDir, Object.keys(stubs)),
    notLoaded,
    pluginFields: pluginFields(folder, contents),
    diagnostics,
  };
}
