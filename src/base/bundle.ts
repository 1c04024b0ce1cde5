export interface BundleRuntime {
  loadEntry(name: string): unknown;
  nativeImport(specifier: string, options?: ImportCallOptions): Promise<unknown>;
}

/** Handed to every chunk by `chunk-runtime.ts`. */
declare const __bundle: BundleRuntime;

/** Loads `<name>.entry.ts` synchronously, at first use. Prefer `await import()` where the caller can wait. */
export function loadEntry<Exports>(name: string): Exports {
  return __bundle.loadEntry(name) as Exports;
}

/** Node's own `import()`, which a script restored from the code cache cannot call. */
export function nativeImport<Exports = unknown>(specifier: string, options?: ImportCallOptions): Promise<Exports> {
  return __bundle.nativeImport(specifier, options) as Promise<Exports>;
}
