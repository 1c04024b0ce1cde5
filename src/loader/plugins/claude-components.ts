/* A Claude Code plugin's skills and commands, as its manifest and its marketplace's entry define them. */
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { isJsonObject, isStringList } from "../../base/jsonc.ts";
import { isInside } from "../../base/paths.ts";
import type { PackageFolder } from "../../registry/types.ts";
import type { PackageContents } from "../discover/contents.ts";
import { findAt, findDeclared, findSkillFile, type Search, startSearch } from "../discover/find.ts";
import { entryAt, listFolder, posixRelative } from "../discover/folder.ts";
import { type Manifest, placeIn } from "../discover/manifest.ts";
import type { FoundFile } from "../discover/resource.ts";

type Faults = Pick<PackageContents, "defects" | "warnings">;

function pathsAt({ kind, defects }: Search, definition: Manifest, key: string): string[] {
  const paths = [definition.data[key]].flat();
  if (isStringList(paths)) return paths;
  defects.push({
    type: "warning",
    kind,
    message: `"${key}" must be a path or a list of paths`,
    ...placeIn(definition, [key]),
  });
  return [];
}

/** Below a folder of commands, `git/push.md` is `git:push`. */
function nameByPath(files: FoundFile[], folders: string[]): FoundFile[] {
  return files.map((file) => {
    const folder = folders.find((path) => path !== file.path && isInside(path, file.path));
    return {
      ...file,
      commandName: folder && posixRelative(folder, file.path).replace(/\.md$/i, "").replaceAll("/", ":"),
    };
  });
}

function listedCommands(search: Search, definition: Manifest, root: string): FoundFile[] {
  const find = (paths: string[]): FoundFile[] => findDeclared(search, definition, paths, root, ["commands"]);
  const { commands } = definition.data;
  if (isJsonObject(commands)) {
    return Object.entries(commands).flatMap(([commandName, command]) => {
      const source = isJsonObject(command) && command.source;
      return typeof source === "string" ? find([source]).map((file) => ({ ...file, commandName })) : [];
    });
  }
  const paths = pathsAt(search, definition, "commands");
  return nameByPath(
    find(paths),
    paths.map((path) => resolve(root, path)),
  );
}

/** Listed commands replace the default folder. */
export function findCommands(root: string, definitions: Manifest[], { defects, warnings }: Faults): FoundFile[] {
  const search = startSearch("prompts", { defects, warnings });
  const listing = definitions.filter(({ data }) => data.commands !== undefined);
  if (listing.length > 0) return listing.flatMap((definition) => listedCommands(search, definition, root));
  return nameByPath(findAt(search, "commands", root) ?? [], [join(root, "commands")]);
}

/** The names of the commands whose text is in the manifest, with no file to load. */
export function inlineCommands(definitions: Manifest[]): string[] {
  const commands = definitions.flatMap(({ data }) =>
    isJsonObject(data.commands) ? Object.entries(data.commands) : [],
  );
  return commands.flatMap(([name, command]) =>
    isJsonObject(command) && typeof command.source === "string" ? [] : name,
  );
}

/** Listed skills add to the default folder. */
export function findSkills(
  { root, marketplaceEntry: entry }: PackageFolder,
  definitions: Manifest[],
  { defects, warnings }: Faults,
): FoundFile[] {
  const search = (): Search => startSearch("skills", { defects, warnings });
  const listing = definitions.filter(({ data }) => data.skills !== undefined);
  const top = listing.length === 0 && !existsSync(join(root, "skills")) && entryAt(root);
  if (top) return [findSkillFile(listFolder(top)) ?? []].flat();
  const listed = listing.flatMap((definition) =>
    findDeclared(search(), definition, pathsAt(search(), definition, "skills"), root, ["skills"]),
  );
  // Several plugins can share a marketplace's root, and each then has only the skills that it lists.
  const sharesRoot =
    typeof entry?.source === "string" && resolve(root, entry.source) === resolve(root) && entry.skills !== undefined;
  return sharesRoot ? listed : [...(findAt(search(), "skills", root) ?? []), ...listed];
}
