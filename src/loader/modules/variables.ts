/* What a module is given to reach other modules: its imports, `require`, `import()` and `import.meta`. */
import { createRequire, isBuiltin } from "node:module";
import { dirname } from "node:path";
import { pathToFileURL } from "node:url";
import { nativeImport } from "../../base/bundle.ts";
import { builtinNamespace, loadBuiltin } from "./builtins.ts";
import { isTypeScript } from "./compiled.ts";
import { evaluate, evaluateLater } from "./evaluate.ts";
import { hostFile, hostNamespaceOfFile } from "./host.ts";
import { logImport } from "./import-log.ts";
import { type Instance, instanceOf, isEsModule, type Link, nodeRequire, requireCacheFor } from "./instances.ts";
import { type Namespace, viewAsNamespace } from "./namespace.ts";
import { type CachedFile, packForLazyImport } from "./pack.ts";
import {
  type Condition,
  candidateFiles,
  isDependencyOf,
  isPathSpecifier,
  notFound,
  resolveFile,
  suppliedNamespace,
} from "./resolve.ts";

function locate(importer: Instance, specifier: string, condition: Condition): string | undefined {
  return resolveFile(importer.pack, importer.file as CachedFile, specifier, condition);
}

function findSupplied(importer: Instance, specifier: string, condition: Condition): Namespace | undefined {
  return suppliedNamespace(specifier, () => importer.isDependency && Boolean(locate(importer, specifier, condition)));
}

function findFile(importer: Instance, specifier: string, condition: Condition): string {
  const path = locate(importer, specifier, condition);
  if (!importer.isDependency) {
    const wanted = path ? [path] : isPathSpecifier(specifier) ? candidateFiles(specifier, importer.path) : [];
    const { batch, entry } = importer.scope;
    for (const file of wanted)
      if (!isBuiltin(file) && !isDependencyOf(entry, file)) logImport(batch, importer.path, file);
  }
  if (!path) throw notFound(specifier, importer.path, condition);
  return path;
}

/** The exports of a file, as `import` sees them. */
export function namespaceOf(instance: Instance, honourDefault: boolean): Namespace {
  return isEsModule(instance) ? instance.namespace : viewAsNamespace(() => instance.module.exports, honourDefault);
}

export function linkImport(importer: Instance, specifier: string, isLazy = false): Link {
  if (isBuiltin(specifier)) return { namespace: builtinNamespace(specifier, importer, () => requireFor(importer)) };
  const supplied = findSupplied(importer, specifier, "import");
  if (supplied) return { namespace: supplied };
  const path = findFile(importer, specifier, "import");
  if (isBuiltin(path)) return linkImport(importer, path);
  const standsFor = hostNamespaceOfFile(path);
  if (standsFor) return { namespace: standsFor };
  const pack = isLazy ? packForLazyImport(importer.pack, importer.file as CachedFile, path) : importer.pack;
  const query = isPathSpecifier(specifier) ? /\?.*/.exec(specifier)?.[0] : undefined;
  const instance = instanceOf(importer.scope, pack, path, query);
  return { instance, namespace: namespaceOf(instance, isTypeScript(importer.path)) };
}

async function importLazily(importer: Instance, request: unknown, options?: ImportCallOptions): Promise<Namespace> {
  const specifier = String(request);
  if (specifier.startsWith("data:")) return nativeImport(specifier, options);
  const { instance, namespace } = linkImport(importer, specifier, true);
  // Node would wait for ever if what is imported leads back here. Pi's TypeScript goes on.
  const waiting = importer.state === "running" && isTypeScript(importer.path) ? importer : undefined;
  if (instance) await evaluateLater(instance, waiting);
  return namespace;
}

function requireFile(importer: Instance, specifier: string): unknown {
  if (isBuiltin(specifier)) return loadBuiltin(specifier, importer, () => requireFor(importer));
  const supplied = findSupplied(importer, specifier, "require");
  if (supplied) return supplied;
  const path = findFile(importer, specifier, "require");
  if (isBuiltin(path)) return requireFile(importer, path);
  const standsFor = hostNamespaceOfFile(path);
  if (standsFor) return standsFor;
  const instance = instanceOf(importer.scope, importer.pack, path);
  if (evaluate(instance)) {
    const message = `${path} waits at its top level, so it cannot be required: import it`;
    throw Object.assign(new Error(message), { code: "ERR_REQUIRE_ASYNC_MODULE" });
  }
  if (!isEsModule(instance)) return instance.module.exports;
  return "module.exports" in instance.namespace ? instance.namespace["module.exports"] : instance.namespace;
}

function requireFor(importer: Instance): NodeJS.Require {
  const { main, extensions } = nodeRequire;
  const cache = requireCacheFor(importer.scope);
  const resolve = (specifier: string, options?: NodeJS.RequireResolveOptions): string =>
    (!options && !isBuiltin(specifier) && (hostFile(specifier) ?? locate(importer, specifier, "require"))) ||
    createRequire(importer.path).resolve(specifier, options);
  resolve.paths = (specifier: string) => createRequire(importer.path).resolve.paths(specifier);
  return Object.assign((specifier: string) => requireFile(importer, specifier), { resolve, main, cache, extensions });
}

function resolveUrl(importer: Instance, specifier: string): string {
  if (isBuiltin(specifier)) return `node:${specifier.replace(/^node:/, "")}`;
  const file = hostFile(specifier) ?? locate(importer, specifier, "import");
  if (file) return pathToFileURL(file).href;
  if (isPathSpecifier(specifier)) return new URL(specifier, pathToFileURL(importer.path)).href;
  throw notFound(specifier, importer.path, "import");
}

function importMeta(importer: Instance): object | undefined {
  const { path, file } = importer;
  if (!file?.usesImportMeta) return undefined;
  const resolve = (specifier: string): string => resolveUrl(importer, specifier);
  return {
    url: pathToFileURL(path).href,
    filename: path,
    dirname: dirname(path),
    main: false,
    env: process.env,
    resolve,
  };
}

/** The arguments of a compiled file's function. */
export function moduleVariables(instance: Instance): unknown[] {
  const { path, module } = instance;
  const load = (request: unknown, options?: ImportCallOptions) => importLazily(instance, request, options);
  // An extension's ES modules get CommonJS's variables too, as in Pi. A library may test for them to tell its format.
  if (isEsModule(instance) && instance.isDependency && !isTypeScript(path)) {
    return [...Array(5), load, importMeta(instance)];
  }
  module.require = requireFor(instance);
  return [module.exports, module.require, module, path, dirname(path), load, importMeta(instance)];
}
