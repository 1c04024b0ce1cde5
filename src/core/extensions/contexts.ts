import { assertLive } from "./lifetime.ts";
import type { Extension } from "./types.ts";

/**
 * A context for one extension, from the members of `parts`. Each is read when it is used, and throws once the
 * extension is released. They are own, enumerable and writable, because packages spread and patch their contexts.
 */
export function guardedContext<Context extends object>(extension: Extension, ...parts: Partial<Context>[]): Context {
  const context = {};
  for (const part of parts) {
    for (const name of Object.keys(part) as (keyof Context)[]) {
      Object.defineProperty(context, name, {
        enumerable: true,
        configurable: true,
        get() {
          assertLive(extension);
          return part[name];
        },
        set(value) {
          Object.defineProperty(context, name, { value, writable: true });
        },
      });
    }
  }
  return context as Context;
}
