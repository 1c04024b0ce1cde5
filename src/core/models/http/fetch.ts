import type { FetchFor } from "../compose.ts";
import { createJsonEncoder } from "./json-body.ts";
import { LeanHeaders } from "./lean-headers.ts";
import { hasProxy, proxyFor } from "./proxy.ts";
import { type HttpRequest, send } from "./request.ts";
import { toLeanResponse, toStandardResponse } from "./response.ts";

export interface HttpOptions {
  /** Stands in for `HTTP_PROXY` and `HTTPS_PROXY` where they are not set. */
  proxy?: string;
  /** The longest silence allowed from a provider. 0 for no limit. */
  idleTimeoutMs?: number;
}

type Fetch = typeof fetch;

const DEFAULT_IDLE_TIMEOUT_MS = 300_000;
/** The protocols whose SDKs the build has fitted with `LeanHeaders`. */
const LEAN_APIS = ["openai-completions", "openai-responses", "anthropic-messages"];

/** The global `fetch` as it was before any extension ran. */
let untouchedFetch: Fetch | undefined;

async function describeRequest(...[input, init = {}]: Parameters<Fetch>): Promise<Omit<HttpRequest, "idleTimeoutMs">> {
  if (
    (typeof input === "string" || input instanceof URL) &&
    (typeof init.body === "string" || Array.isArray(init.body))
  ) {
    const headers = new LeanHeaders(init.headers);
    const { method = "GET", signal, redirect } = init;
    const body: Uint8Array[] = typeof init.body === "string" ? [Buffer.from(init.body)] : init.body;
    if (headers.has("content-type")) {
      return { url: new URL(input), method, headers: Object.fromEntries(headers), body, signal, redirect };
    }
  }
  const request = new Request(input, init);
  const { method, redirect } = request;
  const body = request.body ? [new Uint8Array(await request.arrayBuffer())] : undefined;
  const signal = init.signal ?? (input instanceof Request ? input.signal : undefined);
  return { url: new URL(request.url), method, headers: Object.fromEntries(request.headers), body, signal, redirect };
}

/** A `fetch` on `node:http`, which starts in a fraction of the time of Node's own and honours proxies. */
export function createFetch(idleTimeoutMs: number, { lean }: { lean: boolean }): Fetch {
  return async (input, init) => {
    const request = await describeRequest(input, init);
    const { signal } = request;
    const { url, response } = await send({ ...request, idleTimeoutMs }).catch((cause) => {
      throw signal?.aborted ? signal.reason : new TypeError("fetch failed", { cause });
    });
    return (lean && response.statusCode === 200 ? toLeanResponse : toStandardResponse)(url, response, signal);
  };
}

/** Node's own `fetch` ignores proxies, and sign-in flows and extensions call it. */
function withProxySupport(direct: Fetch): Fetch {
  const proxied = createFetch(DEFAULT_IDLE_TIMEOUT_MS, { lean: false });
  return async (input, init) => {
    const url = new URL(input instanceof Request ? input.url : input);
    const choosesItsRoute = init !== undefined && "dispatcher" in init;
    return (!choosesItsRoute && proxyFor(url) ? proxied : direct)(input, init);
  };
}

/** A server may quote the key that it refuses, and its words are printed and saved in the session. */
function withoutEchoedKeys(inner: Fetch): Fetch {
  return async (input, init) => {
    const response = await inner(input, init);
    if (response.status < 400) return response;
    const { hideKeys } = await import("../../../base/secrets.ts");
    return new Response(hideKeys(await response.text(), Object.fromEntries(new Headers(init?.headers))), response);
  };
}

/** Applies the proxy to the whole process, and returns the `fetch` to use for each protocol. */
export function prepareHttp({ proxy, idleTimeoutMs = DEFAULT_IDLE_TIMEOUT_MS }: HttpOptions = {}): FetchFor {
  if (proxy) for (const name of ["HTTP_PROXY", "HTTPS_PROXY"]) process.env[name] ||= proxy;
  if (!untouchedFetch && ["http:", "https:"].some(hasProxy)) globalThis.fetch = withProxySupport(globalThis.fetch);
  untouchedFetch ??= globalThis.fetch;
  const encodeJson = createJsonEncoder();
  return (api) => {
    // The AWS SDK has its own HTTP client, and refuses any other.
    if (api === "bedrock-converse-stream") return undefined;
    if (globalThis.fetch === untouchedFetch) {
      const ours = withoutEchoedKeys(createFetch(idleTimeoutMs, { lean: LEAN_APIS.includes(api) }));
      // The build has the SDKs look for `encodeJson` on their `fetch`.
      return Object.assign(ours, { encodeJson });
    }
    // An extension has wrapped the global to see or change requests, and expects the standard types.
    return (input, init) => globalThis.fetch(input, { ...init, headers: new Headers(init?.headers) });
  };
}
