import type { Api, Model } from "@earendil-works/pi-ai";
import { clampThinkingLevel, getSupportedThinkingLevels, modelsAreEqual } from "@earendil-works/pi-ai/models";
import type { ModelSelectSource } from "../extensions/types.ts";
import { noCredentialsError, noModelError } from "../models/guidance.ts";
import { DEFAULT_THINKING_LEVEL } from "../models/thinking.ts";
import type { SessionCore } from "./core.ts";
import type { ModelCycleResult, ModelMutationOptions } from "./session-types.ts";
import type { ScopedModel, ThinkingLevel } from "./types.ts";

export async function hasCredentials({ models }: SessionCore, { provider }: Model<Api>): Promise<boolean> {
  return models.hasConfiguredAuth(provider) || (await models.checkAuth(provider)) !== undefined;
}

export async function requireUsableModel(core: SessionCore, model = core.agent.state.model): Promise<void> {
  if (!model) throw noModelError();
  if (!(await hasCredentials(core, model)))
    throw noCredentialsError(model.provider, core.models.getProviderAuthStatus(model.provider));
}

export function fitThinkingLevel(model: Model<Api> | undefined, level: ThinkingLevel): ThinkingLevel {
  return model ? clampThinkingLevel(model, level) : "off";
}

export function availableThinkingLevels({ agent }: SessionCore): ThinkingLevel[] {
  return agent.state.model ? getSupportedThinkingLevels(agent.state.model) : ["off"];
}

/** Makes the current branch name the selected model and thinking level, so that a resume finds them. */
export function recordSelection({ agent, sessionManager }: SessionCore): void {
  const { model, thinkingLevel } = agent.state;
  const branch = sessionManager.getBranch();
  const named = branch.findLast((entry) => entry.type === "model_change");
  if (model && (named?.provider !== model.provider || named.modelId !== model.id)) {
    sessionManager.appendModelChange(model.provider, model.id);
  }
  if (branch.findLast((entry) => entry.type === "thinking_level_change")?.thinkingLevel !== thinkingLevel) {
    sessionManager.appendThinkingLevelChange(thinkingLevel);
  }
}

export function setThinkingLevel(core: SessionCore, wanted: ThinkingLevel, options?: ModelMutationOptions): void {
  const { state } = core.agent;
  const previousLevel = state.thinkingLevel;
  const level = fitThinkingLevel(state.model, wanted);
  if (options?.persist) core.settings.setDefaultThinkingLevel(wanted);
  if (level === previousLevel) return;
  state.thinkingLevel = level;
  core.sessionManager.appendThinkingLevelChange(level);
  core.emit({ type: "thinking_level_changed", level });
  void core.runner.emit({ type: "thinking_level_select", level, previousLevel });
}

export function cycleThinkingLevel(core: SessionCore, options?: ModelMutationOptions): ThinkingLevel | undefined {
  const levels = availableThinkingLevels(core);
  const next = levels[(levels.indexOf(core.agent.state.thinkingLevel) + 1) % levels.length];
  if (!next || !core.agent.state.model?.reasoning) return undefined;
  setThinkingLevel(core, next, options);
  return next;
}

async function select(
  core: SessionCore,
  choice: ScopedModel,
  source: ModelSelectSource,
  options?: ModelMutationOptions,
): Promise<void> {
  const { settings, agent } = core;
  const { model } = choice;
  const previousModel = agent.state.model as Model<Api> | undefined;
  // The "off" of a model that cannot think was never the user's choice, so it does not carry over.
  const carried = previousModel?.reasoning
    ? agent.state.thinkingLevel
    : (settings.getDefaultThinkingLevel() ?? DEFAULT_THINKING_LEVEL);
  agent.state.model = model;
  core.sessionManager.appendModelChange(model.provider, model.id);
  if (options?.persist) settings.setDefaultModelAndProvider(model.provider, model.id);
  setThinkingLevel(core, choice.thinkingLevel ?? settings.getModelThinkingLevel(model.provider, model.id) ?? carried);
  if (!modelsAreEqual(previousModel, model))
    await core.runner.emit({ type: "model_select", model, previousModel, source });
}

export async function setModel(core: SessionCore, model: Model<Api>, options?: ModelMutationOptions): Promise<void> {
  await requireUsableModel(core, model);
  await select(core, { model }, "set", options);
}

/** Undefined when there is no other model to go to. */
export async function cycleModel(
  core: SessionCore,
  direction: "forward" | "backward",
  options?: ModelMutationOptions,
): Promise<ModelCycleResult | undefined> {
  const { models, scopedModels, agent } = core;
  const isScoped = scopedModels.length > 0;
  const choices: ScopedModel[] = isScoped
    ? scopedModels.filter(({ model }) => models.hasConfiguredAuth(model.provider))
    : (await models.getAvailable()).map((model) => ({ model }));
  const at = choices.findIndex(({ model }) => modelsAreEqual(agent.state.model, model));
  const next = choices.at(direction === "forward" ? (at + 1) % choices.length : Math.max(at, 0) - 1);
  if (!next || modelsAreEqual(agent.state.model, next.model)) return undefined;
  await select(core, next, "cycle", options);
  return { model: next.model, thinkingLevel: agent.state.thinkingLevel, isScoped };
}

/** Picks up a new address or new limits for the selected model after its provider changed. */
export function refreshModel({ agent: { state }, models }: SessionCore): void {
  if (state.model) state.model = models.getModel(state.model.provider, state.model.id) ?? state.model;
}
