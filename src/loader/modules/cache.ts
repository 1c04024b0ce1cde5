import { existsSync, readFileSync, statSync } from "node:fs";
import { Module } from "node:module";
import { Script } from "node:vm";
import { loadEntry } from "../../base/bundle.ts";
import type * as Compiler from "./compiler.entry.ts";
import { type CachedFile, findInPack, markChanged, type Pack } from "./pack.ts";

/** File times advance in ticks, so a file changed within the last one could change again and keep its times. */
const TICK_MS = 50;
/** The same for a file system that records only whole seconds. */
const COARSE_TICK_MS = 2000;

/** What this process has compiled, by path, since the extensions of one package often import the same files. */
const compiledHere = new Map<string, CachedFile>();

export function compiler(): typeof Compiler {
  return loadEntry("compiler");
}

export function hashSource(source: Buffer): string {
  return process.getBuiltinModule("crypto").hash("sha256", source, "base64");
}

/** Undefined for a file that cannot be read. */
export function hashOfFile(path: string): string | undefined {
  try {
    return hashSource(readFileSync(path));
  } catch {
    return undefined;
  }
}

function stampOf(path: string): string | undefined {
  const { size, ino, mtimeMs, ctimeMs } = statSync(path);
  const tick = ctimeMs % 1000 === 0 ? COARSE_TICK_MS : TICK_MS;
  return Date.now() - ctimeMs > tick ? `${size} ${ino} ${mtimeMs} ${ctimeMs}` : undefined;
}

export function isCurrent({ path, stamp, hash }: CachedFile): boolean {
  return (stamp !== undefined && existsSync(path) && stamp === stampOf(path)) || hash === hashOfFile(path);
}

/** The compiled form of what the file holds now. Throws a `SourceFault` if it does not compile. */
export function compiledFile(pack: Pack, path: string): CachedFile {
  const cached = findInPack(pack, path);
  const stamp = stampOf(path);
  if (stamp && cached?.stamp === stamp) return cached;
  const source = readFileSync(path);
  const hash = hashSource(source);
  if (cached?.hash === hash) {
    if (stamp) markChanged(pack);
    return Object.assign(cached, { stamp });
  }
  let file = compiledHere.get(path);
  if (file?.hash !== hash) {
    file = { ...compiler().compile(path, new TextDecoder().decode(source)), path, hash, stamp, resolved: {} };
    compiledHere.set(path, file);
  }
  pack.files.set(path, file);
  markChanged(pack);
  return file;
}

/** Has V8 parse a file now, to spare its first run that. If V8 refuses it, that run says so. */
export function prepareBytecode(pack: Pack, file: CachedFile): void {
  if (file.bytecode || file.script || file.evalsImport) return;
  try {
    file.bytecode = new Script(file.code.toString(), { filename: file.path }).createCachedData();
  } catch {
    return;
  }
  file.isBytecodePartial = true;
  markChanged(pack);
}

type Wrapper = (...variables: unknown[]) => unknown;

function compileWithNode({ path, code }: CachedFile): Wrapper {
  const module = new Module(path) as Module & { _compile(code: string, filename: string): Wrapper };
  return module._compile(`return ${code}`, path);
}

/** The function that runs a file. Calling it again runs the file afresh. */
export function wrapperOf(pack: Pack, file: CachedFile): Wrapper {
  file.code = file.code.toString();
  if (file.evalsImport) return compileWithNode(file);
  if (!file.script) {
    file.script = new Script(file.code, { filename: file.path, cachedData: file.bytecode });
    if (!file.bytecode || file.isBytecodePartial || file.script.cachedDataRejected) markChanged(pack);
    file.isBytecodePartial = undefined;
    file.bytecode = undefined;
  }
  return file.script.runInThisContext();
}
