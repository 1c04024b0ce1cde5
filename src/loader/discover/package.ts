import { dirname, join } from "node:path";
import type { Diagnostic } from "../../base/diagnostics.ts";
import { statIfPresent } from "../../base/files.ts";
import { isJsonObject } from "../../base/jsonc.ts";
import { CONFIG_DIR_NAME } from "../../base/paths.ts";
import { type FilteredPackage, RESOURCE_KINDS, type ResourceKind } from "../../base/settings/types.ts";
import type { PathMetadata } from "../../core/resources.ts";
import type { InstalledPackage, PackageFolder } from "../../registry/types.ts";
import { isEmpty, type PackageContents, readContents } from "./contents.ts";
import { packageFilter, verdictOf } from "./filters.ts";
import { readManifest } from "./manifest.ts";
import { type Discovery, FROM_FLAG, type Resource, toResource } from "./resource.ts";

/** The folder that a package's filters and relative paths start from. */
export function baseDirOf(root: string): string {
  return statIfPresent(root)?.isFile() ? dirname(root) : root;
}

export function noResourcesFault({ source, root, tree }: PackageFolder, { plugin }: PackageContents): Diagnostic {
  const message = `${source} holds no usable extension, skill, prompt template or theme`;
  const listed = readManifest(root, [], ".claude-plugin/marketplace.json")?.data.plugins;
  if (!plugin && Array.isArray(listed)) {
    const names = listed.flatMap((entry) => (isJsonObject(entry) ? String(entry.name) : [])).slice(0, 20);
    const step = tree ? `plugin:<name>@${source}, where <name> is` : "the folder of";
    return { type: "error", message, hint: `it is a marketplace: install ${step} one of ${names.join(", ")}` };
  }
  if (statIfPresent(join(root, CONFIG_DIR_NAME))?.isDirectory()) {
    return { type: "error", message, hint: `for a project's own resources, name its ${CONFIG_DIR_NAME} folder` };
  }
  const hint = plugin?.notLoaded.length
    ? `Pier does not load this plugin's ${plugin.notLoaded.join(", ")}`
    : 'a package lists them under "pi" in package.json, or keeps them in extensions/, skills/, prompts/ or themes/';
  return { type: "error", message, hint };
}

export function resourcesOf(
  { files, plugin }: PackageContents,
  metadata: PathMetadata & { baseDir: string },
): Resource[] {
  const origin = plugin?.format === "claude" && { plugin: { name: plugin.name, root: metadata.baseDir } };
  return RESOURCE_KINDS.flatMap((kind) =>
    files[kind].map((file) => ({ ...toResource(kind, file, metadata), ...origin })),
  );
}

/** An entry with `autoload: false` has nothing on but what it names. A project's `delta` overrules where it speaks. */
function switchFor(
  kind: ResourceKind,
  filters: Partial<FilteredPackage>,
  delta: FilteredPackage | undefined,
  baseDir: string,
): (path: string) => boolean {
  if (delta?.[kind]?.length === 0) return () => false;
  const own =
    filters.autoload === false ? verdictOf(filters[kind] ?? [], baseDir) : packageFilter(filters[kind], baseDir);
  const adjusted = delta?.[kind] && verdictOf(delta[kind], baseDir);
  return (path) => adjusted?.(path) ?? own(path) ?? false;
}

/** A package's resources, each switched on or off by the filters in settings. No code runs. */
export function packageResources(installed: InstalledPackage): Discovery & { contents: PackageContents } {
  const { source, scope, entry, delta } = installed;
  const contents = readContents(installed);
  const baseDir = baseDirOf(installed.root);
  const filters: Partial<FilteredPackage> = typeof entry === "string" ? {} : entry;
  const switches = new Map(RESOURCE_KINDS.map((kind) => [kind, switchFor(kind, filters, delta, baseDir)]));
  const resources = resourcesOf(contents, { source, scope, origin: "package", baseDir });
  const isFlagPath = scope === "temporary" && installed.parsed.type === "local";
  for (const resource of resources) {
    const { kind, path } = resource;
    resource.enabled = Boolean(switches.get(kind)?.(path));
    // As in Pi, an extension at a path given to `-e` belongs to the command line and not to a package.
    if (isFlagPath && kind === "extensions") resource.sourceInfo = { path, ...FROM_FLAG };
  }

  const wanted = contents.defects.filter(({ kind }) => !kind || filters[kind]?.length !== 0);
  const diagnostics = [...wanted.map(({ kind: _, ...diagnostic }) => diagnostic), ...contents.warnings];
  if (isEmpty(contents.files) && contents.defects.length === 0) {
    diagnostics.push({ ...noResourcesFault(installed, contents), type: scope === "temporary" ? "error" : "warning" });
  }
  return { resources, diagnostics, contents };
}
