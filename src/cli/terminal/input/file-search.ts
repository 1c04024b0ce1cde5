import { basename } from "node:path";
import type { AutocompleteItem } from "@earendil-works/pi-tui";
import { statIfPresent } from "../../../base/files.ts";
import { resolvePath } from "../../../base/paths.ts";
import { plainLine } from "../../../base/plain-text.ts";

const MAX_SUGGESTIONS = 20;
const MAX_PATHS = 200_000;
/** A listing serves the keys of one search, and is made again for the next, so that new files show. */
const LISTING_LIFETIME_MS = 5000;
/** In a huge tree, the search answers with what has been listed so far. */
const LISTING_WAIT_MS = 300;

interface Listing {
  root: string;
  paths: string[];
  complete: Promise<void>;
  usedAt: number;
  stop: AbortController;
}

function startListing(root: string): Listing {
  const paths: string[] = [];
  const stop = new AbortController();
  const list = async (): Promise<void> => {
    const { walk } = await import("../../../core/tools/search/walk.ts");
    for await (const { path } of walk(root, stop.signal)) if (paths.push(path) >= MAX_PATHS) break;
  };
  // A folder that cannot be read has nothing to suggest.
  return { root, paths, stop, usedAt: Date.now(), complete: list().catch(() => {}) };
}

function hasInOrder(text: string, letters: string): boolean {
  let position = -1;
  for (const letter of letters) {
    position = text.indexOf(letter, position + 1);
    if (position === -1) return false;
  }
  return true;
}

/** Lower is better: the name starts with the query, contains it, the path contains it, or has its letters in order. */
function rank(path: string, query: string): number | undefined {
  if (!hasInOrder(path, query)) return undefined;
  if (!path.includes(query)) return 3;
  const inName = basename(path).indexOf(query);
  return inName === -1 ? 2 : Math.sign(inName);
}

function bestMatches(paths: string[], query: string): string[] {
  const matches = paths.flatMap((path) => {
    const tier = rank(path.toLowerCase(), query);
    return tier === undefined ? [] : { path, tier, depth: path.slice(0, -1).split("/").length };
  });
  matches.sort((a, b) => a.tier - b.tier || a.depth - b.depth);
  return matches.slice(0, MAX_SUGGESTIONS).map(({ path }) => path);
}

/** The editor drops the `@`. What is left must read as a path: not as two words, a `!` line or a `/` command. */
function toSuggestion(path: string): AutocompleteItem {
  const text = path.startsWith("!") ? `./${path}` : path;
  return {
    value: /\s|^\/[^/]+$/.test(text) ? `@"${text}"` : `@${text}`,
    label: plainLine(basename(path)) + (path.endsWith("/") ? "/" : ""),
    description: plainLine(path),
    trigger: "@",
  };
}

/** Searches what git would not ignore. A query that begins with a folder, such as `src/` or `../`, searches there. */
export function createFileSearch(cwd: string): (typed: string) => Promise<AutocompleteItem[]> {
  let listing: Listing | undefined;
  return async (typed) => {
    const named = typed.slice(0, typed.lastIndexOf("/") + 1);
    const folder = statIfPresent(resolvePath(named, cwd))?.isDirectory() ? named : "";
    const root = resolvePath(folder, cwd);
    if (listing?.root !== root || Date.now() - listing.usedAt > LISTING_LIFETIME_MS) {
      listing?.stop.abort();
      listing = startListing(root);
    }
    const { paths, complete } = Object.assign(listing, { usedAt: Date.now() });
    await Promise.race([complete, new Promise((resolve) => setTimeout(resolve, LISTING_WAIT_MS))]);
    const matches = bestMatches(paths, typed.slice(folder.length).toLowerCase());
    // A name with control characters cannot be typed or shown.
    return matches.filter((path) => !/[\x00-\x1f\x7f-\x9f]/.test(path)).map((path) => toSuggestion(folder + path));
  };
}
