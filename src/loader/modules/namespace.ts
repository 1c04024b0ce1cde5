export type Namespace = Record<string, unknown>;

const NAMESPACE_MARKS = Object.create(null, {
  [Symbol.toStringTag]: { value: "Module" },
  __esModule: { value: true },
});

export function createNamespace(): Namespace {
  return Object.create(NAMESPACE_MARKS);
}

/** As in Pi, an importer may assign to an export, and other importers then see its value. */
export function defineExport(namespace: Namespace, name: string, get: () => unknown): void {
  const set = (value: unknown): void => defineExport(namespace, name, () => value);
  Object.defineProperty(namespace, name, { get, set, enumerable: true, configurable: true });
}

/**
 * The namespace of something that is not an ES module, or not loaded yet. `read` is called at each use of a member
 * and no sooner. With `honourDefault`, `import x` follows TypeScript's rule for compiled modules instead of Node's.
 */
export function viewAsNamespace(read: () => unknown, honourDefault: boolean): Namespace {
  const members = (): Namespace => Object(read());
  const has = (key: string | symbol): boolean => key === "default" || key in members();

  function get(key: string | symbol): unknown {
    // Awaiting a namespace, or passing it through a bundler's interop helper, must not load it.
    if (key === "then") return undefined;
    if (key === "__esModule") return true;
    if (key !== "default") return Reflect.get(members(), key);
    return honourDefault && members().__esModule && "default" in members() ? members().default : read();
  }

  return new Proxy(Object.create(null), {
    get: (_, key) => get(key),
    set: (_, key, value) => Reflect.set(members(), key, value),
    has: (_, key) => has(key),
    ownKeys: () => [...new Set([...Object.keys(members()), "default"])],
    getOwnPropertyDescriptor: (_, key) =>
      has(key) ? { get: () => get(key), enumerable: true, configurable: true } : undefined,
  });
}
