import { type Command, Option } from "commander";
import { formatAge } from "../../base/quantities.ts";
import { RESOURCE_KINDS } from "../../base/settings/types.ts";
import { singular } from "../../registry/find/labels.ts";
import { matchListings } from "../../registry/find/match.ts";
import { type SearchRequest, type SearchResult, searchRegistry } from "../../registry/find/search.ts";
import { MAX_RESULTS } from "../../registry/find/search-api.ts";
import type { Listing } from "../../registry/find/types.ts";
import { findContext, parseInteger, registryOption } from "../find/context.ts";
import { withExamples } from "../help.ts";
import { note, print, printDiagnostics, printJson, styled } from "../output.ts";

interface Options {
  type?: string;
  limit: number;
  index?: string;
  registry?: string;
  refresh?: boolean;
  json?: boolean;
}

async function searchIndex(location: string, { words, kind, limit }: SearchRequest): Promise<SearchResult> {
  const { loadIndex } = await import("../../registry/find/index-file.ts");
  const entries = (await loadIndex(location)).filter(({ kinds }) => !kind || kinds.includes(kind));
  return { listings: matchListings(entries, words).slice(0, limit), warnings: [] };
}

function printListing({ source, version, description, kinds, publisher, published }: Listing): void {
  const facts = [version, kinds?.map(singular).join(", "), publisher, published && formatAge(new Date(published))];
  print(styled("cyan", source), "  ", styled("dim", facts.filter(Boolean).join(" · ")));
  if (description) print("  ", description);
}

async function search(typed: string[], { type, limit, index, registry, refresh, json }: Options): Promise<void> {
  const words = typed.flatMap((text) => text.split(/\s+/)).filter(Boolean);
  const request = { words, limit, refresh, kind: RESOURCE_KINDS.find((kind) => singular(kind) === type) };
  const { listings, warnings } = await (index && !registry
    ? searchIndex(index, request)
    : searchRegistry(findContext(), request));
  printDiagnostics(warnings);
  if (json) return printJson(listings);
  listings.forEach(printListing);
  if (listings.length === 0) note("No package matches. Try fewer words.");
  else
    note(
      styled(
        "dim",
        `\n${listings.length === limit ? "--limit shows more. " : ""}\`pi info <source>\` looks inside one.`,
      ),
    );
}

export function define(command: Command): void {
  command
    .argument("[words...]", "what to look for in names, descriptions and keywords")
    .addOption(new Option("-t, --type <kind>", "only packages that hold this").choices(RESOURCE_KINDS.map(singular)))
    .option("--limit <count>", "how many to show", parseInteger(1, MAX_RESULTS), 20)
    .addOption(
      new Option("--index <path or url>", "search a gallery's index in place of the registry").env("PIER_INDEX"),
    )
    .addOption(registryOption())
    .option("--refresh", "ask the registry even if it answered in the last five minutes")
    .option("--json", "print the results as JSON")
    .action(search);
  withExamples(command, [
    "pi search web fetch",
    "pi search --type theme dark",
    "pi search review --index https://packages.example.com/ --json",
  ]);
}
