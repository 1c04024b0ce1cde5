import { join } from "node:path";
import { PierError } from "../../base/errors.ts";
import { isInside, resolvePath } from "../../base/paths.ts";
import { parseSettings } from "../../base/settings/file.ts";
import { type Settings, sourceOf } from "../../base/settings/types.ts";
import { parseSource, type Source } from "../../registry/source.ts";
import { readContents } from "../discover/contents.ts";
import { entryAt, type FolderEntry, isHidden, walk } from "../discover/folder.ts";
import { topLevelResources } from "../discover/top-level.ts";
import { listImportedFiles } from "../modules/graph.ts";
import { readResourceText } from "../parse/resource-file.ts";
import { CONFIGURATION, type Project } from "./project.ts";

const MAX_FILES = 50_000;
/** Documents, logs, pictures and what editors leave behind. One that an extension imports is covered all the same. */
const INERT = /\.(md|markdown|txt|log|jsonl|png|jpe?g|gif|webp|sw[a-p])$|~$|^\.#|^#.*#$|^\.DS_Store$/i;
const CODE = /\.([cm]?[jt]sx?|node|wasm|sh|py)$|^package\.json$/;

export function tooLarge(project: Project, limit: string): PierError {
  return new PierError("PROJECT_TOO_LARGE", `the code that ${project.root} would load is more than ${limit}`, {
    hint: "look for a link in .pi/ that leads to a large folder, or pass --approve or --no-approve",
  });
}

/** Broken settings load nothing and so add nothing. The file itself is still covered. */
export function readProjectSettings({ configDir }: Project, plannedText?: string): Settings {
  try {
    const path = join(configDir ?? "", "settings.json");
    return configDir ? parseSettings(plannedText ?? readResourceText(path), path).settings : {};
  } catch {
    return {};
  }
}

function declaredSources(settings: Settings, configDir: string): Source[] {
  return (settings.packages ?? []).flatMap((entry) => {
    try {
      return parseSource(sourceOf(entry), configDir);
    } catch {
      return [];
    }
  });
}

/**
 * Every file whose change withdraws trust: the configuration, the project's own shell, all but documents in
 * `.pi/extensions/`, the code of local packages, and whatever any of the extensions import.
 * It makes no difference whether a filter switches them off.
 */
export function coveredFiles(project: Project, settings: Settings): string[] {
  const { configDir, agentDir } = project;
  if (!configDir) return [];
  const files = new Set<string>();
  let seen = 0;
  const addAll = (path: string, accept: (entry: FolderEntry) => boolean): void => {
    const top = entryAt(path);
    for (const entry of top?.isFolder ? walk(top, accept) : top ? [top] : []) {
      if (++seen > MAX_FILES) throw tooLarge(project, "50,000 files");
      if (!entry.isFolder) files.add(entry.path);
    }
  };
  const isOwn = ({ name, isFolder }: FolderEntry): boolean =>
    isFolder ? name !== "node_modules" && name !== ".git" : !INERT.test(name);
  const isCode = (entry: FolderEntry): boolean => !isHidden(entry) && (entry.isFolder || CODE.test(entry.name));

  for (const name of [...CONFIGURATION, "extensions"]) addAll(join(configDir, name), isOwn);
  const shell = settings.shellPath && resolvePath(settings.shellPath, project.root);
  if (shell && isInside(project.root, shell)) files.add(shell);
  const { resources } = topLevelResources("project", { ...project, settings }, ["extensions"]);
  // Settings can also name one of the user's own extensions, only to switch it off here.
  const entries = resources.flatMap(({ path, enabled }) => (enabled || isInside(project.root, path) ? path : []));
  for (const source of declaredSources(settings, configDir)) {
    if (source.type === "tarball") addAll(source.path, isOwn);
    if (source.type !== "local") continue;
    const { extensions } = readContents({ source: source.path, root: source.path }).files;
    if (extensions.length === 0) continue;
    entries.push(...extensions.map(({ path }) => path));
    // Where the package is the whole project, most of its code has nothing to do with the agent.
    const isWholeProject = isInside(entryAt(source.path)?.realPath ?? source.path, project.root);
    addAll(isWholeProject ? join(source.path, "package.json") : source.path, isCode);
  }
  for (const entry of entries) {
    for (const path of listImportedFiles(entry, agentDir, { dependencies: true })) files.add(path);
  }
  return [...files];
}
