import { type LookupAddress, lookup } from "node:dns";
import { type Agent, Agent as HttpAgent, type RequestOptions } from "node:http";
import { Agent as HttpsAgent } from "node:https";
import type { LookupFunction } from "node:net";
import { createSecureContext } from "node:tls";

import { readTextIfPresent } from "../../base/files.ts";
import { resolvePath } from "../../base/paths.ts";
import { PIER_VERSION } from "../../base/version.ts";
import { type NpmConfig, numberSetting, registryFor, textSetting } from "./config.ts";

const DEFAULT_MAX_SOCKETS = 32;
const agentsByConfig = new WeakMap<NpmConfig, Map<string, Agent>>();

interface TlsOptions {
  ca?: string | string[];
  cert?: string;
  key?: string;
}

function certificateAuthorities(config: NpmConfig): TlsOptions["ca"] {
  const file = textSetting(config, "cafile");
  const inline = [config.ca ?? []].flat().map((text) => String(text).replaceAll("\\n", "\n"));
  return (file && readTextIfPresent(resolvePath(file))) || (inline.length > 0 ? inline : undefined);
}

/** Asks about each host once. A burst of lookups fills Node's thread pool, and one lost packet stalls it for seconds. */
function sharedLookup(): LookupFunction {
  const answers = new Map<string, Promise<LookupAddress[]>>();
  return (hostname, options, callback) => {
    const answer =
      answers.get(hostname) ??
      new Promise<LookupAddress[]>((resolve, reject) =>
        lookup(hostname, { ...options, all: true }, (error, found) => (error ? reject(error) : resolve(found))),
      );
    answers.set(hostname, answer);
    answer.then(
      (found) => callback(null, options.all ? found : (found[0]?.address ?? ""), found[0]?.family),
      (error: Error) => {
        answers.delete(hostname);
        callback(error, []);
      },
    );
  };
}

function mayUseProxy(config: NpmConfig): boolean {
  const isSet = (name: string): boolean => /^(https?[_-])?proxy$/i.test(name);
  return Object.keys(config).some(isSet) || Object.keys(process.env).some(isSet);
}

async function agentFor(config: NpmConfig, url: URL, client: TlsOptions): Promise<Agent> {
  const rejectUnauthorized = textSetting(config, "strict-ssl") !== "false";
  const pool = { keepAlive: true, maxSockets: numberSetting(config, "maxsockets", DEFAULT_MAX_SOCKETS) };
  const tls = (): TlsOptions => ({ ca: certificateAuthorities(config), ...client });
  if (mayUseProxy(config)) {
    const { getAgent } = await import("@npmcli/agent");
    const proxy = ["https-proxy", "proxy"].map((key) => textSetting(config, key)).find((url) => url && url !== "false");
    return getAgent(url.href, {
      ...pool,
      ...tls(),
      rejectUnauthorized,
      proxy,
      noProxy: textSetting(config, "noproxy"),
    });
  }
  const agents = agentsByConfig.get(config) ?? new Map<string, Agent>();
  const key = `${url.protocol}${client.cert}`;
  // One secure context serves every socket: reading a bundle of certificates costs more than a handshake.
  const agent =
    agents.get(key) ??
    (url.protocol === "http:"
      ? new HttpAgent({ ...pool, lookup: sharedLookup() })
      : new HttpsAgent({
          ...pool,
          lookup: sharedLookup(),
          rejectUnauthorized,
          secureContext: createSecureContext(tls()),
        }));
  agentsByConfig.set(config, agents.set(key, agent));
  return agent;
}

/** The credentials, proxy and certificates that npm would use to ask `url` about the package `name`. */
export async function connectionFor(config: NpmConfig, url: URL, name?: string): Promise<RequestOptions> {
  const registry = registryFor(config, name);
  const hasLogins = Object.keys(config).some((setting) => setting.startsWith("//"));
  const login = hasLogins
    ? (await import("npm-registry-fetch/lib/auth.js")).default(url.href, { ...config, registry })
    : undefined;
  const { token, auth, cert, key } = login ?? {};
  // npm's keys name no protocol, but what is meant for an https registry must not travel in the clear.
  const isDowngrade = url.protocol === "http:" && registry.startsWith(`https://${url.host}/`);
  const authorization = !isDowngrade && (token ? `Bearer ${token}` : auth && `Basic ${auth}`);
  const { origin, username, password } = new URL(registry);
  return {
    agent: await agentFor(config, url, cert && key ? { cert, key } : {}),
    headers: { "user-agent": `pier/${PIER_VERSION} node/${process.version}`, ...(authorization && { authorization }) },
    ...(username && origin === url.origin && { auth: decodeURIComponent(`${username}:${password}`) }),
  };
}
