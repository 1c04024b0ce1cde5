import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { isJsonObject, type JsonObject } from "../../base/jsonc.ts";
import type { PackageFolder } from "../../registry/types.ts";
import type { PackageContents } from "../discover/contents.ts";
import { type Manifest, readManifest } from "../discover/manifest.ts";
import { findCommands, findSkills, inlineCommands } from "./claude-components.ts";

export const CLAUDE_MANIFEST = ".claude-plugin/plugin.json";

/** What only Claude Code can run: its label, its key in the manifest, and its default place. */
const FOREIGN_PARTS: [label: string, key: string, path?: string][] = [
  ["agents", "agents", "agents"],
  ["hooks", "hooks", "hooks/hooks.json"],
  ["MCP servers", "mcpServers", ".mcp.json"],
  ["language servers", "lspServers", ".lsp.json"],
  ["output styles", "outputStyles", "output-styles"],
  ["workflows", "workflows", "workflows"],
  ["themes", "themes", "themes"],
  ["monitors", "monitors", "monitors/monitors.json"],
  ["executables", "bin", "bin"],
  ["settings", "settings", "settings.json"],
  ["user configuration", "userConfig"],
  ["channels", "channels"],
  ["the plugins that it depends on", "dependencies"],
];
const COMPONENT_KEYS = [
  "skills",
  "commands",
  "agents",
  "hooks",
  "mcpServers",
  "lspServers",
  "outputStyles",
  "workflows",
];

function foreignParts(root: string, definitions: Manifest[]): string[] {
  const declared: JsonObject = Object.assign(
    {},
    ...definitions.flatMap(({ data }) => [data, isJsonObject(data.experimental) ? data.experimental : {}]),
  );
  return FOREIGN_PARTS.flatMap(([label, key, path]) => {
    if (path && existsSync(join(root, path))) return `${label} (${path})`;
    return declared[key] === undefined ? [] : label;
  });
}

/** A fetched plugin's folder is named by a hash, so the last word of its source stands in for the folder's name. */
function fallbackName({ root, tree, source }: PackageFolder): string {
  return tree
    ? basename(source)
        .replace(/(\.git|\.tgz)?([@#].*)?$/, "")
        .replace(/^npm:/, "")
    : basename(root);
}

/** A Claude Code plugin's skills and commands. A `guessed` one, with no manifest, counts only if it has commands. */
export function readClaudePlugin(folder: PackageFolder, contents: PackageContents, { guessed = false } = {}): boolean {
  const { root, marketplaceEntry: entry } = folder;
  const { defects } = contents;
  const manifest = readManifest(root, defects, CLAUDE_MANIFEST);
  const listing = entry && { path: "marketplace.json", text: "", data: entry };
  const definitions = [listing, manifest].filter((definition) => definition !== undefined);
  if (entry?.strict === false && manifest && COMPONENT_KEYS.some((key) => key in manifest.data)) {
    const message = 'the marketplace defines this plugin ("strict": false), and plugin.json declares components too';
    defects.push({
      type: "error",
      path: manifest.path,
      message,
      hint: "the plugin's author has to remove one of the two",
    });
  }

  const commands = findCommands(root, definitions, contents);
  if (guessed && commands.length === 0) return false;
  contents.files.prompts = commands;
  contents.files.skills = findSkills(folder, definitions, contents);

  const name = [entry?.name, manifest?.data.name].find((value) => typeof value === "string" && /^[\w.-]+$/.test(value));
  const safeName = String(name ?? fallbackName(folder)).replace(/^\.+|[^\w.-]/g, "-");
  const inline = inlineCommands(definitions).map((command) => `inline command "${command}"`);
  contents.plugin = { name: safeName, format: "claude", notLoaded: [...foreignParts(root, definitions), ...inline] };
  return true;
}
