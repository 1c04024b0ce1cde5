import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Call } from "./call.ts";
import { watchRequests } from "./wire.ts";

const CALLS_KEPT = 5;

/**
 * Follows the host's events, and returns a view of the latest calls since the user's prompt. `onChange` gets the call
 * that began or ended. No handler here returns anything, so the request is left as it was.
 */
export function recordCalls(pi: ExtensionAPI, onChange: (call: Call, ctx: ExtensionContext) => void): () => Call[] {
  let calls: Call[] = [];
  let previous: Call["previous"];
  let open: { call: Call; payload: unknown; stopWatching(): void } | undefined;
  let hasSettled = true;

  function begin(ctx: ExtensionContext, payload: unknown, startedAt: number): Call {
    const { provider, id, baseUrl = "" } = ctx.model ?? {};
    const call: Call = { model: `${provider}/${id}`, baseUrl, startedAt, secrets: [], previous };
    const host = URL.canParse(baseUrl) ? new URL(baseUrl).host : undefined;
    const stopWatching = watchRequests(({ method, url, secrets }) => {
      call.secrets.push(...secrets);
      if (url.host === host && method === "POST" && !call.status) Object.assign(call, { method, url: url.href });
    });
    open = { call, payload, stopWatching };
    calls = [...calls, call].slice(-CALLS_KEPT);
    return call;
  }

  /** Taken late, so that it has what later extensions changed in place. */
  function snapshotPayload(): void {
    if (open) open.call.payload ??= JSON.stringify(open.payload);
  }

  function finish(ctx: ExtensionContext): void {
    if (!open) return;
    snapshotPayload();
    const { call, stopWatching } = open;
    open = undefined;
    stopWatching();
    call.endedAt = Date.now();
    if (call.payload) previous = { model: call.model, payload: call.payload, startedAt: call.startedAt };
    onChange(call, ctx);
  }

  pi.on("agent_start", () => {
    if (hasSettled) calls = [];
    hasSettled = false;
  });
  pi.on("agent_settled", (_event, ctx) => {
    hasSettled = true;
    finish(ctx);
  });
  pi.on("before_provider_request", ({ payload }, ctx) => {
    finish(ctx);
    onChange(begin(ctx, payload, Date.now()), ctx);
  });
  pi.on("after_provider_response", ({ status, headers }) => {
    snapshotPayload();
    if (open) Object.assign(open.call, { status, headers, answeredAt: Date.now() });
  });
  pi.on("message_end", ({ message }, ctx) => {
    if (message.role !== "assistant") return;
    // A call that fails before it is sent, or an extension's own protocol, announces no request.
    const call = open?.call ?? begin(ctx, undefined, message.timestamp);
    Object.assign(call, { reply: message, model: `${message.provider}/${message.model}` });
    finish(ctx);
  });
  pi.on("session_shutdown", () => open?.stopWatching());
  return () => calls;
}
