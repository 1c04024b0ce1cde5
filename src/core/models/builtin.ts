import type { Provider } from "@earendil-works/pi-ai";
import { loadEntry } from "../../base/bundle.ts";
import variablesByProvider from "./builtin-providers.json" with { type: "json" };
import type { ProviderEntry } from "./provider-config.ts";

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
export function loadBuiltinProvider(id: string, options?: object): Provider {
  return loadEntry<{ create(options?: object): Provider }>(`provider-${id}`).create(options);
}

export function isRadiusGateway(entry: ProviderEntry | undefined): entry is ProviderEntry & { baseUrl: string } {
  return entry?.oauth === "radius" && URL.canParse(entry.baseUrl ?? "");
}

/** A self-hosted Radius, whose sign-in and model list must go to it and not to the public one. */
export function loadRadiusGateway(id: string, { name = id, baseUrl }: { name?: string; baseUrl: string }): Provider {
  return loadBuiltinProvider("radius", { id, name, gateway: baseUrl.replace(/\/v1\/?$/, "") });
}
