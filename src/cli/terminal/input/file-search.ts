import { basename } from "node:path";
import { type AutocompleteItem, fuzzyMatch } from "@earendil-works/pi-tui";

const MAX_SUGGESTIONS = 20;

/** Lower is better: the name starts with the query, contains it, the path contains it, or has its letters in order. */
function rank(path: string, query: string): number | undefined {
  const lower = path.toLowerCase();
  if (lower === query) return undefined;
  if (query === "") return 0;
  if (lower.includes(query)) {
    const inName = basename(lower).indexOf(query);
    if (inName === 0 || (query.includes("/") && lower.startsWith(query))) return 0;
    return inName > 0 ? 1 : 2;
  }
  return fuzzyMatch(query, lower).matches ? 3 : undefined;
}

function depth(path: string): number {
  return path.slice(0, -1).split("/").length;
}

/** The best matches among `paths`, in which a folder ends with a slash. */
export function searchPaths(paths: string[], typed: string): AutocompleteItem[] {
  const query = typed.toLowerCase();
  const matches = paths.flatMap((path) => {
    const tier = path.toLowerCase() === query && !path.endsWith("/") ? -1 : rank(path, query);
    return tier === undefined ? [] : [{ path, order: tier * 1000 + depth(path) }];
  });
  return matches
    .sort((a, b) => a.order - b.order)
    .slice(0, MAX_SUGGESTIONS)
    .map(({ path }) => ({
      value: /\s/.test(path) ? `"${path}"` : path,
      label: basename(path) + (path.endsWith("/") ? "/" : ""),
      description: path,
      trigger: "@",
    }));
}
