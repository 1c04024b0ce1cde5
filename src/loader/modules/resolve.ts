import { realpathSync } from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import { dirname, isAbsolute, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { loadEntry } from "../../base/bundle.ts";
import { realPath, statIfPresent } from "../../base/files.ts";
import { statePath } from "../../base/paths.ts";
import { isTypeScript } from "./compiled.ts";
import { hostNamespace } from "./host.ts";
import { hostModuleName } from "./host-names.ts";
import type { Namespace } from "./namespace.ts";
import { type CachedFile, markChanged, type Pack } from "./pack.ts";
import type * as Resolver from "./resolver.entry.ts";

export type Condition = "import" | "require";

const EXTENSIONS = [".js", ".ts", ".mjs", ".cjs", ".mts", ".cts", ".tsx", ".jsx"];
/** The compiler imports these for syntax that Node lacks. */
export const COMPILER_HELPERS = "@oxc-project/runtime/helpers/";
const PACKAGE_FOLDER = /^.*[/\\]node_modules[/\\](?:@[^/\\]+[/\\])?[^/\\]+/;

const storeFolders = new Map<string, string>();

/** The installed package that holds `path`. Undefined outside `node_modules`. */
export function packageFolderOf(path: string): string | undefined {
  return PACKAGE_FOLDER.exec(path)?.[0];
}

/** Whether `path` belongs to an installed package other than that of `entry`. */
export function isDependencyOf(entry: string, path: string): boolean {
  const folder = packageFolderOf(path);
  return folder !== undefined && folder !== packageFolderOf(entry);
}

export function isInStore(agentDir: string, path: string): boolean {
  const store = storeFolders.get(agentDir) ?? realPath(statePath(agentDir, "store")) + sep;
  storeFolders.set(agentDir, store);
  return path.startsWith(store);
}

export function isPathSpecifier(specifier: string): boolean {
  return /^(?:\.\.?(?:[/\\]|$)|file:)/.test(specifier) || isAbsolute(specifier);
}

/** The files that a path may mean, in order. A folder, and data named without its extension, are left to the full resolver. */
export function candidateFiles(specifier: string, importer: string): string[] {
  const path = specifier.startsWith("file:") ? fileURLToPath(specifier) : resolve(dirname(importer), specifier);
  if (/(?:^|[/\\])\.{0,2}$/.test(specifier)) return [];
  const asTypeScript = /\.[cm]?jsx?$/.test(path) ? [path.replace(/js(x?)$/, "ts$1")] : [];
  return [path, ...asTypeScript, ...EXTENSIONS.map((extension) => path + extension)];
}

function resolveWithNode(specifier: string, importer: string): string | undefined {
  try {
    return createRequire(importer).resolve(specifier);
  } catch {
    return undefined;
  }
}

function findFile(specifier: string, importer: string, condition: Condition): string | undefined {
  if (isBuiltin(specifier)) return specifier;
  if (specifier.startsWith("node:")) return undefined;
  if (isPathSpecifier(specifier)) {
    const file = candidateFiles(specifier, importer).find((path) => statIfPresent(path)?.isFile());
    if (file) return file;
    if (specifier.includes("?")) return findFile(specifier.replace(/\?.*/, ""), importer, condition);
  }
  if (condition === "require") {
    const file = resolveWithNode(specifier, importer);
    if (file || !isTypeScript(importer)) return file;
  }
  const { mappedImport, resolveImport } = loadEntry<typeof Resolver>("resolver");
  if (!specifier.startsWith("#")) return resolveImport(specifier, importer);
  const [target, manifest = ""] = mappedImport(specifier, importer) ?? [];
  return target && !target.startsWith("#") ? findFile(target, manifest, condition) : undefined;
}

/** The real path of the file that `specifier` names, if there is one. A `#name` may lead to a module of Node's instead. */
export function resolveFile(pack: Pack, from: CachedFile, specifier: string, condition: Condition): string | undefined {
  const key = `${condition} ${specifier}`;
  if (key in from.resolved) return from.resolved[key] ?? undefined;
  const found = findFile(specifier, from.path, condition);
  if (found && isBuiltin(found)) return found;
  const path = found && realpathSync.native(found);
  // A path can lead out of the store to a file that appears later. A package that is not in the tree never will be.
  const isSettled = path ? isInStore(pack.agentDir, path) : !isPathSpecifier(specifier);
  if (isSettled && isInStore(pack.agentDir, from.path)) {
    from.resolved[key] = path ?? null;
    markChanged(pack);
  }
  return path;
}

/** A module that Pier supplies. A dependency that brings the older, incompatible TypeBox keeps its own copy. */
export function suppliedNamespace(specifier: string, hasOwnCopy: () => boolean): Namespace | undefined {
  if (specifier.startsWith(COMPILER_HELPERS)) return hostNamespace(specifier);
  const name = hostModuleName(specifier);
  return name && !(specifier.startsWith("@sinclair/") && hasOwnCopy()) ? hostNamespace(name) : undefined;
}

export function notFound(specifier: string, importer: string, condition: Condition): Error {
  const why = specifier.startsWith("node:") ? `: Node ${process.versions.node} does not have it` : "";
  return Object.assign(new Error(`Cannot find module '${specifier}'${why}`), {
    code: condition === "import" ? "ERR_MODULE_NOT_FOUND" : "MODULE_NOT_FOUND",
    source: { path: importer, specifier },
  });
}
