import { join } from "node:path";
import {
  type ExtensionAPI,
  type ExtensionCommandContext,
  getAgentDir,
  type ProviderModelConfig,
} from "@earendil-works/pi-coding-agent";
import { PierError, reportFault } from "pier-agent";
import { readCatalogue } from "./catalogue.ts";
import { runCommand } from "./command.ts";
import { findRouterUrl, PROVIDER } from "./config.ts";

function registerRouter(pi: ExtensionAPI, url: string): void {
  let models: ProviderModelConfig[] = [];
  pi.registerProvider(PROVIDER, {
    baseUrl: `${url}/v1`,
    api: "openai-completions",
    // A provider without a key counts as not connected, and a router without one ignores it.
    apiKey: process.env.LLAMA_API_KEY ? "$LLAMA_API_KEY" : "none",
    // Every refresh has an offline pass, and only some a second one. Local models matter most offline, so ask in the first.
    async refreshModels({ allowNetwork, credential }) {
      const apiKey = (credential?.type === "api_key" && credential.key) || process.env.LLAMA_API_KEY;
      if (!allowNetwork) models = await readCatalogue({ url, apiKey });
      return models;
    },
  });
}

async function manage(url: string | undefined, words: string, ctx: ExtensionCommandContext): Promise<void> {
  if (!url) {
    const hint = `write \`url: http://127.0.0.1:8080\` in ${join(getAgentDir(), "config", "llama.yaml")}, then /reload`;
    throw new PierError("LLAMA_ROUTER", "no router is configured", { hint });
  }
  await runCommand(words, ctx, { url, apiKey: await ctx.modelRegistry.getApiKeyForProvider(PROVIDER) });
  await ctx.modelRegistry.refresh({ providers: [PROVIDER], allowNetwork: false });
}

export default function (pi: ExtensionAPI): void {
  const url = findRouterUrl();
  if (url) registerRouter(pi, url);

  pi.registerCommand("llama", {
    description: "List, load and unload the models of your llama.cpp router",
    handler: (words, ctx) => manage(url, words, ctx).catch((error) => reportFault(ctx, error)),
  });
}
