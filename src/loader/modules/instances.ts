import { createRequire, Module } from "node:module";
import { dirname, join, sep } from "node:path";
import { compiledFile, hashOfFile, isCurrent } from "./cache.ts";
import { isScript, isTypeScript } from "./compiled.ts";
import type { ImportLog } from "./import-log.ts";
import { createNamespace, type Namespace } from "./namespace.ts";
import type { CachedFile, Pack } from "./pack.ts";
import { isDependencyOf, isInStore } from "./resolve.ts";
import { trackFile } from "./stack-traces.ts";

/** Extensions that load together. They share their JavaScript files, as they would share Node's own modules in Pi. */
export interface Batch extends ImportLog {
  javascript: Map<string, Instance>;
}

/** The modules of one load of one extension. Dropping the scope drops them. */
export interface Scope {
  entry: string;
  batch: Batch;
  typescript: Map<string, Instance>;
}

/** One evaluation of a file. */
export interface Instance {
  path: string;
  /** Absent for JSON and native addons. */
  file: CachedFile | undefined;
  pack: Pack;
  scope: Scope;
  isDependency: boolean;
  state: "new" | "linked" | "running" | "done" | "failed";
  error?: unknown;
  /** Set while the module, or one that it imports, waits at its top level. */
  pending?: Promise<void>;
  /** An ES module's exports. */
  namespace: Namespace;
  /** The `module` variable, which holds the exports of every other kind of file. */
  module: Module;
  links: Link[];
  body?: Generator | AsyncGenerator;
  /** Makes the next import load the file afresh. */
  forget(): void;
}

export interface Link {
  namespace: Namespace;
  /** Absent for a module of Node's or Pier's. */
  instance?: Instance;
}

/** Dependencies run once in a process, so that what they register at import is not registered again by a reload. */
const dependencies = new Map<string, Instance>();

export const nodeRequire = createRequire(import.meta.filename);

export function createBatch(): Batch {
  return { javascript: new Map(), imports: new Map(), hashes: new Map() };
}

export function createScope(entry: string, batch: Batch): Scope {
  return { entry, batch, typescript: new Map() };
}

/** A dependency outlives the extension that first imported it, and must not keep that one in memory. */
const dependencyScope = createScope("", createBatch());

/** Makes the next load run a `node_modules` folder afresh if a file that was loaded from it has changed. */
export function forgetChangedDependencies(): void {
  for (const { path, pack, file } of dependencies.values()) {
    if (!file || isInStore(pack.agentDir, path) || isCurrent(file)) continue;
    const folder = join(path.slice(0, path.indexOf(`${sep}node_modules${sep}`)), "node_modules", sep);
    for (const instance of dependencies.values()) {
      if (!instance.path.startsWith(folder)) continue;
      instance.forget();
      if (instance.file) delete nodeRequire.cache[instance.path];
    }
  }
}

export function isEsModule({ file }: Instance): boolean {
  return file !== undefined && file.format !== "commonjs";
}

const { _nodeModulePaths: searchPaths } = Module as unknown as { _nodeModulePaths(dir: string): string[] };

function createModule(filename: string, { format }: Partial<CachedFile> = {}): Module {
  const path = dirname(filename);
  const paths = format === "commonjs" ? searchPaths(path) : [];
  return Object.assign(new Module(filename), { filename, path, paths, parent: nodeRequire.main });
}

function registryOf(scope: Scope, path: string): Map<string, Instance> {
  if (isDependencyOf(scope.entry, path)) return dependencies;
  return isTypeScript(path) ? scope.typescript : scope.batch.javascript;
}

/** Node's `require.cache`, where deleting a file makes this loader run it afresh as well. */
export function requireCacheFor(scope: Scope): NodeJS.Require["cache"] {
  return new Proxy(nodeRequire.cache, {
    deleteProperty(cache, path) {
      registryOf(scope, String(path)).delete(String(path));
      return Reflect.deleteProperty(cache, path);
    },
  });
}

/** The instance of a file in a scope. As in Node, a URL's `query` names a separate one. */
export function instanceOf(scope: Scope, pack: Pack, path: string, query = ""): Instance {
  const registry = registryOf(scope, path);
  const isDependency = registry === dependencies;
  const key = path + query;
  const known = registry.get(key);
  if (known) return known;

  let file: CachedFile | undefined;
  try {
    if (isScript(path)) file = compiledFile(pack, path);
  } finally {
    if (!isDependency) scope.batch.hashes.set(path, file?.hash ?? hashOfFile(path));
  }
  if (file) trackFile(path, file.hash);
  const instance: Instance = {
    path,
    file,
    pack,
    scope: isDependency ? dependencyScope : scope,
    isDependency,
    state: "new",
    namespace: createNamespace(),
    module: createModule(path, file),
    links: [],
    forget: () => registry.delete(key),
  };
  registry.set(key, instance);
  return instance;
}
