import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { type Config, nameOf, tryRoute } from "./config.ts";
import type { Detour } from "./detour.ts";

/** The provider is up and found fault with the request, so another would be no help. */
const BAD_REQUEST_STATUSES = [400, 413, 422];
const REASON_LIMIT = 160;

export function fallBackOnFailure(pi: ExtensionAPI, configOf: () => Config, detour: Detour): void {
  const failed = new Set<string>();
  let status = 0;

  pi.on("turn_start", () => {
    status = 0;
  });
  pi.on("after_provider_response", (response) => {
    status = response.status;
  });
  pi.on("agent_settled", () => failed.clear());

  pi.on("request_failed", async ({ message: { provider, model, errorMessage = "no reason given" } }, ctx) => {
    // Anthropic reports an empty account with a 400.
    const isOutOfFunds = /credit|billing|quota/i.test(errorMessage);
    if (BAD_REQUEST_STATUSES.includes(status) && !isOutOfFunds) return undefined;
    failed.add(`${provider}/${model}`);
    for (const route of configOf().fallback) {
      const next = tryRoute(route, ctx);
      if (!next || failed.has(nameOf(next.model))) continue;
      const reason = errorMessage.replace(/\s+/g, " ").slice(0, REASON_LIMIT);
      await detour(ctx, next, `because ${provider}/${model} failed: ${reason}`, "warning");
      return { retry: true };
    }
    return undefined;
  });
}
