import { join } from "node:path";
import type { Diagnostic } from "../../base/diagnostics.ts";
import { readText, realPath } from "../../base/files.ts";
import { isStringList } from "../../base/jsonc.ts";
import { isInside } from "../../base/paths.ts";
import { RESOURCE_KINDS, type ResourceKind } from "../../base/settings/types.ts";
import type { PackageFolder } from "../../registry/types.ts";
import { readPlugin } from "../plugins/read.ts";
import { findAt, findDeclared, findIndex, findSkillFile, type Search, startSearch } from "./find.ts";
import { entryAt, listFolder } from "./folder.ts";
import { type Defect, declaredLists, type Manifest, readManifest } from "./manifest.ts";
import { type FoundFile, isSkillFile, severityOf } from "./resource.ts";

export type FilesByKind = Record<ResourceKind, FoundFile[]>;

/** What a package offers, before any filter from settings. */
export interface PackageContents {
  files: FilesByKind;
  defects: Defect[];
  warnings: Diagnostic[];
  manifest?: Manifest;
  /** Set for another agent's format. `notLoaded` names the parts that have no meaning in Pier. */
  plugin?: { name: string; format: "claude" | "agent-plugins"; notLoaded: string[] };
}

export function noFiles(): FilesByKind {
  return { extensions: [], skills: [], prompts: [], themes: [] };
}

export function isEmpty(files: FilesByKind): boolean {
  return RESOURCE_KINDS.every((kind) => files[kind].length === 0);
}

function kindOfFile(path: string): ResourceKind | undefined {
  if (isSkillFile(path)) return "skills";
  if (/\.md$/i.test(path)) return "prompts";
  if (/\.json$/i.test(path)) return "themes";
  return /\.[cm]?[jt]sx?$/.test(path) ? "extensions" : undefined;
}

function readFolder(folder: PackageFolder, root: FoundFile, contents: PackageContents): void {
  const { files, defects, warnings } = contents;
  const search = (kind: ResourceKind): Search => startSearch(kind, { defects, warnings });
  const manifest = readManifest(root.path, defects);
  const lists = folder.marketplaceEntry ? undefined : declaredLists(manifest, defects);
  contents.manifest = manifest;
  if (manifest && lists) {
    for (const kind of RESOURCE_KINDS) files[kind] = findDeclared(search(kind), manifest, lists[kind] ?? []);
    return;
  }
  const conventional = (kind: ResourceKind): FoundFile[] =>
    entryAt(join(root.path, kind))?.isFolder ? (findAt(search(kind), kind, root.path) ?? []) : [];
  const keywords = manifest?.data.keywords;
  const extensions = folder.marketplaceEntry ? [] : conventional("extensions");
  const isForPi = extensions.length > 0 || (isStringList(keywords) && keywords.includes("pi-package"));
  if ((folder.marketplaceEntry || !isForPi) && readPlugin(folder, contents)) return;

  for (const kind of RESOURCE_KINDS) files[kind] = kind === "extensions" ? extensions : conventional(kind);
  const entries = listFolder(root);
  // Any library has an index.js, so only a folder that the user pointed at is taken for an extension by it.
  const index = isEmpty(files) && !folder.tree && findIndex(entries);
  const skill = findSkillFile(entries);
  if (skill) files.skills.unshift(skill);
  // Beside a skill it may be the skill's own script, which must not run.
  if (index && (!skill || /^export default\b/m.test(readText(index.path)))) files.extensions.push(index);
}

/** A fetched package must not reach the rest of the disk through a link. The user's own folders may. */
function confine(contents: PackageContents, boundary: string): void {
  for (const kind of RESOURCE_KINDS) {
    contents.files[kind] = contents.files[kind].filter(({ path, realPath: target }) => {
      if (isInside(boundary, target)) return true;
      const message = "this link leads outside the package";
      contents.defects.push({ type: severityOf(kind), kind, path, message, hint: "replace it with the file itself" });
      return false;
    });
  }
}

/** Reads a package's folder, or its one file. No code runs. */
export function readContents(folder: PackageFolder): PackageContents {
  const contents: PackageContents = { files: noFiles(), defects: [], warnings: [] };
  const root = entryAt(folder.root);
  const kind = kindOfFile(folder.root);
  if (root?.isFolder) readFolder(folder, root, contents);
  else if (root && kind) contents.files[kind].push(root);
  else if (!root) contents.defects.push({ type: "error", path: folder.root, message: "no such file or folder" });
  if (folder.tree || contents.plugin) confine(contents, realPath(folder.tree ?? folder.root));
  for (const name of RESOURCE_KINDS) {
    contents.files[name] = [...new Map(contents.files[name].map((file) => [file.realPath, file])).values()];
  }
  return contents;
}
