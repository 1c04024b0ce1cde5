import type { AutocompleteItem } from "@earendil-works/pi-tui";
import { PierError } from "../../../base/errors.ts";
import { plainLine } from "../../../base/plain-text.ts";
import { noModelError } from "../../../core/models/guidance.ts";
import { findExactModelReferenceMatch } from "../../../core/models/match.ts";
import { type ChatModel, modelReference } from "../../../core/models/provider-config.ts";
import type { ThinkingLevel } from "../../../core/models/thinking.ts";
import { ModelSelectorComponent, searchModels } from "../../../ui/selectors/model.ts";
import { ScopedModelsSelectorComponent } from "../../../ui/selectors/scoped-models.ts";
import { ThinkingSelectorComponent } from "../../../ui/selectors/thinking.ts";
import type { App } from "../app.ts";
import { showDialog } from "../screen/dialogs.ts";
import { confirmDone } from "../screen/notices.ts";
import { confirmSaved } from "./saved.ts";

const MAX_COMPLETIONS = 50;

interface Choice<Value> {
  value: Value;
  persist?: boolean;
}

function pickModel({ screen, runtime }: App, query: string): Promise<Choice<ChatModel> | undefined> {
  const { model, modelRuntime, scopedModels, settingsManager } = runtime.session;
  const saved = { provider: settingsManager.getDefaultProvider() ?? "", id: settingsManager.getDefaultModel() ?? "" };
  return showDialog<Choice<ChatModel>>(screen, (done, cancel) => {
    const choose = (value: ChatModel): void => done({ value });
    const save = (value: ChatModel): void => done({ value, persist: true });
    return new ModelSelectorComponent(
      screen.tui,
      model,
      modelRuntime,
      scopedModels,
      choose,
      cancel,
      query,
      save,
      saved,
    );
  });
}

export async function chooseModel(app: App, query: string): Promise<void> {
  const { session } = app.runtime;
  await session.modelRuntime.refresh({ allowNetwork: false });
  const named = query ? findExactModelReferenceMatch(query, await session.modelRuntime.getAvailable()) : undefined;
  const choice = named ? { value: named } : await pickModel(app, query);
  if (!choice) return;
  await session.setModel(choice.value, { persist: choice.persist });
  confirmSaved(app, `${choice.persist ? "Default model" : "Model"}: ${modelReference(choice.value)}`);
}

export async function completeModel({ runtime }: App, typed: string): Promise<AutocompleteItem[]> {
  const available = await runtime.session.modelRuntime.getAvailable();
  if (available.some((model) => modelReference(model) === typed)) return [];
  return searchModels(available, typed)
    .slice(0, MAX_COMPLETIONS)
    .map((model) => ({
      value: plainLine(modelReference(model)),
      label: plainLine(model.id),
      description: plainLine(model.provider),
    }));
}

export async function chooseThinking(app: App, typed: string): Promise<void> {
  const { session } = app.runtime;
  if (!session.model) throw noModelError();
  const levels = session.getAvailableThinkingLevels();
  const named = levels.find((level) => level === typed.toLowerCase());
  if (typed && !named) {
    throw new PierError("UNKNOWN_THINKING_LEVEL", `${modelReference(session.model)} has no thinking level "${typed}"`, {
      hint: `choose from ${levels.join(", ")}`,
    });
  }
  const saved = session.settingsManager.getDefaultThinkingLevel();
  const choice = named
    ? { value: named }
    : await showDialog<Choice<ThinkingLevel>>(app.screen, (done, cancel) => {
        const save = (value: ThinkingLevel): void => done({ value, persist: true });
        return new ThinkingSelectorComponent(
          session.thinkingLevel,
          levels,
          (value) => done({ value }),
          cancel,
          save,
          saved,
        );
      });
  if (!choice) return;
  session.setThinkingLevel(choice.value, { persist: choice.persist });
  confirmSaved(app, `${choice.persist ? "Default thinking" : "Thinking"}: ${choice.value}`);
}

export function completeThinking({ runtime }: App, typed: string): AutocompleteItem[] {
  const levels = runtime.session.getAvailableThinkingLevels();
  return levels.filter((level) => level.startsWith(typed) && level !== typed).map((value) => ({ value, label: value }));
}

export async function chooseScope(app: App): Promise<void> {
  const { session } = app.runtime;
  const allModels = [...(await session.modelRuntime.getAvailable())];
  if (allModels.length === 0) throw noModelError();
  const before = new Map(session.scopedModels.map((scoped) => [modelReference(scoped.model), scoped]));
  const byKey = new Map(allModels.map((model) => [modelReference(model), { model }]));
  const withLevel = (key: string): string => [key, before.get(key)?.thinkingLevel].filter(Boolean).join(":");
  await showDialog(
    app.screen,
    (_done, onCancel) =>
      new ScopedModelsSelectorComponent(
        { allModels, enabledModelIds: before.size > 0 ? [...before.keys()] : null },
        {
          onCancel,
          onChange: (keys) =>
            session.setScopedModels((keys ?? []).flatMap((key) => before.get(key) ?? byKey.get(key) ?? [])),
          onPersist(keys) {
            session.settingsManager.setEnabledModels(keys?.map(withLevel));
            confirmSaved(app, "Saved the models to cycle through");
          },
        },
      ),
  );
}

export async function cycleModel({ screen, runtime }: App, direction: "forward" | "backward"): Promise<void> {
  const next = await runtime.session.cycleModel(direction);
  confirmDone(screen, next ? `Model: ${modelReference(next.model)}` : "There is no other model to switch to");
}
