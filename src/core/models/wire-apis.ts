import type { ProviderStreams } from "@earendil-works/pi-ai";
import { lazyApi } from "@earendil-works/pi-ai/api/lazy";

/** Each protocol is a chunk of its own, with the vendor's SDK behind it. */
const PROTOCOLS: Record<string, () => Promise<ProviderStreams>> = {
  "openai-completions": () => import("@earendil-works/pi-ai/api/openai-completions"),
  "openai-responses": () => import("@earendil-works/pi-ai/api/openai-responses"),
  "anthropic-messages": () => import("@earendil-works/pi-ai/api/anthropic-messages"),
  "google-generative-ai": () => import("@earendil-works/pi-ai/api/google-generative-ai"),
};

/** pi-ai's registry has the rarer protocols, and those that extensions add to it. */
async function findRegistered(api: string): Promise<ProviderStreams> {
  const { getApiProvider, getApiProviders } = await import("@earendil-works/pi-ai/compat");
  const known = (): string =>
    getApiProviders()
      .map((provider) => provider.api)
      .join(", ");
  const found = getApiProvider(api);
  if (!found) throw new Error(`"${api}" is not a known api. Use one of: ${known()}`);
  return found;
}

export function wireApi(api: string): ProviderStreams {
  return lazyApi(() => (Object.hasOwn(PROTOCOLS, api) && PROTOCOLS[api]?.()) || findRegistered(api));
}
