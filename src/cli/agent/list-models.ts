import { noModelError } from "../../core/models/guidance.ts";
import { compareIds } from "../../core/models/match.ts";
import { type ChatModel, modelReference } from "../../core/models/provider-config.ts";
import type { ModelRuntime } from "../../core/models/runtime.ts";
import { note, print, printDiagnostics, printTable } from "../output.ts";

function inListOrder(a: ChatModel, b: ChatModel): number {
  return compareIds(a.provider, b.provider) || (a.rank ?? 0) - (b.rank ?? 0) || compareIds(a.id, b.id);
}

/** `16.4K` or `1M`, exactly as Pi's table has it, because scripts read that table. */
function formatTokens(count: number): string {
  if (count < 1000) return String(count);
  const [value, unit] = count < 1e6 ? [count / 1000, "K"] : [count / 1e6, "M"];
  return `${Number.isInteger(value) ? value : value.toFixed(1)}${unit}`;
}

async function search(models: ChatModel[], query: string): Promise<ChatModel[]> {
  const { fuzzyFilter } = await import("@earendil-works/pi-tui");
  return fuzzyFilter(models, query, modelReference);
}

/** `--list-models`: the models that have credentials. */
export async function listModels(runtime: ModelRuntime, query?: string): Promise<void> {
  for (const fault of runtime.getFileErrors()) throw fault;
  const available = [...(await runtime.getAvailable())];
  const problems = runtime.getProviderIds().flatMap((provider) => runtime.getListError(provider) ?? []);
  printDiagnostics(problems.map((message) => ({ type: "warning", message })));
  if (available.length === 0) return note(`No model is connected. ${noModelError().detail}`);
  const models = query ? await search(available, query) : available;
  if (models.length === 0) return print(`No connected model matches "${query}".`);
  const yesOrNo = (value: boolean): string => (value ? "yes" : "no");
  printTable(
    ["provider", "model", "context", "max-out", "thinking", "images"],
    models
      .sort(inListOrder)
      .map((model) => [
        model.provider,
        model.id,
        formatTokens(model.contextWindow),
        formatTokens(model.maxTokens),
        yesOrNo(model.reasoning),
        yesOrNo(model.input.includes("image")),
      ]),
  );
}
