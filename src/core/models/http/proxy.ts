import type { Agent } from "node:http";
import { resolveHttpProxyUrlForTarget } from "@earendil-works/pi-ai/utils/node-http-proxy";

const agents = new Map<string, Agent>();

export function isAnyProxySet(): boolean {
  return ["http_proxy", "https_proxy", "all_proxy"].some(
    (name) => process.env[name] || process.env[name.toUpperCase()],
  );
}

/** The proxy for `url` by `HTTP_PROXY`, `HTTPS_PROXY`, `ALL_PROXY` and `NO_PROXY`, read as pi-ai reads them. */
export function proxyFor(url: URL): URL | undefined {
  return isAnyProxySet() ? resolveHttpProxyUrlForTarget(url) : undefined;
}

/** Undefined for a direct connection, which Node's global agent keeps alive. */
export async function agentFor(url: URL): Promise<Agent | undefined> {
  const proxy = proxyFor(url);
  if (!proxy) return undefined;
  const key = `${url.protocol}${proxy.href}`;
  if (!agents.has(key)) {
    const ProxyAgent =
      url.protocol === "https:"
        ? (await import("https-proxy-agent")).HttpsProxyAgent
        : (await import("http-proxy-agent")).HttpProxyAgent;
    agents.set(key, new ProxyAgent(proxy, { keepAlive: true }));
  }
  return agents.get(key);
}
