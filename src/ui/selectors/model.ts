import type { Api, Model } from "@earendil-works/pi-ai";
import type { TUI } from "@earendil-works/pi-tui";
import { errorMessage } from "../../base/errors.ts";
import { plainLine } from "../../base/plain-text.ts";
import { formatCount } from "../../base/quantities.ts";
import type { ModelRuntime } from "../../core/models/runtime.ts";
import { fuzzySearch, Picker } from "../dialogs/picker.ts";
import { theme } from "../theme/active.ts";

export type AnyModel = Model<Api>;
type ModelName = Pick<AnyModel, "provider" | "id">;

export function modelKey({ provider, id }: ModelName): string {
  return `${provider}/${id}`;
}

export function modelLabel({ provider, id }: ModelName): string {
  return `${plainLine(id)} ${theme.fg("dim", plainLine(provider))}`;
}

export const searchModels = fuzzySearch((model: AnyModel) => `${modelKey(model)} ${model.name}`);

function describeModel({ name, contextWindow, cost, reasoning, input }: AnyModel): string {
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
export class ModelSelectorComponent extends Picker<AnyModel> {
  constructor(
    tui: TUI,
    current: AnyModel | undefined,
    runtime: Pick<ModelRuntime, "getAvailable" | "getError">,
    scopedModels: readonly { model: AnyModel }[],
    onSelect: (model: AnyModel) => void,
    onCancel: () => void,
    query?: string,
    onSelectAsDefault?: (model: AnyModel) => void,
    defaultModel?: ModelName,
  ) {
    const is = (wanted: ModelName | undefined, model: AnyModel): boolean =>
      !!wanted && modelKey(wanted) === modelKey(model);
    const scoped = scopedModels.map(({ model }) => model);
    let showScoped = scoped.length > 0;
    let available: readonly AnyModel[] | undefined;
    let problem = runtime.getError();
    const show = (): void => {
      const searching = this.getSearchInput().getValue() !== "";
      this.setItems(showScoped ? scoped : (available ?? []), (model) => searching || is(current, model));
      tui.requestRender();
    };
    const switchScope = (): void => {
      showScoped = !showScoped;
      show();
    };
    super({
      title: () => (showScoped ? "Choose a model (scoped)" : "Choose a model"),
      description: problem && plainLine(problem),
      items: scoped,
      query,
      search: searchModels,
      initial: (model) => is(current, model),
      row: (model) => ({
        label: modelLabel(model),
        note: [is(current, model) && "current", is(defaultModel, model) && "default"].filter(Boolean).join(", "),
      }),
      detail: (model) => (model ? describeModel(model) : ""),
      emptyText: () => {
        if (!available) return problem ? plainLine(problem) : "Loading…";
        return available.length ? "No model matches" : "No provider has credentials yet. Use /login";
      },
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
    runtime.getAvailable().then(
      (models) => {
        available = models;
        if (!showScoped) show();
      },
      (error) => {
        problem = errorMessage(error);
        tui.requestRender();
      },
    );
  }
}
