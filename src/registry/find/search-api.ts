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
const OTHER_QUALIFIER = /^(author|maintainer|keywords|scope|is|not|boost-exact):/;
/** npmjs.org refuses a longer query. */
const MAX_TEXT_LENGTH = 64;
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

export interface Answer {
  listings: Listing[];
  /** The registry has more, and would not page that far. */
  isCut: boolean;
}

/** Fetches pages until `isEnough` says so. `total` is not used: Verdaccio gives the page's length. */
async function collect(
  config: NpmConfig,
  query: Query,
  isEnough: (page: Listing[], all: Listing[]) => boolean,
): Promise<Answer> {
  const found = new Map<string, Listing>();
  const answer = (isCut: boolean): Answer => ({ listings: [...found.values()], isCut });
  for (let from = 0; from < MAX_RESULTS; from += PAGE_SIZE) {
    if (from > 0) await sleep(PAUSE_BETWEEN_PAGES_MS);
    const hits = await fetchPage(config, { ...query, from: String(from) });
    const page = hits.flatMap((hit) => toListing(hit) ?? []);
    // Past some offset, npmjs.org serves the first page again.
    if (page.length > 0 && page.every(({ name }) => found.has(name))) return answer(true);
    for (const listing of page) found.set(listing.name, listing);
    if (hits.length !== PAGE_SIZE || isEnough(page, [...found.values()])) return answer(false);
  }
  return answer(true);
}

/** A registry ranks by the words and need not filter by them, so a hit must show one. Those that show all come first. */
function relevant(listings: Listing[], words: string[]): Listing[] {
  const plain = words.filter((word) => !OTHER_QUALIFIER.test(word));
  const partial = listings.filter((listing) => plain.some((word) => matchListings([listing], [word]).length > 0));
  return [...new Set([...matchListings(listings, plain), ...partial])];
}

/** At least `wanted` of the registry's Pi packages that match, if it has as many. No words match every one. */
export async function queryRegistry(config: NpmConfig, words: string[], wanted: number): Promise<Answer> {
  const text = [QUALIFIER, ...words].join(" ").slice(0, MAX_TEXT_LENGTH);
  const ranked = await collect(config, { text }, (page, all) => {
    return relevant(page, words).length === 0 || relevant(all, words).length >= wanted;
  });
  if (ranked.listings.length > 0) return { ...ranked, listings: relevant(ranked.listings, words) };
  const knowsQualifier = words.length > 0 && (await fetchPage(config, { text: QUALIFIER, size: "1" })).length > 0;
  if (knowsQualifier) return ranked;
  // Verdaccio knows no qualifier, reads no keywords and minds case. So its own packages are listed and matched here,
  // and then the words go to it as they are, for the registry that it may pass them on to.
  const local = await collect(config, { text: "", local: "1" }, (_, all) => matchListings(all, words).length >= wanted);
  const own = matchListings(local.listings, words);
  if (words.length === 0 || own.length >= wanted) return { ...local, listings: own };
  const names = new Set(own.map(({ name }) => name));
  const others = await collect(config, { text: words.join(" ") }, () => true);
  return { ...local, listings: [...own, ...others.listings.filter(({ name }) => !names.has(name))] };
}
