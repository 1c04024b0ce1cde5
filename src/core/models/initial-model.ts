import { isBuiltinProvider } from "./builtin.ts";
import { matchExactly, pickBest } from "./match.ts";
import { type ChatModel, modelReference } from "./provider-config.ts";
import type { ModelRuntime } from "./runtime.ts";
import type { ScopedModel } from "./scope.ts";
import { DEFAULT_THINKING_LEVEL, type ThinkingLevel } from "./thinking.ts";

export interface InitialModelOptions {
  scopedModels: ScopedModel[];
  /** Accepted as in Pi. `sessionModel` is what decides. */
  isContinuing?: boolean;
  sessionModel?: { provider: string; modelId: string };
  defaultProvider?: string;
  defaultModelId?: string;
  defaultThinkingLevel?: ThinkingLevel;
  /** Keyed by `provider/id`. */
  modelThinkingLevels?: Record<string, ThinkingLevel>;
  modelRuntime: ModelRuntime;
}

export interface InitialModelResult {
  model: ChatModel | undefined;
  thinkingLevel: ThinkingLevel;
  /** Why this is not the model that the session or the settings name. The user must see it. */
  fallbackMessage: string | undefined;
}

/** Families that suit coding, best first. Naming no version keeps the choice current as the catalogue changes. */
const PREFERRED_FAMILIES = [
  /claude-sonnet-[\d.-]+$/,
  /gpt-[\d.]+-sol$/,
  /gemini-pro-latest$|gemini-[\d.]+-pro(-preview)?$/,
  /grok-[\d.]+$/,
  /kimi-k[\d.p]+$/i,
  /glm-[\d.p]+$/i,
  /deepseek-v[\d.]+-pro$/i,
  /mistral-medium-latest$/,
];

/** The provider's own recommendation; else for a built-in one the best of a preferred family; else its first model. */
export function findProviderDefault(
  runtime: ModelRuntime,
  provider: string,
  models: readonly ChatModel[] = runtime.getAvailableSnapshot(provider),
): ChatModel | undefined {
  const own = models.filter((model) => model.provider === provider);
  const recommended = runtime.getProvider(provider)?.getDefaultModelId?.();
  const families = isBuiltinProvider(provider) ? PREFERRED_FAMILIES : [];
  const family = families.map((pattern) => own.filter(({ id }) => pattern.test(id))).find((found) => found.length > 0);
  return own.find((model) => model.id === recommended) ?? pickBest(family ?? []) ?? own[0];
}

function findUsable(runtime: ModelRuntime, provider: string | undefined, id: string): ChatModel | undefined {
  if (!provider) return matchExactly(id, runtime.getAvailableSnapshot())[0];
  return runtime.hasConfiguredAuth(provider) ? runtime.getModel(provider, id) : undefined;
}

function explainAbsence(runtime: ModelRuntime, provider: string | undefined, id: string | undefined): string {
  const name = [provider, id].filter(Boolean).join("/");
  if (provider && !runtime.getProvider(provider)) return `${name} is unavailable: no provider has that name`;
  if (provider && !runtime.hasConfiguredAuth(provider)) return `${name} is unavailable: ${provider} has no credentials`;
  return `${name} is unavailable: ${(provider && runtime.getListError(provider)) ?? "no such model is listed"}`;
}

/** The saved default. Without it, only its own provider may stand in: nobody chose to send code anywhere else. */
function findDefault(options: InitialModelOptions): { model?: ChatModel; problem?: string } {
  const { modelRuntime: runtime, defaultProvider, defaultModelId } = options;
  const saved = defaultModelId ? findUsable(runtime, defaultProvider, defaultModelId) : undefined;
  if (saved) return { model: saved };
  const problem = (): string => `the default model ${explainAbsence(runtime, defaultProvider, defaultModelId)}`;
  if (defaultProvider) {
    const model = findProviderDefault(runtime, defaultProvider);
    return { model, problem: model && !defaultModelId ? undefined : problem() };
  }
  if (defaultModelId) return { problem: problem() };
  for (const provider of runtime.getConfiguredProviderIds()) {
    const model = findProviderDefault(runtime, provider);
    if (model) return { model };
  }
  return {};
}

/** The model to start with when no flag names one: the session's, then the scope's, then the default. */
export async function findInitialModel(options: InitialModelOptions): Promise<InitialModelResult> {
  const { modelRuntime: runtime, scopedModels, sessionModel, defaultProvider, defaultModelId } = options;
  await runtime.ready();
  const resumed = sessionModel && findUsable(runtime, sessionModel.provider, sessionModel.modelId);
  const isDefault = ({ model }: ScopedModel): boolean =>
    model.provider === defaultProvider && model.id === defaultModelId;
  const scoped = resumed ? undefined : (scopedModels.find(isDefault) ?? scopedModels[0]);
  const chosen = resumed ?? scoped?.model;
  const { model, problem } = chosen ? { model: chosen, problem: undefined } : findDefault(options);

  const lost = sessionModel && !resumed && explainAbsence(runtime, sessionModel.provider, sessionModel.modelId);
  const problems = [lost && `this session's model ${lost}`, problem].filter(Boolean);
  const outcome = model ? [`using ${modelReference(model)}`] : [];
  const savedLevel = model && options.modelThinkingLevels?.[modelReference(model)];
  return {
    model,
    thinkingLevel: scoped?.thinkingLevel ?? savedLevel ?? options.defaultThinkingLevel ?? DEFAULT_THINKING_LEVEL,
    fallbackMessage: problems.length > 0 ? [...problems, ...outcome].join("; ") : undefined,
  };
}
