import { findInitialModel, type InitialModelResult } from "../core/models/initial-model.ts";
import type { ChatModel } from "../core/models/provider-config.ts";
import type { ScopedModel } from "../core/models/scope.ts";
import { isThinkingLevel, type ThinkingLevel } from "../core/models/thinking.ts";
import type { SessionManager } from "../core/session/manager.ts";
import type { AgentSessionServices } from "./services.ts";

export interface ModelWishes {
  /** By default the conversation's last model, then the settings' default, then the first with credentials. */
  model?: ChatModel;
  thinkingLevel?: ThinkingLevel;
  /** The models to cycle through. */
  scopedModels?: ScopedModel[];
}

/** What the caller asked for comes first, then what the conversation last used, then the settings. */
export async function chooseModel(
  { modelRuntime, settingsManager: settings }: AgentSessionServices,
  conversation: SessionManager,
  wishes: ModelWishes,
): Promise<InitialModelResult> {
  const isContinuing = conversation.getLeafId() !== null;
  const recorded = isContinuing ? conversation.buildSessionContext() : undefined;
  const initial = await findInitialModel({
    modelRuntime,
    scopedModels: wishes.model ? [{ model: wishes.model }] : (wishes.scopedModels ?? []),
    sessionModel: (!wishes.model && recorded?.model) || undefined,
    defaultProvider: settings.getDefaultProvider(),
    defaultModelId: settings.getDefaultModel(),
    defaultThinkingLevel: settings.getDefaultThinkingLevel(),
    modelThinkingLevels: settings.getAllModelThinkingLevels(),
  });
  const hasLevel = isContinuing && conversation.getBranch().some(({ type }) => type === "thinking_level_change");
  const recordedLevel = hasLevel && isThinkingLevel(recorded?.thinkingLevel) ? recorded.thinkingLevel : undefined;
  return { ...initial, thinkingLevel: wishes.thinkingLevel ?? recordedLevel ?? initial.thinkingLevel };
}
