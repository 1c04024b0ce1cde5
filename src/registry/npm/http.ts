import { request as httpRequest, type IncomingMessage } from "node:http";
import { request as httpsRequest } from "node:https";
import { setTimeout as sleep } from "node:timers/promises";
import { gunzipSync } from "node:zlib";
import { errorCode, errorMessage, PierError } from "../../base/errors.ts";
import { isOffline } from "../../base/offline.ts";
import { type NpmConfig, numberSetting } from "./config.ts";
import { connectionFor } from "./connection.ts";

const MAX_BODY_BYTES = 2 ** 29;
const PIECE_BYTES = 2 ** 20;
const MAX_REDIRECTS = 10;
/** A registry that asks for a longer wait gets an error at once instead. */
const MAX_RETRY_AFTER_MS = 60_000;
const TRANSIENT_ERROR = /^E(CONN\w+|PIPE|\w*TIME(D)?OUT|AI_AGAIN|NETUNREACH|HOSTUNREACH)$|^Z_BUF_ERROR$/;

/** Sees a body in large pieces while it arrives. Each attempt starts again at offset 0. */
export type Preview = (piece: Buffer, offset: number) => void;

export interface FetchOptions {
  preview?: Preview;
  /** The package that the request is about, which decides its registry's credentials. */
  name?: string;
  accept?: string;
  signal?: AbortSignal;
}

interface Reply {
  status: number;
  headers: IncomingMessage["headers"];
  body: Buffer;
}

export function offlineError(what: string): PierError {
  return new PierError("OFFLINE", `${what} is not on this machine, and Pier is offline`, {
    hint: "run this again without --offline or PI_OFFLINE",
  });
}

/** Without credentials or a query, which may be signed. */
export function addressOf(url: URL): string {
  return url.origin + url.pathname;
}

async function get(config: NpmConfig, url: URL, { name, accept, signal, preview }: FetchOptions): Promise<Reply> {
  const connection = await connectionFor(config, url, name);
  const headers = { ...connection.headers, ...(accept && { accept, "accept-encoding": "gzip" }) };
  const timeout = numberSetting(config, "fetch-timeout", 30_000);
  const reply = await new Promise<Reply>((resolve, reject) => {
    const request = (url.protocol === "http:" ? httpRequest : httpsRequest)(url, {
      ...connection,
      headers,
      timeout,
      signal,
    });
    const fail = (code: string, message: string): void => {
      reject(Object.assign(new Error(message), { code }));
      request.destroy();
    };
    request.on("error", reject).on("timeout", () => fail("ETIMEDOUT", `it sent nothing for ${timeout / 1000} s`));
    request.end().on("response", (response) => {
      const chunks: Buffer[] = [];
      const pieces: Buffer[] = [];
      let received = 0;
      let joined = 0;
      const finishPiece = (): void => {
        const piece = Buffer.concat(chunks.splice(0));
        pieces.push(piece);
        if (response.statusCode === 200) preview?.(piece, joined);
        joined = received;
      };
      response.on("data", (chunk: Buffer) => {
        chunks.push(chunk);
        received += chunk.length;
        if (received - joined >= PIECE_BYTES) finishPiece();
        const size = Math.max(received, Number(response.headers["content-length"] ?? 0));
        if (size > MAX_BODY_BYTES) fail("E2BIG", "the download is larger than the limit of 512 MiB");
      });
      response.on("error", () => fail("ECONNRESET", "the download was cut short"));
      response.on("end", () => {
        finishPiece();
        const body = pieces.length === 1 ? (pieces[0] as Buffer) : Buffer.concat(pieces);
        resolve({ status: response.statusCode ?? 0, headers: response.headers, body });
      });
    });
  });
  // A tarball is never asked for with an encoding, and some servers label its own gzip as one.
  const isCompressed = accept && reply.headers["content-encoding"] === "gzip";
  return isCompressed ? { ...reply, body: gunzipSync(reply.body, { maxOutputLength: MAX_BODY_BYTES }) } : reply;
}

async function follow(config: NpmConfig, start: URL, options: FetchOptions): Promise<Reply> {
  let url = start;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const reply = await get(config, url, options);
    if (reply.status < 300 || reply.status >= 400 || !reply.headers.location) return reply;
    url = new URL(reply.headers.location, url);
  }
  throw new Error("it redirects without end");
}

function retryAfterMs({ headers }: Reply): number {
  const value = headers["retry-after"] ?? "";
  return (/^\d+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now()) || 0;
}

function statusError(url: URL, { status }: Reply): PierError {
  const message = `${addressOf(url)} answered with HTTP ${status}`;
  if (status === 404) return new PierError("NOT_FOUND", message, { hint: "check the name and your npm registry" });
  if (status === 401 || status === 403) {
    return new PierError("REGISTRY_AUTH", message, {
      detail: "The registry wants a login, or yours does not give access to this.",
      hint: `run \`npm login --registry ${url.origin}\`, or check the token in ~/.npmrc`,
    });
  }
  const detail = status === 429 ? "The registry is limiting requests." : "The registry is not working properly.";
  return new PierError("REGISTRY_UNAVAILABLE", message, { detail, hint: "try again later" });
}

function networkError(url: URL, cause: unknown): PierError {
  return new PierError("REGISTRY_UNAVAILABLE", `could not fetch ${addressOf(url)}`, {
    detail: errorMessage(cause) || errorCode(cause),
    hint: "check your network, and the registry, proxy and cafile in your npm configuration",
    cause,
  });
}

/** GETs with the user's npm configuration. Faults that may pass are retried with backoff. */
export async function download(config: NpmConfig, address: string, options: FetchOptions = {}): Promise<Buffer> {
  const url = new URL(address);
  if (isOffline()) throw offlineError(options.name ?? addressOf(url));
  const retries = numberSetting(config, "fetch-retries", 2);
  for (let attempt = 0; ; attempt++) {
    const isLast = attempt >= retries;
    const reply = await follow(config, url, options).catch((error: unknown) => {
      if (error instanceof PierError) throw error;
      if (isLast || !TRANSIENT_ERROR.test(errorCode(error) ?? "")) throw networkError(url, error);
    });
    if (reply?.status === 200) return reply.body;
    const isTransient = !reply || reply.status >= 500 || reply.status === 408 || reply.status === 429;
    const askedWait = reply ? retryAfterMs(reply) : 0;
    if (reply && (isLast || !isTransient || askedWait > MAX_RETRY_AFTER_MS)) throw statusError(url, reply);
    const backoff = numberSetting(config, "fetch-retry-mintimeout", 250) * 3 ** attempt * (1 + Math.random() / 2);
    const pause = Math.min(backoff, numberSetting(config, "fetch-retry-maxtimeout", 10_000));
    await sleep(Math.max(askedWait, pause), undefined, { signal: options.signal });
  }
}

export async function fetchJson<T = unknown>(config: NpmConfig, url: string, options: FetchOptions = {}): Promise<T> {
  const body = await download(config, url, { accept: "application/json", ...options });
  try {
    return JSON.parse(body.toString()) as T;
  } catch {
    throw notARegistry(url);
  }
}

export function notARegistry(url: string): PierError {
  return new PierError("REGISTRY_UNAVAILABLE", `${addressOf(new URL(url))} did not answer as an npm registry does`, {
    hint: "check the registry in your npm configuration, and whether your network wants you to sign in",
  });
}
