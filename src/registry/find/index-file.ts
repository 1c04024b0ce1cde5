/* `index.json`: the list of a gallery's packages, which `pi search --index` reads. */
import { join } from "node:path";
import { PierError } from "../../base/errors.ts";
import { readText, statIfPresent } from "../../base/files.ts";
import { isStringList, parseJsoncObject } from "../../base/jsonc.ts";
import { resolvePath } from "../../base/paths.ts";
import { RESOURCE_KINDS, type ResourceKind } from "../../base/settings/types.ts";
import { readNpmConfig } from "../npm/config.ts";
import { download } from "../npm/http.ts";
import { dateOf, keywordsOf, lineOf, objectOf } from "./fields.ts";
import type { Listing } from "./types.ts";

export const INDEX_NAME = "index.json";
const FORMAT = "pier-index";
const VERSION = 1;

export interface IndexEntry extends Listing {
  kinds: ResourceKind[];
  /** Its page, relative to the index. */
  page: string;
}

export function serializeIndex(entries: IndexEntry[]): string {
  const lines = entries.map((entry) => `\n${JSON.stringify(entry)}`);
  return `{"format": "${FORMAT}", "version": ${VERSION}, "packages": [${lines}\n]}\n`;
}

function toEntry(value: unknown): IndexEntry[] {
  const fields = objectOf(value);
  const [name, source, kinds] = [lineOf(fields.name), lineOf(fields.source), fields.kinds];
  if (!name || !source) return [];
  const entry = {
    name,
    source,
    version: lineOf(fields.version),
    description: lineOf(fields.description) ?? "",
    keywords: keywordsOf(fields.keywords),
    publisher: lineOf(fields.publisher),
    published: dateOf(fields.published),
    kinds: RESOURCE_KINDS.filter((kind) => isStringList(kinds) && kinds.includes(kind)),
    page: lineOf(fields.page) ?? "",
  };
  return [entry];
}

export function parseIndex(text: string, location: string): IndexEntry[] {
  const { format, version, packages } = parseJsoncObject(text, location);
  if (format === FORMAT && typeof version === "number" && version > VERSION) {
    throw new PierError(
      "NEWER_FORMAT",
      `${location} is a version ${version} index, and this Pier reads version ${VERSION}`,
      {
        hint: "update Pier",
      },
    );
  }
  if (format !== FORMAT || !Array.isArray(packages)) {
    throw new PierError("INVALID_INDEX", `${location} is not a package index`, {
      hint: "`pi registry index --out <dir>` builds one",
    });
  }
  return packages.flatMap(toEntry);
}

/** `location` is a path or a web address, of the file or of the gallery that holds it. */
export async function loadIndex(location: string): Promise<IndexEntry[]> {
  if (/^https?:\/\//i.test(location) && URL.canParse(location)) {
    const url = new URL(location);
    if (!url.pathname.endsWith(".json")) url.pathname = url.pathname.replace(/(\/|\/index\.html)?$/, `/${INDEX_NAME}`);
    const body = await download(readNpmConfig(), url.href, { accept: "application/json" });
    return parseIndex(new TextDecoder().decode(body), url.origin + url.pathname);
  }
  const path = resolvePath(location);
  const file = statIfPresent(path)?.isDirectory() ? join(path, INDEX_NAME) : path;
  return parseIndex(readText(file), file);
}
