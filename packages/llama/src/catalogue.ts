import type { ProviderModelConfig } from "@earendil-works/pi-coding-agent";
import { isLoaded, listModels, type RouterModel, readProps, type Server } from "./server.ts";

/** For a model that has not been loaded and has no `--ctx-size`: the router does not know it yet. */
const ASSUMED_CONTEXT = 32_768;

export function contextSize({ meta, status: { args = [] } }: RouterModel): number | undefined {
  const flag = args.findLastIndex((arg) => arg === "--ctx-size" || arg === "-c");
  return meta?.n_ctx || (flag >= 0 && Number(args[flag + 1])) || undefined;
}

async function describe(server: Server, model: RouterModel): Promise<ProviderModelConfig> {
  const props = isLoaded(model) ? await readProps(server, model.id).catch(() => undefined) : undefined;
  const reasoning = props?.chat_template?.includes("enable_thinking") ?? false;
  const contextWindow = contextSize(model) ?? ASSUMED_CONTEXT;
  return {
    id: model.id,
    label: isLoaded(model) ? "loaded" : "loads on first use",
    reasoning,
    input: model.architecture?.input_modalities?.includes("image") ? ["text", "image"] : ["text"],
    contextWindow,
    maxTokens: contextWindow,
    compat: {
      supportsStore: false,
      supportsReasoningEffort: false,
      maxTokensField: "max_tokens",
      ...(reasoning && { thinkingFormat: "qwen-chat-template" }),
    },
  };
}

/** The models that would answer a request now: those loaded, and the rest if the router loads on demand. */
export async function readCatalogue(server: Server): Promise<ProviderModelConfig[]> {
  const [models, { models_autoload: autoloads }] = await Promise.all([listModels(server), readProps(server)]);
  const chats = models.filter(({ architecture }) => architecture?.output_modalities?.includes("text") ?? true);
  const usable = [...chats.filter(isLoaded), ...chats.filter((model) => autoloads && !isLoaded(model))];
  return Promise.all(usable.map((model) => describe(server, model)));
}
