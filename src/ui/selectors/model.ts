import type { TUI } from "@earendil-works/pi-tui";
import { errorMessage } from "../../base/errors.ts";
import { plainLine } from "../../base/plain-text.ts";
import { formatCount } from "../../base/quantities.ts";
import { type ChatModel, modelReference } from "../../core/models/provider-config.ts";
import type { ModelRuntime } from "../../core/models/runtime.ts";
import { fuzzySearch, Picker } from "../dialogs/picker.ts";
import { theme } from "../theme/active.ts";

type ModelName = Pick<ChatModel, "provider" | "id">;

export function modelLabel({ provider, id, label }: ChatModel): string {
  return `${plainLine(id)} ${theme.fg("dim", plainLine(label ? `${provider} · ${label}` : provider))}`;
}

export const searchModels = fuzzySearch((model: ChatModel) => `${modelReference(model)} ${model.name}`);

function describeModel({ name, contextWindow, cost, reasoning, input }: ChatModel): string {
  const facts = [
    plainLine(name),
    `${formatCount(contextWindow)} context`,
    cost.input + cost.output > 0 && `$${cost.input} in, $${cost.output} out per million`,
    reasoning && "thinking",
    input.includes("image") && "images",
  ];
  return `\n${theme.fg("muted", facts.filter(Boolean).join(" · "))}`;
}

/** `/model`. It opens on the scoped models, if there are any, and Tab shows all that have credentials. */
export class ModelSelectorComponent extends Picker<ChatModel> {
  constructor(
    tui: TUI,
    current: ChatModel | undefined,
    runtime: Pick<ModelRuntime, "getAvailableSnapshot" | "getError" | "refresh">,
    scopedModels: readonly { model: ChatModel }[],
    onSelect: (model: ChatModel) => void,
    onCancel: () => void,
    query?: string,
    onSelectAsDefault?: (model: ChatModel) => void,
    defaultModel?: ModelName,
  ) {
    const is = (wanted: ModelName | undefined, model: ChatModel): boolean =>
      !!wanted && modelReference(wanted) === modelReference(model);
    const scoped = scopedModels.map(({ model }) => model);
    let showScoped = scoped.length > 0;
    let problem: string | undefined;
    const listed = (): readonly ChatModel[] => (showScoped ? scoped : runtime.getAvailableSnapshot());
    const switchScope = (): void => {
      showScoped = !showScoped;
      this.setItems(listed(), (model) => this.getSearchInput().getValue() !== "" || is(current, model));
    };
    super({
      title: () => (showScoped ? "Choose a model (scoped)" : "Choose a model"),
      items: listed(),
      query,
      search: searchModels,
      initial: (model) => is(current, model),
      row: (model) => ({
        label: modelLabel(model),
        note: [is(current, model) && "current", is(defaultModel, model) && "default"].filter(Boolean).join(", "),
      }),
      detail: (model) => (problem ? `\n${theme.fg("warning", plainLine(problem))}` : model ? describeModel(model) : ""),
      emptyText: () => (listed().length ? "No model matches" : "No provider has credentials yet. Use /login"),
      actions: [
        ...(scoped.length ? [{ key: "tui.input.tab", hint: "scoped or all", run: switchScope } as const] : []),
        {
          key: "app.models.save",
          hint: onSelectAsDefault && "save as default",
          run: (model) => model && onSelectAsDefault?.(model),
        },
      ],
      onSelect,
      onCancel,
    });
    // The list opens at once, and takes in what a changed models.json or a provider's own list adds.
    void runtime
      .refresh()
      .then(() => runtime.getError(), errorMessage)
      .then((error) => {
        problem = error;
        const selected = this.selected;
        this.setItems(listed(), (model) => is(selected ?? current, model));
        tui.requestRender();
      });
  }
}
