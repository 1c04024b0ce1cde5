import { createRequire, Module } from "node:module";
import { dirname } from "node:path";
import { compiledFile } from "./cache.ts";
import { isScript, isTypeScript } from "./compiled.ts";
import { createNamespace, type Namespace } from "./namespace.ts";
import type { CachedFile, Pack } from "./pack.ts";
import { isDependencyOf } from "./resolve.ts";
import { trackFile } from "./stack-traces.ts";

/** The modules of one load of one extension. Dropping the scope drops them. */
export interface Scope {
  entry: string;
  typescript: Map<string, Instance>;
  /** Shared by the extensions that load together, as they would share Node's own modules in Pi. */
  javascript: Map<string, Instance>;
  /** The extension's own files that it has asked for, whether or not they loaded. */
  files: Set<string>;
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

export function createScope(entry: string, javascript: Scope["javascript"] = new Map()): Scope {
  return { entry, typescript: new Map(), javascript, files: new Set() };
}

export function isEsModule({ file }: Instance): boolean {
  return file !== undefined && file.format !== "commonjs";
}

function createModule(path: string): Module {
  return Object.assign(new Module(path), { filename: path, path: dirname(path), parent: nodeRequire.main });
}

/** The instance of a file in a scope. As in Node, a URL's `query` names a separate one. */
export function instanceOf(scope: Scope, pack: Pack, path: string, query = ""): Instance {
  const isDependency = isDependencyOf(scope.entry, path);
  if (!isDependency) scope.files.add(path);
  const registry = isDependency ? dependencies : isTypeScript(path) ? scope.typescript : scope.javascript;
  const key = path + query;
  const known = registry.get(key);
  if (known) return known;

  const file = isScript(path) ? compiledFile(pack, path) : undefined;
  if (file) trackFile(path, file.hash);
  const instance: Instance = {
    path,
    file,
    pack,
    // A dependency outlives the extension that first imported it, and must not keep that one in memory.
    scope: isDependency ? createScope("") : scope,
    isDependency,
    state: "new",
    namespace: createNamespace(),
    module: createModule(path),
    links: [],
    forget: () => registry.delete(key),
  };
  registry.set(key, instance);
  return instance;
}
