import { isJsonObject, type JsonPath } from "../../base/jsonc.ts";
import type { ChatModel, Endpoint, ProviderEntry, ProviderModelConfig } from "./provider-config.ts";

const FREE = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
const DEFAULT_TRAITS = { reasoning: false, input: ["text"], contextWindow: 128_000, maxTokens: 16_384, cost: FREE };

/** Objects merge field by field; any other value that is given replaces the one below. */
export function overlay<Value>(below: Value, above: unknown): Value {
  if (!isJsonObject(below) || !isJsonObject(above)) return (above === undefined ? below : above) as Value;
  const changed = Object.entries(above).map(([key, value]) => [key, overlay(below[key], value)]);
  return { ...below, ...Object.fromEntries(changed) };
}

export const isChatModel = (model: ProviderModelConfig): boolean => (model.type ?? "chat") === "chat";

/** The first reason why a declaration could not be reached. `hasEndpoint`: the provider has an address already. */
export function checkDeclaredModels(
  declared: Endpoint,
  hasEndpoint: boolean,
): { keys: JsonPath; message: string } | undefined {
  for (const [index, model] of (declared.models ?? []).entries()) {
    if (!isChatModel(model)) continue;
    const keys = ["models", index];
    if (typeof model.id !== "string" || !model.id) return { keys, message: 'a model needs an "id"' };
    const missing = (["baseUrl", "api"] as const).find((field) => !hasEndpoint && !model[field] && !declared[field]);
    if (missing) return { keys, message: `${model.id} needs "${missing}", on itself or on its provider` };
  }
  return undefined;
}

/** Where a new model is served unless it says otherwise: as its namesake is, or else as its provider's first model. */
function defineModels(provider: string, declared: Endpoint, siblings: readonly ChatModel[]): ChatModel[] {
  const namesakes = new Map(siblings.map((model) => [model.id, model]));
  return (declared.models ?? []).filter(isChatModel).map(({ headers: _sentPerRequest, ...model }) => {
    const like = namesakes.get(model.id) ?? siblings[0];
    const place = { api: declared.api ?? like?.api, baseUrl: declared.baseUrl ?? like?.baseUrl };
    return overlay({ id: model.id, name: model.id, provider, ...place, ...DEFAULT_TRAITS }, model) as ChatModel;
  });
}

function withBaseUrl(models: readonly ChatModel[], baseUrl: string | undefined): readonly ChatModel[] {
  return baseUrl ? models.map((model) => ({ ...model, baseUrl })) : models;
}

function applyEntry(provider: string, base: readonly ChatModel[], entry: ProviderEntry): ChatModel[] {
  const { baseUrl, compat } = entry;
  const inherited = withBaseUrl(base, baseUrl).map((model) => (compat ? overlay(model, { compat }) : model));
  const added = defineModels(provider, entry, inherited)
    .filter((model) => model.api && model.baseUrl)
    .map((model) => (compat ? { ...model, compat: overlay(compat, model.compat) } : model));
  return [...new Map([...inherited, ...added].map((model) => [model.id, model])).values()];
}

/** A provider's own models, then its entry in models.json, then an extension's changes, then `modelOverrides`. */
export function composeModels(
  provider: string,
  base: readonly ChatModel[],
  entry: ProviderEntry | undefined,
  registered: Endpoint | undefined,
): readonly ChatModel[] {
  let models = entry ? applyEntry(provider, base, entry) : base;
  if (registered?.models) {
    models = defineModels(provider, overlay({ baseUrl: entry?.baseUrl, api: entry?.api }, registered), models);
  } else {
    models = withBaseUrl(models, registered?.baseUrl);
  }
  const overrides = new Map(Object.entries(entry?.modelOverrides ?? {}));
  if (overrides.size === 0) return models;
  return models.map((model) => overlay(model, { ...overrides.get(model.id), headers: undefined }));
}
