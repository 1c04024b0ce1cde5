import type { OAuthCredentials, Provider, ProviderStreams, StreamOptions } from "@earendil-works/pi-ai";
import { composeAuth } from "./compose-auth.ts";
import { composeModels, overlay } from "./compose-models.ts";
import type { ChatModel, Endpoint, ProviderConfig, ProviderEntry, ProviderModelConfig } from "./provider-config.ts";
import { wireApi } from "./wire-apis.ts";

/** Everything that has a say in one provider, from the bottom up. */
export interface ProviderLayers {
  id: string;
  /** A built-in provider, or a complete one from an extension. */
  base?: Provider;
  isBaseBuiltin: boolean;
  entry?: ProviderEntry;
  registered?: ProviderConfig;
  /** What the last refresh learnt about the extension's models and the signed-in account. */
  live: { models?: ProviderModelConfig[]; account?: OAuthCredentials };
}

/** The `fetch` that pi-ai's own implementation of a protocol should use, if any. */
export type FetchFor = (api: string) => StreamOptions["fetch"];

const NO_MODELS: readonly ChatModel[] = [];

function endpointOf({ entry, registered }: ProviderLayers): Endpoint {
  return overlay<Endpoint>({ ...entry, models: undefined }, { ...registered, models: undefined });
}

/** Composes again only when a layer has new models, so that the list keeps its identity and can be indexed. */
function modelLister(layers: ProviderLayers): () => readonly ChatModel[] {
  const { id, base, entry, registered } = layers;
  let last: { from: readonly ChatModel[]; live: ProviderLayers["live"]; models: readonly ChatModel[] } | undefined;
  return () => {
    const from = base?.getModels() ?? NO_MODELS;
    const { live } = layers;
    if (last?.from === from && last.live === live) return last.models;
    const models = composeModels(id, from, entry, live.models ? { ...registered, models: live.models } : registered);
    const adapted = live.account && registered?.oauth?.modifyModels?.([...models], live.account);
    last = { from, live, models: adapted ?? models };
    return last.models;
  };
}

function modelRefresher(layers: ProviderLayers): Provider["refreshModels"] {
  const { base, registered } = layers;
  if (!base?.refreshModels && !registered?.refreshModels && !registered?.oauth?.modifyModels) return undefined;
  return async (context) => {
    await base?.refreshModels?.(context);
    const models = await registered?.refreshModels?.(context);
    const account = context.credential?.type === "oauth" ? context.credential : undefined;
    await context.publish({
      update() {
        layers.live = { models: models ?? layers.live.models, account };
      },
    });
  };
}

/** Who speaks to a model. An extension's own code gets no `fetch` from us: it may expect all of the standard one. */
function findSpeaker(layers: ProviderLayers, api: string): { streams: ProviderStreams; isPiAi: boolean } {
  const { base, registered } = layers;
  if (registered?.streamSimple && registered.api === api) {
    const streamSimple = registered.streamSimple.bind(registered);
    return { streams: { stream: streamSimple, streamSimple }, isPiAi: false };
  }
  if (base && (base.chatApis?.includes(api) || base.getModels().some((model) => model.api === api))) {
    return { streams: base, isPiAi: layers.isBaseBuiltin };
  }
  return { streams: wireApi(api), isPiAi: true };
}

export function composeProvider(layers: ProviderLayers, fetchFor: FetchFor): Provider {
  const { id, base, registered } = layers;
  const endpoint = endpointOf(layers);
  const getModels = modelLister(layers);
  const send =
    (method: "stream" | "streamSimple"): ProviderStreams["streamSimple"] =>
    (model, context, options) => {
      const { streams, isPiAi } = findSpeaker(layers, model.api);
      const fetch = options?.fetch ?? (isPiAi ? fetchFor(model.api) : undefined);
      return streams[method](model, context, { ...options, fetch });
    };
  return {
    id,
    name: endpoint.name ?? base?.name ?? registered?.oauth?.name ?? id,
    baseUrl: endpoint.baseUrl ?? base?.baseUrl,
    headers: base?.headers,
    auth: composeAuth(id, base?.auth, endpoint, registered?.oauth),
    getModels,
    getDefaultModelId: () => registered?.getDefaultModelId?.() ?? base?.getDefaultModelId?.(),
    refreshModels: modelRefresher(layers),
    refreshModelsAuth: base?.refreshModelsAuth,
    filterModels: base?.filterModels?.bind(base),
    stream: send("stream") as Provider["stream"],
    streamSimple: send("streamSimple"),
  };
}
