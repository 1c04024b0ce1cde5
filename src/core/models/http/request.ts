import type { ClientRequest, IncomingMessage } from "node:http";
import { errorCode } from "../../../base/errors.ts";
import { routeTo } from "./proxy.ts";

export interface HttpRequest {
  url: URL;
  method: string;
  /** With names in lower case. */
  headers: Record<string, string>;
  /** In pieces. */
  body?: Uint8Array[];
  signal?: AbortSignal | null;
  redirect?: RequestInit["redirect"];
  /** The longest silence allowed, before or during the response. 0 for no limit. */
  idleTimeoutMs: number;
}

const CONNECT_TIMEOUT_MS = 15_000;
/** Up to this size, copying the pieces of a body into one costs less than writing each. */
const MAX_JOINED_BYTES = 1024 * 1024;
const MAX_REDIRECTS = 20;
const REDIRECT_STATUSES = [301, 302, 303, 307, 308];
/** Providers put keys in headers of their own naming, so only these follow a redirect to another origin. */
const HARMLESS_HEADERS = /^(accept(-.+)?|content-(type|encoding)|user-agent)$/;

/** A host that drops packets should fail over in seconds, and not after the long silence that a thinking model gets. */
function limitConnecting(request: ClientRequest, limitMs: number, onTimeout: () => void): void {
  const timer = setTimeout(onTimeout, limitMs).unref();
  const cancel = (): void => clearTimeout(timer);
  request.once("close", cancel);
  request.once("socket", (socket) => (socket.connecting ? socket.once("connect", cancel) : cancel()));
}

function endWith(request: ClientRequest, body: Uint8Array[] | undefined): void {
  const size = body?.reduce((sum, piece) => sum + piece.length, 0) ?? 0;
  if (body) request.setHeader("content-length", size);
  for (const piece of body && size < MAX_JOINED_BYTES ? [Buffer.concat(body)] : (body ?? [])) request.write(piece);
  request.end();
}

async function sendOnce(outgoing: HttpRequest): Promise<IncomingMessage> {
  const { url, method, headers, body, signal, idleTimeoutMs } = outgoing;
  const route = await routeTo(url);
  signal?.throwIfAborted();
  const client = url.protocol === "https:" ? process.getBuiltinModule("https") : process.getBuiltinModule("http");
  return new Promise((resolve, reject) => {
    const request = client.request(url, { method, headers, timeout: idleTimeoutMs, ...route });
    let response: IncomingMessage | undefined;
    function stop(reason: Error): void {
      // While a proxy is still being reached there is no socket, and destroying the request reports nothing.
      reject(reason);
      (response ?? request).destroy(reason);
    }
    const abort = (): void => stop(signal?.reason);
    signal?.addEventListener("abort", abort, { once: true });
    request.on("close", () => signal?.removeEventListener("abort", abort));
    limitConnecting(request, Math.min(CONNECT_TIMEOUT_MS, idleTimeoutMs || CONNECT_TIMEOUT_MS), () =>
      stop(new Error(`timed out: could not connect to ${url.host}`)),
    );
    request.on("timeout", () => {
      if (idleTimeoutMs > 0) stop(new Error(`timed out: ${url.host} sent nothing for ${idleTimeoutMs / 1000} s`));
    });
    request.on("error", (error) => {
      const wasStale = !response && request.reusedSocket && errorCode(error) === "ECONNRESET";
      if (wasStale) resolve(sendOnce(outgoing));
      else reject(error);
    });
    request.on("response", (message) => {
      signal?.removeEventListener("abort", abort);
      response = message.on("error", () => {});
      resolve(message);
    });
    endWith(request, body);
  });
}

function redirected(request: HttpRequest, status: number, location: string): HttpRequest {
  const url = new URL(location, request.url);
  const keepsBody = status > 303 || (status < 303 && request.method !== "POST");
  const keeps = (name: string): boolean =>
    (url.origin === request.url.origin || HARMLESS_HEADERS.test(name)) && (keepsBody || !name.startsWith("content-"));
  const headers = Object.fromEntries(Object.entries(request.headers).filter(([name]) => keeps(name)));
  return { ...request, url, headers, ...(!keepsBody && { method: "GET", body: undefined }) };
}

/** Resolves when the headers of the final response have arrived. From then on, heeding `signal` is the reader's job. */
export async function send(first: HttpRequest): Promise<{ url: URL; response: IncomingMessage }> {
  const defaults = { accept: "*/*", "accept-encoding": "gzip, deflate, br", "user-agent": "node" };
  let request: HttpRequest = { ...first, headers: { ...defaults, ...first.headers } };
  for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
    const response = await sendOnce(request);
    const { statusCode = 0, headers } = response;
    const isFinal = !REDIRECT_STATUSES.includes(statusCode) || !headers.location || request.redirect === "manual";
    if (isFinal) return { url: request.url, response };
    response.destroy();
    if (request.redirect === "error") throw new Error("unexpected redirect");
    request = redirected(request, statusCode, String(headers.location));
  }
  throw new Error("too many redirects");
}
