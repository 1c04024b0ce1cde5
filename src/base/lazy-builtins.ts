/** Built-in modules that take milliseconds to load, and that code imports far more often than it calls. */
const COSTLY = new Set(
  "child_process crypto dns fs/promises http http2 https net perf_hooks readline tls tty v8 worker_threads".split(" "),
);

function lazyObject(load: () => object): object {
  let loaded: object | undefined;
  const real = (): object => (loaded ??= load());
  return new Proxy(
    {},
    {
      get: (_, key) => (key === "__esModule" ? undefined : Reflect.get(real(), key)),
      set: (_, key, value) => Reflect.set(real(), key, value),
      has: (_, key) => Reflect.has(real(), key),
      ownKeys: () => Reflect.ownKeys(real()),
      getOwnPropertyDescriptor(_, key) {
        const descriptor = Reflect.getOwnPropertyDescriptor(real(), key);
        return descriptor && { ...descriptor, configurable: true };
      },
    },
  );
}

/** A stand-in that loads a costly built-in module at first use. Undefined for any other specifier. */
export function lazyBuiltin(specifier: string): object | undefined {
  const name = specifier.replace(/^node:/, "");
  return COSTLY.has(name) ? lazyObject(() => process.getBuiltinModule(name) as object) : undefined;
}
