import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { Counter, Histogram, Registry } from "prom-client";
import { statusOf } from "./outcome.ts";

const SECONDS = [0.01, 0.1, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300];
const TOKEN_KINDS = { input: "input", output: "output", cacheRead: "cache_read", cacheWrite: "cache_write" } as const;
/** A web page can point a name of its own at 127.0.0.1, but cannot send one of these as the host. */
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost)(:\d+)?$/;

function collect(pi: ExtensionAPI): Registry {
  const registry = new Registry();
  const registers = [registry];
  const counter = (name: string, help: string, ...labelNames: string[]): Counter =>
    new Counter({ name: `pier_${name}_total`, help, labelNames, registers });
  const histogram = (name: string, help: string, ...labelNames: string[]): Histogram =>
    new Histogram({ name: `pier_${name}_duration_seconds`, help, labelNames, registers, buckets: SECONDS });

  const toolCalls = counter("tool_calls", "Tool calls", "tool", "status");
  const toolTime = histogram("tool", "Time that tools ran for", "tool");
  const modelCalls = counter("model_calls", "Model calls", "provider", "model", "status");
  const modelTime = histogram("model", "Time from a request to the end of its reply", "provider", "model");
  const tokens = counter("tokens", "Tokens", "provider", "model", "kind");
  const cost = counter("cost_dollars", "Cost in US dollars", "provider", "model");

  pi.on("tool_execution_end", (event) => {
    // A model can invent any number of names, and each would be a series.
    const tool = pi.getAllTools().some(({ name }) => name === event.toolName) ? event.toolName : "unknown";
    toolCalls.inc({ tool, status: statusOf(event) });
    if (event.durationMs !== undefined) toolTime.observe({ tool }, event.durationMs / 1000);
  });

  pi.on("message_end", ({ message }) => {
    if (message.role !== "assistant") return;
    const { provider, model, usage, stopReason, timestamp } = message;
    modelCalls.inc({ provider, model, status: stopReason === "error" || stopReason === "aborted" ? stopReason : "ok" });
    modelTime.observe({ provider, model }, (Date.now() - timestamp) / 1000);
    cost.inc({ provider, model }, usage.cost.total);
    for (const [field, kind] of Object.entries(TOKEN_KINDS)) {
      tokens.inc({ provider, model, kind }, usage[field as keyof typeof TOKEN_KINDS]);
    }
  });
  return registry;
}

/** Serves `/metrics` on loopback until the session ends, and returns its address. */
export async function serveMetrics(pi: ExtensionAPI, port: number): Promise<string> {
  const server = createServer().unref();
  await once(server.listen(port, "127.0.0.1"), "listening");
  const registry = collect(pi);
  server.on("connection", (socket) => socket.unref());
  server.on("request", async (request, response) => {
    if (!LOOPBACK_HOST.test(request.headers.host ?? "")) response.writeHead(403).end();
    else if (request.url?.split("?")[0] !== "/metrics") response.writeHead(404).end();
    else response.writeHead(200, { "content-type": registry.contentType }).end(await registry.metrics());
  });
  pi.on("session_shutdown", () => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/metrics`;
}
