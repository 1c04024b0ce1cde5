import { createRequire, Module } from "node:module";
import { pathToFileURL } from "node:url";
import type { Instance } from "./instances.ts";
import { type Namespace, viewAsNamespace } from "./namespace.ts";
import { workerThreads } from "./workers.ts";

/** `node:module`, where `createRequire(import.meta.url)` also reaches host modules and files that reload. */
function moduleBuiltin({ path }: Instance, ownRequire: () => NodeJS.Require): typeof Module {
  const createOwnRequire = (from: string | URL): NodeJS.Require =>
    [path, pathToFileURL(path).href].includes(String(from)) ? ownRequire() : createRequire(from);
  return new Proxy(Module, {
    get: (target, key) => (key === "createRequire" ? createOwnRequire : Reflect.get(target, key)),
  });
}

const sharedNamespaces = new Map<string, Namespace>();

/** One of Node's modules as `importer` sees it. The two that load code are led back to this loader. */
export function loadBuiltin(specifier: string, importer: Instance, ownRequire: () => NodeJS.Require): unknown {
  const name = specifier.replace(/^node:/, "");
  if (name === "module") return moduleBuiltin(importer, ownRequire);
  if (name === "worker_threads") return workerThreads(importer.pack.agentDir);
  return process.getBuiltinModule(specifier);
}

/** The same for `import`, where the module is loaded only when a member is used. */
export function builtinNamespace(specifier: string, importer: Instance, ownRequire: () => NodeJS.Require): Namespace {
  if (/^(?:node:)?(?:module|worker_threads)$/.test(specifier)) {
    return lazyNamespace(() => loadBuiltin(specifier, importer, ownRequire));
  }
  return sharedNamespace(specifier);
}

function sharedNamespace(specifier: string): Namespace {
  const namespace = sharedNamespaces.get(specifier) ?? lazyNamespace(() => process.getBuiltinModule(specifier));
  sharedNamespaces.set(specifier, namespace);
  return namespace;
}

function lazyNamespace(load: () => unknown): Namespace {
  let builtin: unknown;
  return viewAsNamespace(() => (builtin ??= load()), false);
}
