import type { ModelsSimpleStreamOptions } from "@earendil-works/pi-ai";
import { mergeHeaders } from "@earendil-works/pi-ai/models";
import { isChatModel } from "./compose-models.ts";
import { resolveHeaders } from "./config-value.ts";
import type { ChatModel } from "./provider-config.ts";
import type { ProviderTable } from "./provider-table.ts";

type HeaderOptions = Pick<ModelsSimpleStreamOptions, "headers" | "env" | "transformHeaders">;

/** The headers declared for one model. They may hold keys, so they stay off the model itself, which RPC prints. */
export function resolveModelHeaders(
  providers: ProviderTable,
  { provider, id }: ChatModel,
  variables?: Record<string, string>,
): Promise<Record<string, string>> {
  const { live, registered, entry } = providers.layersOf(provider) ?? {};
  const declared = (live?.models ?? registered?.models ?? entry?.models)?.find(
    (model) => model.id === id && isChatModel(model),
  );
  return resolveHeaders({ ...declared?.headers, ...entry?.modelOverrides?.[id]?.headers }, provider, variables);
}

/** Puts the model's headers above the provider's and below the request's own. */
export function withModelHeaders<Options extends HeaderOptions>(
  providers: ProviderTable,
  model: ChatModel,
  options: Options | undefined,
): Options {
  const transformHeaders: HeaderOptions["transformHeaders"] = async (headers) => {
    const declared = await resolveModelHeaders(providers, model, options?.env);
    const merged = mergeHeaders(mergeHeaders(headers, declared), options?.headers) ?? {};
    return options?.transformHeaders?.(merged) ?? merged;
  };
  return { ...options, transformHeaders } as Options;
}
