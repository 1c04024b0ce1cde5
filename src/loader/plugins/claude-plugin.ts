import { existsSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { isJsonObject, isStringList, type JsonObject } from "../../base/jsonc.ts";
import type { ResourceKind } from "../../base/settings/types.ts";
import type { PackageFolder } from "../../registry/types.ts";
import type { PackageContents } from "../discover/contents.ts";
import { findAt, findDeclared, findSkillFile, startSearch } from "../discover/find.ts";
import { entryAt, listFolder } from "../discover/folder.ts";
import { type Manifest, placeIn, readManifest } from "../discover/manifest.ts";
import type { FoundFile } from "../discover/resource.ts";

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

/** The files that the definitions list under `key`. Undefined if none of them has the key. */
function listedFiles(
  root: string,
  definitions: Manifest[],
  key: string,
  kind: ResourceKind,
  contents: PackageContents,
): FoundFile[] | undefined {
  const { defects, warnings } = contents;
  const listing = definitions.filter(({ data }) => data[key] !== undefined);
  if (listing.length === 0) return undefined;
  return listing.flatMap((definition) => {
    const paths = [definition.data[key]].flat();
    if (isStringList(paths))
      return findDeclared(startSearch(kind, { defects, warnings }), definition, paths, root, [key]);
    defects.push({
      type: "warning",
      kind,
      message: `"${key}" must be a path or a list of paths`,
      ...placeIn(definition, [key]),
    });
    return [];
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
  const { defects, warnings } = contents;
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

  const inFolder = (kind: ResourceKind, name: string): FoundFile[] =>
    findAt(startSearch(kind, { defects, warnings }), name, root) ?? [];
  const commands = listedFiles(root, definitions, "commands", "prompts", contents) ?? inFolder("prompts", "commands");
  if (guessed && commands.length === 0) return false;

  const listedSkills = listedFiles(root, definitions, "skills", "skills", contents);
  // Several plugins can share a marketplace's root, and each then has only the skills that it lists.
  const sharesRoot =
    typeof entry?.source === "string" && resolve(root, entry.source) === resolve(root) && entry.skills !== undefined;
  const top = !listedSkills && !existsSync(join(root, "skills")) && entryAt(root);
  const ownSkill = top && findSkillFile(listFolder(top));
  contents.files.prompts = commands;
  contents.files.skills = ownSkill
    ? [ownSkill]
    : [...(sharesRoot ? [] : inFolder("skills", "skills")), ...(listedSkills ?? [])];

  const name = [entry?.name, manifest?.data.name].find((value) => typeof value === "string" && /^[\w.-]+$/.test(value));
  const safeName = String(name ?? fallbackName(folder)).replace(/^\.+|[^\w.-]/g, "-");
  contents.plugin = { name: safeName, format: "claude", notLoaded: foreignParts(root, definitions) };
  return true;
}
