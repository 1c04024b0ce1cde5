import { hostNamespace } from "./host.ts";
import type { Namespace } from "./namespace.ts";

/** A host module for a process that Pier did not start. The files under `dist/host/` call this. */
export function hostModule(name: string): Namespace | undefined {
  return hostNamespace(name);
}
