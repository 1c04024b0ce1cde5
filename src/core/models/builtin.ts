import type { Provider } from "@earendil-works/pi-ai";
import { loadEntry } from "../../base/bundle.ts";
import variablesByProvider from "./builtin-providers.json" with { type: "json" };

/*
 * builtin-providers.json lists pi-ai's providers, each with the environment variables that it consults for a key. While
 * none of them is set, a provider is known to be unconfigured without being loaded. A test keeps the file true.
 */
const VARIABLES: Record<string, string[]> = variablesByProvider;

export function builtinProviderIds(): string[] {
  return Object.keys(VARIABLES);
}

export function isBuiltinProvider(id: string): boolean {
  return Object.hasOwn(VARIABLES, id);
}

export function keyVariablesOf(id: string): string[] {
  return (isBuiltinProvider(id) && VARIABLES[id]) || [];
}

/** Each provider and its part of the catalogue form one chunk. */
export function loadBuiltinProvider(id: string): Provider {
  return loadEntry<{ create(): Provider }>(`provider-${id}`).create();
}
