import type { Diagnostic } from "../base/diagnostics.ts";
import { RESOURCE_KINDS, type ResourceKind } from "../base/settings/types.ts";
import type { PackageFolder } from "../registry/types.ts";
import { isEmpty, type PackageContents, readContents } from "./discover/contents.ts";
import { posixRelative } from "./discover/folder.ts";
import { baseDirOf, noResourcesFault, resourcesOf } from "./discover/package.ts";
import type { Resource } from "./discover/resource.ts";
import { parseSkill, parseTemplate } from "./parse/markdown-resources.ts";
import { faultIn } from "./parse/resource-file.ts";
import { parseTheme } from "./parse/theme.ts";

export interface InspectedResource {
  name: string;
  description?: string;
  path: string;
  relativePath: string;
}

export interface PackageInspection {
  /** The usable resources, before any filter from settings. */
  resources: Record<ResourceKind, InspectedResource[]>;
  /** An error means that the package must not be installed. */
  diagnostics: Diagnostic[];
  /** The parts of another agent's plugin that Pier does not load. */
  notLoaded: string[];
  contents: PackageContents;
}

const PARSERS: Partial<Record<ResourceKind, (resource: Resource) => { name: string; description?: string }>> = {
  skills: parseSkill,
  prompts: parseTemplate,
  themes: parseTheme,
};

/** Lists and parses what a package offers, and compiles its extensions into the cache. None of its code runs. */
export async function inspectPackage(
  folder: PackageFolder,
  { agentDir, compile = true }: { agentDir: string; compile?: boolean },
): Promise<PackageInspection> {
  const contents = readContents(folder);
  const { files, defects, warnings, plugin } = contents;
  const baseDir = baseDirOf(folder.root);
  const diagnostics = [
    ...defects.map(({ kind: _, ...defect }): Diagnostic => ({ ...defect, type: "error" })),
    ...warnings,
  ];
  const resources: PackageInspection["resources"] = { extensions: [], skills: [], prompts: [], themes: [] };
  for (const resource of resourcesOf(contents, {
    source: folder.source,
    scope: "temporary",
    origin: "package",
    baseDir,
  })) {
    const { kind, path } = resource;
    const relativePath = posixRelative(baseDir, path);
    try {
      const { name = relativePath, description } = PARSERS[kind]?.(resource) ?? {};
      resources[kind].push({ name, description, path, relativePath });
    } catch (error) {
      diagnostics.push(faultIn(path, error));
    }
  }
  const hasNothing = RESOURCE_KINDS.every((kind) => resources[kind].length === 0);
  if (hasNothing && (defects.length === 0 || !isEmpty(files))) diagnostics.push(noResourcesFault(folder, contents));
  if (compile && files.extensions.length > 0) {
    const { precompile } = await import("./modules/graph.ts");
    diagnostics.push(
      ...precompile(
        files.extensions.map(({ path }) => path),
        agentDir,
      ),
    );
  }
  return { resources, diagnostics, notLoaded: plugin?.notLoaded ?? [], contents };
}
