/* What files import, read from their compiled form. Nothing here runs their code. */
import { isBuiltin } from "node:module";
import { type Diagnostic, formatLocation } from "../../base/diagnostics.ts";
import { readText, realPath } from "../../base/files.ts";
import { compiledFile, compiler, prepareBytecode } from "./cache.ts";
import { type CompiledFile, isScript, isSourceFault, isTypeScript, type LazyImport } from "./compiled.ts";
import { diagnose, findSpecifier } from "./diagnose.ts";
import { isHostSpecifier } from "./host-names.ts";
import { type CachedFile, openPack, type Pack, reserveOf, savePacks } from "./pack.ts";
import { COMPILER_HELPERS, isDependencyOf, isPathSpecifier, notFound, resolveFile } from "./resolve.ts";

export interface ImportSite {
  specifier: string;
  kind: "static" | LazyImport["kind"];
}

interface Walk {
  follows(site: ImportSite, importer: CachedFile): boolean;
  enters(path: string): boolean;
  /** `isLazy`: the importer is reached through an import that may never run. */
  onFault(error: unknown, importer: string, isLazy: boolean): void;
  onFile?(file: CachedFile, pack: Pack): void;
}

function importSites({ imports, lazyImports }: Pick<CompiledFile, "imports" | "lazyImports">): ImportSite[] {
  const written = imports.filter((specifier) => !specifier.startsWith(COMPILER_HELPERS));
  return [...written.map((specifier): ImportSite => ({ specifier, kind: "static" })), ...lazyImports];
}

function walkImports(entry: string, agentDir: string, walk: Walk): string[] {
  const reached = new Map<string, Pack>([[entry, openPack(agentDir, entry)]]);
  const lazy = new Set<string>();
  for (const [path, pack] of reached) {
    if (!isScript(path)) continue;
    try {
      const file = compiledFile(pack, path);
      walk.onFile?.(file, pack);
      for (const site of importSites(file)) {
        const { specifier, kind } = site;
        if (!walk.follows(site, file) || isBuiltin(specifier) || isHostSpecifier(specifier)) continue;
        const target = resolveFile(pack, file, specifier, kind === "require" ? "require" : "import");
        if (target && isBuiltin(target)) continue;
        if (!target && kind === "static") walk.onFault(notFound(specifier, path, "import"), path, lazy.has(path));
        const isLazy = lazy.has(path) || kind === "dynamic" || (kind === "require" && isDependencyOf(entry, path));
        if (target && !isLazy && lazy.delete(target)) reached.delete(target);
        if (!target || reached.has(target) || !walk.enters(target)) continue;
        if (isLazy) lazy.add(target);
        reached.set(target, kind === "dynamic" && file.format !== "async" ? reserveOf(pack) : pack);
      }
    } catch (error) {
      walk.onFault(error, path, lazy.has(path));
    }
  }
  return [...reached.keys()];
}

/** A guess, for the imports that are not static. A wrong one only moves compiling between install and first start. */
function runsAtLoad(entry: string, { kind, specifier }: ImportSite, importer: CachedFile): boolean {
  if (kind === "static") return true;
  if (kind === "require" && importer.format === "commonjs") return true;
  return isPathSpecifier(specifier) && !isDependencyOf(entry, importer.path);
}

/**
 * Compiles extensions and what they import at once into the cache. A file that does not compile is an error, and so
 * is an import of a missing file. A missing package is a warning, since it may be installed later.
 */
export function precompile(entries: string[], agentDir: string): Diagnostic[] {
  const problems = new Map<string, Diagnostic>();
  for (const entry of entries.map(realPath)) {
    walkImports(entry, agentDir, {
      follows: (site, importer) => runsAtLoad(entry, site, importer),
      enters: () => true,
      // What may never run is not worth the install's time twice.
      onFile: (file, pack) => pack === openPack(agentDir, entry) && prepareBytecode(pack, file),
      onFault(error, importer, isLazy) {
        if (isLazy) return;
        const problem = diagnose(error, importer);
        const missing = isSourceFault(error) ? error.source.specifier : undefined;
        if (missing && !isPathSpecifier(missing)) problem.type = "warning";
        problems.set(formatLocation(problem), problem);
      },
    });
  }
  savePacks();
  return [...problems.values()];
}

/** The real paths of an extension's own files, as far as literal specifiers lead. Installed packages are left out unless asked for. */
export function listImportedFiles(entry: string, agentDir: string, { dependencies = false } = {}): string[] {
  const root = realPath(entry);
  return walkImports(root, agentDir, {
    follows: () => true,
    enters: (path) => dependencies || !isDependencyOf(root, path),
    // A file that does not compile cannot run what it imports. Loading it reports the fault.
    onFault: () => {},
  });
}

/** Whether a program is TypeScript or imports a host module somewhere, so that Node alone could not run it. */
export function needsHost(entry: string, agentDir: string): boolean {
  let importsHost = false;
  const files = walkImports(entry, agentDir, {
    follows({ specifier }) {
      importsHost ||= isHostSpecifier(specifier);
      return !importsHost;
    },
    enters: () => true,
    onFault: () => {},
  });
  return importsHost || files.some(isTypeScript);
}

/** The imports of one file that survive the removal of types. Throws if it does not compile. */
export function scanImports(path: string): (ImportSite & { line: number })[] {
  const source = readText(path);
  return importSites(compiler().compile(path, source)).map((site) => ({
    ...site,
    line: findSpecifier(source, site.specifier)?.line ?? 1,
  }));
}
