import { fileURLToPath } from "node:url";
import { errorMessage, PierError } from "../base/errors.ts";
import { realPath, statIfPresent } from "../base/files.ts";
import { resolvePath } from "../base/paths.ts";
import { type GitSource, looksLikeGit, parseGitSource } from "./git/source.ts";

export type { GitSource };

export interface NpmSource {
  type: "npm";
  name: string;
  /** A version, range or tag. */
  spec?: string;
}

/** A plugin that a Claude marketplace lists: `plugin:<name>@<git source>`. */
export interface PluginSource {
  type: "plugin";
  name: string;
  marketplace: GitSource;
}

/** Paths are absolute. */
export type TarballSource = { type: "tarball"; path: string };
export type LocalSource = { type: "local"; path: string };
export type BuiltinSource = { type: "builtin"; name: string };

/** The sources that are copied into the store and pinned by the lock. The others load in place. */
export type StoredSource = NpmSource | GitSource | TarballSource | PluginSource;
export type Source = StoredSource | LocalSource | BuiltinSource;

const PACKAGE_NAME = /^(@[\w~-][\w.~-]*\/)?[\w~-][\w.~-]*$/;
const VERSION_SPEC = /^[\w.+*^~<>=| -]+$/;
const TARBALL_SUFFIX = /\.(tgz|tar\.gz)$/i;
const MAX_SOURCE_LENGTH = 4096;

export function isPackageName(name: string): boolean {
  return name.length <= 214 && PACKAGE_NAME.test(name);
}

export function isStored(source: Source): source is StoredSource {
  return source.type !== "local" && source.type !== "builtin";
}

function invalid(text: string, detail: string, hint: string): PierError {
  return new PierError("INVALID_SOURCE", `"${text}" is not a package source`, { detail, hint });
}

/** Splits at the `@` that follows a name, which may itself begin with one. */
export function splitName(text: string): [name: string, rest: string] {
  const at = text.indexOf("@", 1);
  return at < 0 ? [text, ""] : [text.slice(0, at), text.slice(at + 1).trim()];
}

function parseNpm(text: string): NpmSource {
  const [name, spec] = splitName(text.slice("npm:".length).trim());
  const hint = "write npm:name, npm:name@1.2.3, npm:name@^1 or npm:@scope/name@tag";
  if (!isPackageName(name)) throw invalid(text, "It does not hold a valid npm package name.", hint);
  if (spec && !VERSION_SPEC.test(spec)) throw invalid(text, "What follows the @ is no version, range or tag.", hint);
  return { type: "npm", name, ...(spec && { spec }) };
}

function parsePlugin(text: string): PluginSource {
  const [name, marketplace] = splitName(text.slice("plugin:".length));
  if (!isPackageName(name) || !looksLikeGit(marketplace)) {
    throw invalid(text, "It needs a plugin and its marketplace.", "write plugin:name@git:host/owner/repository");
  }
  return { type: "plugin", name, marketplace: parseGitSource(marketplace) };
}

function parsePath(path: string): TarballSource | LocalSource {
  return { type: TARBALL_SUFFIX.test(path) && !statIfPresent(path)?.isDirectory() ? "tarball" : "local", path };
}

function parseTarballUrl(text: string): TarballSource {
  try {
    return { type: "tarball", path: fileURLToPath(text) };
  } catch (error) {
    throw invalid(text, errorMessage(error), "write the file's path instead");
  }
}

/** The one parser for commands, flags and settings. A relative path starts from `baseDir`. */
export function parseSource(input: string, baseDir: string = process.cwd()): Source {
  const text = input.trim();
  if (!text || text.length > MAX_SOURCE_LENGTH || /[\x00-\x1f\x7f]/.test(text)) {
    const detail = `A source is one line of at most ${MAX_SOURCE_LENGTH} characters.`;
    throw invalid(text.slice(0, 80), detail, "`pi install --help` shows the forms");
  }
  if (text.startsWith("npm:")) return parseNpm(text);
  if (text.startsWith("plugin:")) return parsePlugin(text);
  if (text.startsWith("builtin:")) {
    const name = text.slice("builtin:".length);
    if (!/^\w[\w.-]*$/.test(name)) throw invalid(text, "It does not hold a valid name.", "write builtin:name");
    return { type: "builtin", name };
  }
  if (text.startsWith("file:///") && TARBALL_SUFFIX.test(text)) return parseTarballUrl(text);
  return looksLikeGit(text) ? parseGitSource(text) : parsePath(resolvePath(text, baseDir));
}

function canonicalPath(path: string): string {
  try {
    return realPath(path);
  } catch {
    // A path that loops or runs through a file has no other name, and must still be removable.
    return path;
  }
}

/** What makes two sources one package, whatever their version, ref, transport or credentials. */
export function identityOf(source: Source): string {
  switch (source.type) {
    case "npm":
    case "builtin":
      return `${source.type}:${source.name}`;
    case "git":
      return `git:${source.host}/${source.path}${source.subfolder ? `//${source.subfolder}` : ""}`;
    case "plugin":
      return `plugin:${source.name}@${identityOf(source.marketplace)}`;
    default:
      return `${source.type}:${canonicalPath(source.path)}`;
  }
}

/** The version, range, tag or ref that a source asks for. */
export function requestOf(source: Source): string | undefined {
  if (source.type === "npm") return source.spec;
  if (source.type === "git") return source.ref;
  return source.type === "plugin" ? source.marketplace.ref : undefined;
}
