import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { PierError } from "pier-agent";
import { contextSize } from "./catalogue.ts";
import { PROVIDER } from "./config.ts";
import { listModels, loadModel, type RouterModel, type Server, unloadModel } from "./server.ts";

const ACTIONS = { load: loadModel, unload: unloadModel };

function formatRows(models: RouterModel[]): string[] {
  const width = Math.max(...models.map(({ id }) => id.length));
  return models.map((model) => {
    const context = contextSize(model);
    const state = model.status.failed ? "failed to load" : model.status.value;
    return `${model.id.padEnd(width)}  ${state}${context ? `, context ${context}` : ""}`.replace(/\p{Cc}/gu, " ");
  });
}

async function act(
  ctx: ExtensionCommandContext,
  server: Server,
  verb: keyof typeof ACTIONS,
  id: string,
): Promise<void> {
  ctx.ui.setStatus("llama", `${verb}ing ${id}…`);
  try {
    await ACTIONS[verb](server, id);
  } finally {
    ctx.ui.setStatus("llama", undefined);
  }
  ctx.ui.notify(verb === "load" ? `Loaded ${id}. Choose it with /model, as ${PROVIDER}/${id}.` : `Unloaded ${id}.`);
}

export async function runCommand(words: string, ctx: ExtensionCommandContext, server: Server): Promise<void> {
  const [, verb = "", id = ""] = /^(\S*)\s*(.*)$/s.exec(words.trim()) ?? [];
  if ((verb === "load" || verb === "unload") && id) return act(ctx, server, verb, id);
  if (id || (verb !== "" && verb !== "list"))
    throw new PierError("BAD_USAGE", "usage: /llama [list | load <model> | unload <model>]");

  const models = await listModels(server);
  if (models.length === 0)
    return ctx.ui.notify(`${server.url} has no models. Start llama-server with --models-dir <folder>.`);
  const rows = formatRows(models);
  if (verb === "list" || !ctx.hasUI) return ctx.ui.notify(rows.join("\n"));
  const choice = await ctx.ui.select(`Load or unload a model at ${server.url}`, rows);
  const model = models[rows.indexOf(choice ?? "")];
  if (model) await act(ctx, server, model.status.value === "unloaded" ? "load" : "unload", model.id);
}
