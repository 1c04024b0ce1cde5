import type { Agent } from "node:http";
import type { RequestOptions } from "node:https";
import { checkServerIdentity } from "node:tls";
import { resolveHttpProxyUrlForTarget } from "@earendil-works/pi-ai/utils/node-http-proxy";

const agents = new Map<string, Agent>();

export function hasProxy(protocol: string): boolean {
  const variable = protocol.replace(":", "_proxy");
  return Boolean(process.env[variable] || process.env[variable.toUpperCase()]);
}

/** The proxy for `url` by `HTTP_PROXY`, `HTTPS_PROXY` and `NO_PROXY`, read as pi-ai reads them. */
export function proxyFor(url: URL): URL | undefined {
  return hasProxy(url.protocol) ? resolveHttpProxyUrlForTarget(url) : undefined;
}

/** Nothing for a direct connection, which Node's global agent keeps alive. */
export async function routeTo(url: URL): Promise<RequestOptions | undefined> {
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
  // Through a tunnel, the agent would check the certificate of an IP address against "localhost".
  const host = url.hostname.replace(/^\[|\]$/g, "");
  return {
    agent: agents.get(key),
    checkServerIdentity: (_name, certificate) => checkServerIdentity(host, certificate),
  };
}
