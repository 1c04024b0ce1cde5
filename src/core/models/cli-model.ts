import { type Match, matchExactly, matchModels, splitProvider, splitThinkingLevel } from "./match.ts";
import { type ChatModel, modelReference } from "./provider-config.ts";
import type { ModelRuntime } from "./runtime.ts";
import type { ThinkingLevel } from "./thinking.ts";

export interface ResolveCliModelOptions {
  cliProvider?: string;
  cliModel?: string;
  cliThinking?: ThinkingLevel;
  /** A key comes with the request, so stored credentials say nothing about which provider is meant. */
  inlineApiKey?: boolean;
  modelRuntime: ModelRuntime;
}

export interface ResolveCliModelResult {
  model: ChatModel | undefined;
  thinkingLevel?: ThinkingLevel;
  warning: string | undefined;
  error: string | undefined;
}

const NOTHING: ResolveCliModelResult = { model: undefined, warning: undefined, error: undefined };

function fromMatch({ models, thinkingLevel }: Match, text: string): ResolveCliModelResult {
  if (models.every((model) => model.provider === models[0]?.provider)) {
    return { ...NOTHING, model: models[0], thinkingLevel };
  }
  return {
    ...NOTHING,
    error: `several providers offer "${text}"; choose one: ${models.map(modelReference).join(", ")}`,
  };
}

/** A provider often serves models that no catalogue has yet, so an unknown id is passed on to it. */
function resolveWithin(runtime: ModelRuntime, provider: string, text: string): ResolveCliModelResult {
  const known = runtime.getModel(provider, text);
  if (known) return { ...NOTHING, model: known };
  const models = runtime.getModels(provider);
  const match = matchModels(text, models);
  if (match) return fromMatch(match, text);
  const { name: id, thinkingLevel } = splitThinkingLevel(text);
  const [template] = models;
  if (!template || !id)
    return { ...NOTHING, error: runtime.getListError(provider) ?? `${provider} has no model "${id}"` };
  return {
    ...NOTHING,
    model: { ...template, id, name: id, reasoning: template.reasoning || (thinkingLevel ?? "off") !== "off" },
    thinkingLevel,
    warning: `${provider} lists no model "${id}"; asking for it anyway, with the limits and prices of ${template.id}`,
  };
}

/** What `--provider` and `--model` select. Models that have credentials are searched before the catalogue. */
export function resolveCliModel(options: ResolveCliModelOptions): ResolveCliModelResult {
  const { cliProvider, cliModel, inlineApiKey, modelRuntime: runtime } = options;
  if (!cliModel) return cliProvider ? { ...NOTHING, error: "--provider needs --model as well" } : NOTHING;
  const providers = runtime.getProviderIds();
  if (cliProvider) {
    const named = providers.find((id) => id.toLowerCase() === cliProvider.toLowerCase());
    if (!named) return { ...NOTHING, error: `there is no provider named "${cliProvider}"` };
    const text = runtime.getModel(named, cliModel) ? cliModel : splitProvider(cliModel, [named]).rest;
    return resolveWithin(runtime, named, text);
  }

  const { provider, rest } = splitProvider(cliModel, providers);
  if (provider && (inlineApiKey || runtime.hasConfiguredAuth(provider))) return resolveWithin(runtime, provider, rest);
  const usable = inlineApiKey ? [] : runtime.getAvailableSnapshot();
  if (provider) {
    // A gateway's ids look like `vendor/model` too.
    const { name, thinkingLevel } = splitThinkingLevel(cliModel);
    const models = matchExactly(name, usable);
    if (models.length === 0) return resolveWithin(runtime, provider, rest);
    const result = fromMatch({ models, thinkingLevel }, cliModel);
    return {
      ...result,
      warning: result.model && `${provider} has no credentials; using ${modelReference(result.model)}`,
    };
  }
  const match = matchModels(cliModel, usable) ?? matchModels(cliModel, runtime.getModels());
  return match ? fromMatch(match, cliModel) : { ...NOTHING, error: `no model matches "${cliModel}"` };
}
