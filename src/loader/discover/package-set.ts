import { dirname, join } from "node:path";
import { type Diagnostic, toDiagnostic } from "../../base/diagnostics.ts";
import { ancestors, findProjectRoot } from "../../base/paths.ts";
import type { SettingsManager } from "../../base/settings/manager.ts";
import { resolvePackages, resolveTemporary } from "../../registry/installed.ts";
import type { InstalledPackage, PackageContext } from "../../registry/types.ts";
import { loaderCallbacks } from "../package-callbacks.ts";
import type { DefaultResourceLoaderOptions } from "../resource-options.ts";
import type { PackageDiscovery, PackageSet } from "./everything.ts";
import { posixRelative } from "./folder.ts";
import { readManifest } from "./manifest.ts";
import { baseDirOf, packageResources } from "./package.ts";

function contextFor({ cwd, agentDir, onPackageProgress }: DefaultResourceLoaderOptions): PackageContext {
  return { cwd, agentDir, onProgress: onPackageProgress, ...loaderCallbacks({ cwd, agentDir }) };
}

function discover(installed: InstalledPackage): PackageDiscovery & { name?: unknown } {
  const { resources, diagnostics, contents } = packageResources(installed);
  return { package: installed, resources, diagnostics, name: contents.manifest?.data.name };
}

/** The `-e` sources as folders. Those from a registry or a repository are looked up afresh. */
export async function fetchTemporary(
  options: DefaultResourceLoaderOptions,
): Promise<{ packages: InstalledPackage[]; diagnostics: Diagnostic[] }> {
  const packages: InstalledPackage[] = [];
  const diagnostics: Diagnostic[] = [];
  for (const source of options.additionalExtensionPaths ?? []) {
    try {
      const resolved = await resolveTemporary(contextFor(options), source);
      packages.push(...resolved.packages);
      diagnostics.push(...resolved.diagnostics);
    } catch (error) {
      diagnostics.push(toDiagnostic(error));
    }
  }
  return { packages, diagnostics };
}

/** For a single file given to `-e`: the name of the package that it is part of, and its path there. */
function placeInPackage(file: string): { name: unknown; path: string } | undefined {
  for (const dir of ancestors(dirname(file))) {
    const manifest = readManifest(dir, []);
    if (manifest) return { name: manifest.data.name, path: posixRelative(dir, file) };
  }
  return undefined;
}

/**
 * The packages of `-e` and of the settings, after installing any that are missing. A working copy given to `-e` takes
 * the place of the installed package of the same name, or of the same file in it.
 */
export async function discoverPackages(
  options: DefaultResourceLoaderOptions,
  settings: SettingsManager,
  temporary: Awaited<ReturnType<typeof fetchTemporary>>,
): Promise<PackageSet> {
  const declared = settings.getProjectSettings().packages;
  const configured = await resolvePackages(contextFor(options), {
    user: settings.getGlobalSettings().packages ?? [],
    project: declared && { root: findProjectRoot(options.cwd, options.agentDir), packages: declared },
  });
  const tried = temporary.packages.map(discover);
  const triedFiles = temporary.packages.flatMap(({ root }) =>
    baseDirOf(root) === root ? [] : (placeInPackage(root) ?? []),
  );
  const installed = configured.packages.map(discover).flatMap((found) => {
    const {
      name,
      package: { identity, root },
    } = found;
    if (tried.some((copy) => copy.package.identity === identity || (name && copy.name === name))) return [];
    const replaced = triedFiles.filter((file) => name && file.name === name).map(({ path }) => join(root, path));
    return { ...found, resources: found.resources.filter(({ path }) => !replaced.includes(path)) };
  });
  const severity = (fault: Diagnostic): Diagnostic => (options.noExtensions ? { ...fault, type: "warning" } : fault);
  return {
    packages: [...tried, ...installed],
    diagnostics: [...temporary.diagnostics, ...configured.diagnostics.map(severity)],
  };
}
