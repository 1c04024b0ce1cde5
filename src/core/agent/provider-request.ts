import type { ModelsSimpleStreamOptions } from "@earendil-works/pi-ai/models";
import type { Agent } from "./agent.ts";
import type { SessionCore } from "./core.ts";
import type { StreamFn } from "./types.ts";

const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Sends any request of the session, summaries included, with the user's settings and the extensions' headers. */
export function createStreamFunction(core: SessionCore): StreamFn {
  return (model, context, options) => {
    const { settings, runner, models, sessionManager } = core;
    // Left alone, each protocol has a limit of its own: from one minute to none.
    const allowedMs = Math.min(settings.getHttpIdleTimeoutMs() || LONGEST_TIMER_MS, LONGEST_TIMER_MS);
    const { timeoutMs = allowedMs, maxRetries = 0, maxRetryDelayMs } = settings.getProviderRetrySettings();
    const transformHeaders: ModelsSimpleStreamOptions["transformHeaders"] = async (headers) => {
      await runner.emit({ type: "before_provider_headers", headers });
      return headers;
    };
    return models.streamSimple(model, context, {
      ...{ timeoutMs, maxRetries, maxRetryDelayMs, transformHeaders },
      sessionId: sessionManager.getSessionId(),
      transport: settings.getTransport(),
      thinkingBudgets: settings.getThinkingBudgets(),
      websocketConnectTimeoutMs: settings.getWebSocketConnectTimeoutMs(),
      ...options,
    });
  };
}

/** Connects the conversation's own requests to the provider events. */
export function createProviderHooks(
  core: SessionCore,
): Pick<Agent, "onPayload" | "onResponse" | "onProviderStreamEvent"> {
  return {
    async onPayload(original) {
      let payload = original;
      for (const subscriber of core.runner.subscribers("before_provider_request")) {
        const event = { type: "before_provider_request", payload } as const;
        payload = (await core.runner.call<"before_provider_request">(subscriber, event)) ?? payload;
      }
      return payload;
    },
    async onResponse({ status, headers }) {
      core.retry.responseHeaders = headers;
      await core.runner.emit({ type: "after_provider_response", status, headers });
    },
    onProviderStreamEvent(data, { provider, api, id }) {
      if (!core.runner.hasHandlers("provider_stream_event")) return undefined;
      return core.runner.emit({ type: "provider_stream_event", provider, api, model: id, data });
    },
  };
}
