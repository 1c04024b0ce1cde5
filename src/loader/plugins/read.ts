import { existsSync } from "node:fs";
import { join } from "node:path";
import type { PackageFolder } from "../../registry/types.ts";
import type { PackageContents } from "../discover/contents.ts";
import { readAgentPlugin } from "./agent-plugin.ts";
import { CLAUDE_MANIFEST, readClaudePlugin } from "./claude-plugin.ts";

/** Fills `contents` and returns true if the folder is a plugin for another agent. */
export function readPlugin(folder: PackageFolder, contents: PackageContents): boolean {
  const has = (name: string): boolean => existsSync(join(folder.root, name));
  if (folder.marketplaceEntry || has(CLAUDE_MANIFEST)) return readClaudePlugin(folder, contents);
  if (readAgentPlugin(folder.root, contents)) return true;
  // Claude Code's manifest is optional, and `commands/` is the one folder that gives its plugins away.
  return has("commands") && !has("prompts") && !has("themes") && readClaudePlugin(folder, contents, { guessed: true });
}
