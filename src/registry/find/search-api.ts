/* npm's search endpoint, as npmjs.org and Verdaccio each serve it. */
import { setTimeout as sleep } from "node:timers/promises";
import { errorCode, PierError } from "../../base/errors.ts";
import { redactUrls } from "../../base/redact.ts";
import { type NpmConfig, registryFor } from "../npm/config.ts";
import { fetchJson, notARegistry } from "../npm/http.ts";
import { isPackageName } from "../source.ts";
import { dateOf, keywordsOf, lineOf, objectOf, personOf } from "./fields.ts";
import { matchListings } from "./match.ts";
import type { Listing } from "./types.ts";

const KEYWORD = "pi-package";
const QUALIFIER = `keywords:${KEYWORD}`;
const PAGE_SIZE = 250;
/** Registries refuse offsets past this. */
export const MAX_RESULTS = 10_000;
/** npmjs.org answers 429 to a quick run of searches. */
const PAUSE_BETWEEN_PAGES_MS = 400;

type Query = Record<string, string>;

function toListing(hit: unknown): Listing | undefined {
  const found = objectOf(objectOf(hit).package);
  const { name } = found;
  const keywords = keywordsOf(found.keywords);
  if (typeof name !== "string" || !isPackageName(name) || !keywords.includes(KEYWORD)) return undefined;
  return {
    name,
    source: `npm:${name}`,
    version: lineOf(found.version ?? objectOf(found["dist-tags"]).latest),
    description: lineOf(found.description) ?? "",
    keywords,
    publisher: personOf(found.publisher) ?? personOf(found.author),
    published: dateOf(found.date ?? objectOf(found.time).modified),
  };
}

async function fetchPage(config: NpmConfig, query: Query): Promise<unknown[]> {
  const url = `${registryFor(config)}-/v1/search?${new URLSearchParams({ size: String(PAGE_SIZE), ...query })}`;
  const reply = await fetchJson(config, url).catch((error: unknown) => {
    if (errorCode(error) !== "NOT_FOUND") throw error;
    throw new PierError("SEARCH_UNSUPPORTED", `${redactUrls(registryFor(config))} has no search`, {
      hint: "name another with --registry, or use a gallery: `pi registry index --help`",
    });
  });
  const { objects } = objectOf(reply);
  if (!Array.isArray(objects)) throw notARegistry(url);
  return objects;
}

/** Fetches pages until `wanted` listings have passed `keep`. `total` is not used: Verdaccio gives the page's length. */
async function collect(
  config: NpmConfig,
  query: Query,
  wanted: number,
  keep = (page: Listing[]) => page,
): Promise<Listing[]> {
  const found = new Map<string, Listing>();
  for (let from = 0; from < MAX_RESULTS && found.size < wanted; from += PAGE_SIZE) {
    if (from > 0) await sleep(PAUSE_BETWEEN_PAGES_MS);
    const hits = await fetchPage(config, { ...query, from: String(from) });
    for (const listing of keep(hits.flatMap((hit) => toListing(hit) ?? []))) found.set(listing.name, listing);
    if (hits.length !== PAGE_SIZE) break;
  }
  return [...found.values()];
}

/** At least `wanted` of the registry's Pi packages that match, if it has as many. No words match every one. */
export async function queryRegistry(config: NpmConfig, words: string[], wanted: number): Promise<Listing[]> {
  const ranked = await collect(config, { text: [QUALIFIER, ...words].join(" ") }, wanted);
  if (ranked.length > 0) return ranked;
  const knowsQualifier = words.length > 0 && (await fetchPage(config, { text: QUALIFIER, size: "1" })).length > 0;
  if (knowsQualifier) return [];
  // Verdaccio knows no qualifier, reads no keywords and minds case. So its own packages are listed and matched here,
  // and then the words go to it as they are, for the registry that it may pass them on to.
  const own = await collect(config, { text: "", local: "1" }, wanted, (page) => matchListings(page, words));
  if (words.length === 0 || own.length >= wanted) return own;
  const names = new Set(own.map(({ name }) => name));
  const others = await collect(config, { text: words.join(" ") }, 1);
  return [...own, ...others.filter(({ name }) => !names.has(name))];
}
