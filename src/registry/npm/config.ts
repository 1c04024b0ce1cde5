import { dirname, join } from "node:path";
import { parse } from "ini";
import { PierError } from "../../base/errors.ts";
import { readTextIfPresent } from "../../base/files.ts";
import { resolvePath } from "../../base/paths.ts";

/** npm's settings, under the names that they have in an `.npmrc`. */
export type NpmConfig = Record<string, unknown>;

const DEFAULT_REGISTRY = "https://registry.npmjs.org/";
const DAY_MS = 86_400_000;

function fromEnvironment(env: NodeJS.ProcessEnv): NpmConfig {
  const config: NpmConfig = {};
  for (const [name, value] of Object.entries(env)) {
    const key = /^npm_config_(.+)$/i.exec(name)?.[1];
    if (key && value) config[key.startsWith("//") ? key : key.replace(/(?!^)_/g, "-").toLowerCase()] = value;
  }
  return config;
}

/** `${NAME}` stays as it is when the variable is unset, and `${NAME?}` becomes empty. */
function expand(text: string, env: NodeJS.ProcessEnv): string {
  return text.replace(/(?<!\\)\$\{([^${}?]+)(\?)?\}/g, (whole, name, optional) => env[name] ?? (optional ? "" : whole));
}

function fromFile(path: string, env: NodeJS.ProcessEnv): NpmConfig {
  const settings = Object.entries(parse(readTextIfPresent(resolvePath(path)) ?? ""));
  return Object.fromEntries(
    settings.map(([key, value]) => [expand(key, env), typeof value === "string" ? expand(value, env) : value]),
  );
}

/** Within one source `before` beats `min-release-age`, and across sources the nearer one wins, so each becomes a date. */
function withCutoff(layer: NpmConfig): NpmConfig {
  const days = textSetting(layer, "min-release-age");
  if (days === undefined || "before" in layer) return layer;
  if (Number.isNaN(Number(days))) throw invalidSetting("min-release-age", "a number of days");
  return { ...layer, before: Number(days) ? new Date(Date.now() - Number(days) * DAY_MS).toISOString() : null };
}

function invalidSetting(key: string, expected: string): PierError {
  return new PierError("INVALID_NPM_CONFIG", `npm's setting "${key}" is not ${expected}`, {
    hint: "correct it in ~/.npmrc or in the npm_config_* variables",
  });
}

/** The environment, then the user's file, then the global one. A project's `.npmrc` is never read. */
export function readNpmConfig(env: NodeJS.ProcessEnv = process.env): NpmConfig {
  const environment = fromEnvironment(env);
  const user = fromFile(textSetting(environment, "userconfig") ?? "~/.npmrc", env);
  const personal = { ...user, ...environment };
  const nodePrefix = process.platform === "win32" ? dirname(process.execPath) : dirname(dirname(process.execPath));
  const prefix = textSetting(personal, "prefix") ?? env.PREFIX ?? nodePrefix;
  const global = fromFile(textSetting(personal, "globalconfig") ?? join(prefix, "etc", "npmrc"), env);
  return Object.assign({ registry: DEFAULT_REGISTRY }, ...[global, user, environment].map(withCutoff));
}

/** Undefined for a setting that is unset, empty or null. */
export function textSetting(config: NpmConfig, key: string): string | undefined {
  const text = String(config[key] ?? "");
  return text === "" || text === "null" ? undefined : text;
}

export function numberSetting(config: NpmConfig, key: string, fallback: number): number {
  const value = Number(textSetting(config, key) ?? fallback);
  if (!(value >= 0)) throw invalidSetting(key, "a number");
  return value;
}

/** The registry that serves a package, ending in a slash. */
export function registryFor(config: NpmConfig, name = ""): string {
  const scoped = `${name.split("/")[0]}:registry`;
  const key = textSetting(config, scoped) ? scoped : "registry";
  const url = textSetting(config, key) ?? DEFAULT_REGISTRY;
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) throw invalidSetting(key, "an http or https address");
  return url.replace(/\/?$/, "/");
}

/** Releases after this moment are not installed. */
export function releaseCutoff(config: NpmConfig): Date | undefined {
  const before = textSetting(config, "before");
  if (before && Number.isNaN(Date.parse(before))) throw invalidSetting("before", "a date");
  return before ? new Date(before) : undefined;
}
