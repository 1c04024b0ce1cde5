import { subscribe, unsubscribe } from "node:diagnostics_channel";
import type { ClientRequest } from "node:http";
import { CREDENTIAL_NAME } from "./redact.ts";

export interface WireRequest {
  method: string;
  url: URL;
  secrets: string[];
}

interface UndiciRequest {
  method: string;
  origin: string;
  path: string;
  /** Names and values in turn. */
  headers: string[];
}

type Observed = { method: string; origin: string; path: string; headers: [string, unknown][] };

/** Pier sends with `node:http` and Pi with undici. Each announces its requests, so nothing needs to be wrapped. */
const CHANNELS: Record<string, (request: never) => Observed> = {
  "http.client.request.start": (request: ClientRequest) => ({
    method: request.method,
    origin: `${request.protocol}//${request.getHeader("host")}`,
    path: request.path,
    headers: Object.entries(request.getHeaders()),
  }),
  "undici:request:create": ({ method, origin, path, headers }: UndiciRequest) => ({
    method,
    origin,
    path,
    headers: Array.isArray(headers) ? headers.flatMap((name, at) => (at % 2 ? [] : [[name, headers[at + 1]]])) : [],
  }),
};

/** Reports this process's outgoing requests until the returned function is called. No event tells their URL. */
export function watchRequests(listener: (request: WireRequest) => void): () => void {
  const stops = Object.entries(CHANNELS).map(([channel, read]) => {
    function onMessage(message: unknown): void {
      const { method, origin, path, headers } = read((message as { request: never }).request);
      if (!URL.canParse(path, origin)) return;
      const credentials = headers.filter(([name]) => CREDENTIAL_NAME.test(name));
      const secrets = credentials.map(([, value]) => String(value).replace(/^(Bearer|Basic) /i, ""));
      listener({ method, url: new URL(path, origin), secrets });
    }
    subscribe(channel, onMessage);
    return () => unsubscribe(channel, onMessage);
  });
  return () => {
    for (const stop of stops) stop();
  };
}
