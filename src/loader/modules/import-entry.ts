import { loadEntry } from "../../base/bundle.ts";
import { evaluateLater } from "./evaluate.ts";
import { instanceOf, type Scope } from "./instances.ts";
import type { Namespace } from "./namespace.ts";
import { openPack } from "./pack.ts";
import { namespaceOf } from "./variables.ts";

/** Runs the scope's entry point and gives its exports. */
export async function importEntry(scope: Scope, agentDir: string): Promise<Namespace> {
  if (!("union" in Set.prototype)) loadEntry("collections");
  const instance = instanceOf(scope, openPack(agentDir, scope.entry), scope.entry);
  await evaluateLater(instance);
  return namespaceOf(instance, true);
}
