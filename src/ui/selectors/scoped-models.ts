import { type ChatModel, modelReference } from "../../core/models/provider-config.ts";
import { Picker } from "../dialogs/picker.ts";
import { theme } from "../theme/active.ts";
import { modelLabel, searchModels } from "./model.ts";

/** `provider/id` in cycling order, or null for every model. */
type Scope = string[] | null;

export interface ScopeCallbacks {
  /** For this run. */
  onChange: (scope: Scope) => void;
  /** For settings. */
  onPersist: (scope: Scope) => void;
  onCancel: () => void;
}

/** `/scoped-models`: which models the cycling keys go through, and in what order. */
export class ScopedModelsSelectorComponent extends Picker<ChatModel> {
  constructor(
    { allModels, enabledModelIds }: { allModels: ChatModel[]; enabledModelIds: Scope },
    callbacks: ScopeCallbacks,
  ) {
    let chosen = new Set(enabledModelIds);
    let saved = true;
    const scope = (): Scope => (chosen.size ? [...chosen] : null);
    const ordered = (): ChatModel[] => {
      const ranks = new Map([...chosen].map((key, rank) => [key, rank]));
      const rankOf = (model: ChatModel): number => ranks.get(modelReference(model)) ?? ranks.size;
      return allModels.toSorted((a, b) => rankOf(a) - rankOf(b));
    };
    const choose = (keys: string[]): void => {
      chosen = new Set(keys);
      saved = false;
      this.setItems(ordered());
      callbacks.onChange(scope());
    };
    const switchTo = (on: boolean, models: readonly ChatModel[]): void => {
      const keys = new Set(models.map(modelReference));
      choose(on ? [...chosen, ...keys] : [...chosen].filter((key) => !keys.has(key)));
    };
    const toggle = (model: ChatModel, group = [model]): void => switchTo(!chosen.has(modelReference(model)), group);
    const move = (step: number) => (model: ChatModel | undefined) => {
      const keys = [...chosen];
      const from = model ? keys.indexOf(modelReference(model)) : -1;
      if (from < 0 || from + step < 0) return;
      keys.splice(from + step, 0, ...keys.splice(from, 1));
      choose(keys);
    };
    const save = (): void => {
      saved = true;
      callbacks.onPersist(scope());
    };
    const siblingsOf = ({ provider }: ChatModel): ChatModel[] =>
      allModels.filter((model) => model.provider === provider);
    super({
      title: () => `Models to cycle through: ${chosen.size || "all"}${saved ? "" : " (not saved)"}`,
      items: ordered(),
      search: searchModels,
      row: (model) => ({
        label: `${chosen.has(modelReference(model)) ? theme.fg("success", "●") : theme.fg("dim", "○")} ${modelLabel(model)}`,
      }),
      verb: "switch",
      actions: [
        { key: "app.models.save", hint: "save", run: save },
        { key: "app.models.enableAll", hint: "all", run: () => switchTo(true, this.list.items) },
        { key: "app.models.clearAll", hint: "none", run: () => switchTo(false, this.list.items) },
        {
          key: "app.models.toggleProvider",
          hint: "provider",
          run: (model) => model && toggle(model, siblingsOf(model)),
        },
        { key: "app.models.reorderUp", hint: "earlier", run: move(-1) },
        { key: "app.models.reorderDown", hint: "later", run: move(1) },
      ],
      onSelect: toggle,
      onCancel: callbacks.onCancel,
    });
  }
}
