import { positionAt } from "../../base/diagnostics.ts";
import { errorMessage } from "../../base/errors.ts";
import { readText } from "../../base/files.ts";
import { wrapperOf } from "./cache.ts";
import { type Instance, isEsModule, nodeRequire } from "./instances.ts";
import { defineExport, type Namespace } from "./namespace.ts";
import { releaseBytes } from "./pack.ts";
import { linkImport, moduleVariables } from "./variables.ts";

/** Finds and compiles everything that a module imports, and defines its exports. No code runs. */
function link(instance: Instance): void {
  const { file, pack, namespace } = instance;
  if (instance.state !== "new") return;
  instance.state = "linked";
  if (!file || !isEsModule(instance)) return;
  try {
    instance.links = file.imports.map((specifier) => linkImport(instance, specifier));
    const imports = instance.links.map((target) => target.namespace);
    const addExport = (name: string, get: () => unknown): void => defineExport(namespace, name, get);
    instance.body = wrapperOf(pack, file)(...moduleVariables(instance), imports, addExport) as Generator;
    instance.body.next();
    for (const target of instance.links) if (target.instance) link(target.instance);
  } catch (error) {
    instance.state = "new";
    throw error;
  }
}

/** Applies `export * from`, for the sources whose names are known by now. A cycle may need them before they have run. */
function exportStars(namespace: Namespace, from: Instance, seen: Set<Instance> = new Set()): void {
  seen.add(from);
  for (const index of from.file?.stars ?? []) {
    const source = from.links[index];
    if (!source) continue;
    for (const name of Object.keys(source.namespace)) {
      if (name !== "default" && !(name in namespace)) defineExport(namespace, name, () => source.namespace[name]);
    }
    const inner = source.instance;
    if (inner && inner.state !== "done" && !seen.has(inner)) exportStars(namespace, inner, seen);
  }
}

function readJson(path: string): unknown {
  const text = readText(path);
  try {
    return JSON.parse(text);
  } catch (error) {
    const offset = /at position (\d+)/.exec(errorMessage(error))?.[1];
    throw Object.assign(error as Error, { source: { path, position: offset && positionAt(text, Number(offset)) } });
  }
}

function runCommonJs(instance: Instance): void {
  const { path, file, pack, module } = instance;
  // Node may have loaded a dependency already, for code that calls its `require`. One copy serves both.
  const loadedByNode = instance.isDependency && nodeRequire.cache[path];
  if (loadedByNode) instance.module = loadedByNode;
  else if (path.endsWith(".node")) module.exports = nodeRequire(path);
  else if (!file) module.exports = readJson(path);
  else wrapperOf(pack, file).apply(module.exports, moduleVariables(instance));
  module.loaded = true;
  if (instance.isDependency) nodeRequire.cache[path] = instance.module;
}

function runModule(instance: Instance): Promise<unknown> | undefined {
  const { namespace, module, body } = instance;
  const initialExports = module.exports;
  exportStars(namespace, instance);
  const step = body?.next();
  // Pi lets a file mix `import` with `module.exports`.
  if (module.exports !== initialExports && !("default" in namespace)) {
    for (const name of ["default", "module.exports"]) defineExport(namespace, name, () => module.exports);
  }
  for (const name of Object.keys(Object(module.exports))) {
    if (!(name in namespace)) defineExport(namespace, name, () => module.exports[name]);
  }
  return step instanceof Promise ? step : undefined;
}

function runWithImports(instance: Instance, waiting?: Instance): Promise<unknown> | undefined {
  if (!isEsModule(instance)) return void runCommonJs(instance);
  const waits: Promise<void>[] = [];
  for (const target of instance.links) {
    if (target.instance?.state === "running") exportStars(target.instance.namespace, target.instance);
    const wait = target.instance && target.instance !== waiting ? evaluate(target.instance, waiting) : undefined;
    // If a later import throws, nobody is left to hear of this one's failure.
    wait?.catch(() => {});
    if (wait) waits.push(wait);
  }
  return waits.length > 0 ? Promise.all(waits).then(() => runModule(instance)) : runModule(instance);
}

function fail(instance: Instance, error: unknown): never {
  Object.assign(instance, { state: "failed", error, pending: undefined });
  if (instance.isDependency || !isEsModule(instance)) instance.forget();
  throw error;
}

/**
 * Runs a module once, after its imports, in the order that the language prescribes. Returns a promise only if it has
 * to wait for a top-level `await`. A module that is running and has no promise is further up the stack: a cycle.
 * So is `waiting`, a module whose top level asked for this one with `import()`.
 */
export function evaluate(instance: Instance, waiting?: Instance): Promise<void> | undefined {
  link(instance);
  if (instance.state === "failed") throw instance.error;
  if (instance.state !== "linked") return instance.pending;
  instance.state = "running";
  const finish = (): void => void Object.assign(instance, { state: "done", pending: undefined, body: undefined });
  try {
    instance.pending = runWithImports(instance, waiting)?.then(finish, (error) => fail(instance, error));
  } catch (error) {
    fail(instance, error);
  }
  if (!instance.pending) finish();
  return instance.pending;
}

/** The pause lets an importer's own graph finish first, and lets each `async` generator reach its first `yield`. */
export async function evaluateLater(instance: Instance, waiting?: Instance): Promise<void> {
  link(instance);
  await undefined;
  await evaluate(instance, waiting);
  releaseBytes(instance.pack);
}
