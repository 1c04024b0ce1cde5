import pMap from "p-map";
import type { Diagnostic } from "../../base/diagnostics.ts";
import { errorCode, errorMessage } from "../../base/errors.ts";
import { isJsonObject } from "../../base/jsonc.ts";
import { formatAge } from "../../base/quantities.ts";
import { RESOURCE_KINDS, type ResourceKind } from "../../base/settings/types.ts";
import { fetchForInspection } from "../fetch-folder.ts";
import { type NpmConfig, readNpmConfig, registryFor } from "../npm/config.ts";
import { fetchJson } from "../npm/http.ts";
import { recall, remember } from "./answer-cache.ts";
import { objectOf } from "./fields.ts";
import { singular } from "./labels.ts";
import { matchListings } from "./match.ts";
import { queryRegistry } from "./search-api.ts";
import { type FindContext, kindsOf, type Listing } from "./types.ts";

const FRESH_MS = 5 * 60_000;
/** A registry does not know kinds, so a search by kind opens packages: this many at once, and at most this many. */
const OPENED_AT_ONCE = 6;
const MAX_OPENED = 120;

export interface SearchRequest {
  words: string[];
  kind?: ResourceKind;
  limit: number;
  /** Ask the registry even if it answered lately. */
  refresh?: boolean;
}

export interface SearchResult {
  listings: Listing[];
  warnings: Diagnostic[];
}

async function cachedQuery(
  { agentDir }: FindContext,
  config: NpmConfig,
  request: SearchRequest,
): Promise<SearchResult> {
  const { words, limit, refresh } = request;
  const question = JSON.stringify([registryFor(config), words, limit]);
  const last = recall<Listing>(agentDir, question);
  // Someone who found nothing may be waiting for a release, so an empty answer is never fresh.
  if (last?.value.length && !refresh && Math.abs(Date.now() - last.time) < FRESH_MS)
    return { listings: last.value, warnings: [] };
  try {
    const { listings } = await queryRegistry(config, words, limit);
    remember(agentDir, question, listings);
    return { listings, warnings: [] };
  } catch (error) {
    if (!last || !["OFFLINE", "REGISTRY_UNAVAILABLE"].includes(errorCode(error) ?? "")) throw error;
    const message = `these results were fetched ${formatAge(new Date(last.time))}: ${errorMessage(error)}`;
    return { listings: last.value, warnings: [{ type: "warning", message }] };
  }
}

/** From the `pi` field of the release's manifest or, when it has none, from its files. */
async function fetchKinds(
  context: FindContext,
  config: NpmConfig,
  { name, version = "latest" }: Listing,
): Promise<ResourceKind[]> {
  const url = `${registryFor(config, name)}${name.replace("/", "%2f")}/${encodeURIComponent(version)}`;
  const known = recall<ResourceKind>(context.agentDir, url);
  if (known) return known.value;
  // Not every registry serves single releases.
  const { pi } = objectOf(await fetchJson(config, url, { name }).catch(() => undefined));
  const kinds = isJsonObject(pi)
    ? RESOURCE_KINDS.filter((kind) => Array.isArray(pi[kind]) && pi[kind].length > 0)
    : kindsOf(await context.readContents(await fetchForInspection(context, `npm:${name}@${version}`)));
  remember(context.agentDir, url, kinds);
  return kinds;
}

async function keepKind(
  context: FindContext,
  config: NpmConfig,
  all: Listing[],
  kind: ResourceKind,
  limit: number,
): Promise<SearchResult> {
  const likely = matchListings(all, [singular(kind)]);
  const candidates = [...new Set([...likely, ...all])].slice(0, Math.max(MAX_OPENED, limit));
  const { listings, warnings }: SearchResult = { listings: [], warnings: [] };
  const open = async (listing: Listing): Promise<void> => {
    if (listings.length >= limit) return;
    try {
      listing.kinds = await fetchKinds(context, config, listing);
      if (listing.kinds.includes(kind)) listings.push(listing);
    } catch (error) {
      warnings.push({ type: "warning", message: `${listing.name} was left out: ${errorMessage(error)}` });
    }
  };
  await pMap(candidates, open, { concurrency: OPENED_AT_ONCE });
  if (listings.length < limit && candidates.length < all.length) {
    const message = `only ${candidates.length} of the matches were opened to see their kind`;
    warnings.push({ type: "warning", message, hint: "add words to narrow the search" });
  }
  return { listings: candidates.filter((listing) => listings.includes(listing)).slice(0, limit), warnings };
}

export async function searchRegistry(context: FindContext, request: SearchRequest): Promise<SearchResult> {
  const { kind, limit } = request;
  const config = readNpmConfig();
  const found = await cachedQuery(context, config, {
    ...request,
    limit: kind ? Math.max(MAX_OPENED + 1, limit) : limit,
  });
  if (!kind) return { ...found, listings: found.listings.slice(0, limit) };
  const kept = await keepKind(context, config, found.listings, kind, limit);
  return { listings: kept.listings, warnings: [...found.warnings, ...kept.warnings] };
}
