import { readText, resolvePath, statIfPresent } from "pier-agent";
import { matchesWildcard } from "../rules.ts";
import type { Mode } from "../schema.ts";

/** The whole network, or the hosts that may be reached, each as `name`, `*.domain` or `name:port`. */
export type Network = true | string[];

/** In a list of hosts, it stands for the package registries. */
const REGISTRIES = "registries";

const PUBLIC_REGISTRIES = [
  ...["registry.npmjs.org", "registry.yarnpkg.com", "pypi.org", "files.pythonhosted.org"],
  ...[
    "index.crates.io",
    "static.crates.io",
    "proxy.golang.org",
    "sum.golang.org",
    "rubygems.org",
    "index.rubygems.org",
  ],
];
const MIRROR_VARIABLE = /^(?:npm_config_registry|pip_(?:extra_)?index_url|uv_(?:default_index|index_url)|goproxy)$/i;
const MIRROR_FILES = ["~/.npmrc", "~/.config/pip/pip.conf", "/etc/pip.conf"];
const MIRROR_LINE = /^(?:(?:@\S+:)?registry|(?:extra-)?index-url)\s*=.*/gm;
const LOCAL_HOST = /^(?:localhost|127\.0\.0\.1)(?::(\d+))?$/;
/** A sandboxed process cannot listen below it. */
const FIRST_UNPRIVILEGED_PORT = 1024;

/** The registries that the user has configured. A project's files are not read, since the agent can write them. */
function mirrors(): string[] {
  const files = MIRROR_FILES.map((name) => resolvePath(name)).filter((path) => statIfPresent(path)?.isFile());
  const settings = [
    ...files.flatMap((path) => readText(path).match(MIRROR_LINE) ?? []),
    ...Object.entries(process.env).flatMap(([name, value = ""]) => (MIRROR_VARIABLE.test(name) ? value : [])),
  ];
  const urls = settings.join(" ").match(/https?:\/\/[^\s,|"']+/g) ?? [];
  return urls.flatMap((url) => (URL.canParse(url) ? new URL(url).host : [])).filter((host) => !objectToHost(host));
}

/** Why `host` cannot stand in a list, if so. */
export function objectToHost(host: string): string | undefined {
  const [, name, port = "0"] = /^((?:\*\.)?[a-z0-9][a-z0-9.-]*)(?::(\d+))?$/.exec(host) ?? [];
  if (!name || Number(port) > 65_535)
    return "must be a host in lower case, such as github.com, *.example.com or db:8443";
  if (LOCAL_HOST.test(host) && Number(port) < FIRST_UNPRIVILEGED_PORT)
    return `needs a port from ${FIRST_UNPRIVILEGED_PORT} up, as in localhost:5432; a lower one takes \`network: true\``;
  return undefined;
}

/** What a mode makes of the `network` key. A run that may change nothing has nothing to install. */
export function resolveNetwork(configured: Network | undefined, mode: Mode): Network {
  const network = configured ?? (mode === "full" || [REGISTRIES]);
  if (network === true) return true;
  const registries = mode === "read-only" ? [] : [...PUBLIC_REGISTRIES, ...mirrors()];
  return [...new Set(network.flatMap((host) => (host === REGISTRIES ? registries : host)))];
}

/** A host that is listed without a port is reached on those of HTTP and HTTPS. */
export function isListed(hosts: string[], wanted: string): boolean {
  const spellings = [wanted, wanted.replace(/:(?:80|443)$/, "")];
  return hosts.some((host) => spellings.some((text) => matchesWildcard(host, text)));
}

export function isPartOf(part: Network, whole: Network): boolean {
  return whole === true || (part !== true && part.every((host) => isListed(whole, host)));
}

export function localPorts(hosts: string[]): number[] {
  return [...new Set(hosts.flatMap((host) => Number(LOCAL_HOST.exec(host)?.[1]) || []))];
}
