import { existsSync } from "node:fs";
import { join } from "node:path";
import type { PackageContents } from "../discover/contents.ts";
import { findSkillFile } from "../discover/find.ts";
import { entryAt, isHidden, listFolder } from "../discover/folder.ts";
import { placeIn, readManifest } from "../discover/manifest.ts";

const SCHEMA_PREFIX = "https://agent-plugins.org/schemas/";
const SCHEMA = `${SCHEMA_PREFIX}1.0.0/plugin.schema.json`;
const NAME = /^(?!.*(--|\.\.))[a-z0-9]([a-z0-9.-]{0,62}[a-z0-9])?$/;
const KEYS = "$schema name version description author homepage repository license keywords extensions".split(" ");

/** Agent Plugins 1.0.0: a root `plugin.json`, and a skill in each folder directly under `skills/`. */
export function readAgentPlugin(root: string, contents: PackageContents): boolean {
  // Many tools have a plugin.json. One that does not name the schema, or does not parse, is not ours to judge.
  const manifest = readManifest(root, [], "plugin.json");
  const { $schema: schema, name } = manifest?.data ?? {};
  if (!manifest || typeof schema !== "string" || !schema.startsWith(SCHEMA_PREFIX)) return false;

  const refuse = (key: string, message: string, hint: string): true => {
    contents.defects.push({ type: "error", message, hint, ...placeIn(manifest, [key]) });
    return true;
  };
  if (schema !== SCHEMA) return refuse("$schema", `Pier reads Agent Plugins 1.0.0, not ${schema}`, "update Pier");
  if (typeof name !== "string" || !NAME.test(name)) {
    return refuse("name", "the plugin has no valid name", "use up to 64 of a-z, 0-9, single dots and single hyphens");
  }

  const skills = entryAt(join(root, "skills"));
  const folders = skills?.isFolder ? listFolder(skills).filter((entry) => entry.isFolder && !isHidden(entry)) : [];
  contents.files.skills = folders.flatMap((folder) => findSkillFile(listFolder(folder)) ?? []);
  const notLoaded = [
    ...(existsSync(join(root, "mcp.json")) ? ["MCP servers (mcp.json)"] : []),
    ...Object.keys(manifest.data).flatMap((key) =>
      KEYS.includes(key) ? [] : `the unknown key "${key}" in plugin.json`,
    ),
  ];
  contents.plugin = { name, format: "agent-plugins", notLoaded };
  return true;
}
