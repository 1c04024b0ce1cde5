import { existsSync } from "node:fs";
import { join } from "node:path";
import pMap from "p-map";
import type { Diagnostic } from "../../base/diagnostics.ts";
import { errorMessage, PierError } from "../../base/errors.ts";
import { readText, readTextIfPresent } from "../../base/files.ts";
import { getPackageDir } from "../../base/paths.ts";
import { PIER_VERSION } from "../../base/version.ts";
import { INDEX_NAME, type IndexEntry, parseIndex, serializeIndex } from "../find/index-file.ts";
import { fetchProfile } from "../find/profile.ts";
import { queryRegistry } from "../find/search-api.ts";
import type { FindContext } from "../find/types.ts";
import { withoutCredentials } from "../git/source.ts";
import { type NpmConfig, readNpmConfig, registryFor } from "../npm/config.ts";
import { fetchPackument } from "../npm/packument.ts";
import { pickVersion } from "../npm/pick-version.ts";
import { identityOf, parseSource, type Source } from "../source.ts";
import { listFolder } from "../store/in-use.ts";
import { renderHomePage } from "./home-page.ts";
import { renderPackagePage } from "./package-page.ts";
import { type PackageRecord, pageOf, readRecord, removePage, writeIfChanged, writeRecord } from "./records.ts";

const FETCHED_AT_ONCE = 6;
const ASSETS = ["gallery.css", "gallery.js"];

export interface GalleryRequest {
  dir: string;
  title: string;
  /** Unset for every Pi package of the registry. */
  sources?: string[];
}

export interface GalleryResult {
  packages: number;
  fetched: number;
  removed: number;
  /** An error is a package that could not be fetched. It keeps its previous page, if it had one. */
  diagnostics: Diagnostic[];
}

interface Target {
  source: string;
  parsed: Source;
  /** Known in advance when the registry's list gave it. */
  revision?: string;
}

/** The index is written first, so that a build that is interrupted can be taken up again. */
function claimFolder(dir: string): IndexEntry[] {
  const path = join(dir, INDEX_NAME);
  const index = readTextIfPresent(path);
  if (index !== undefined) return parseIndex(index, path);
  if (listFolder(dir).some((name) => ["index.html", "packages", ...ASSETS].includes(name))) {
    throw new PierError("OUTPUT_IN_USE", `${dir} holds files that a gallery would overwrite`, {
      detail: "Nothing was changed.",
      hint: "choose an empty folder with --out",
    });
  }
  writeIfChanged(path, serializeIndex([]));
  return [];
}

/** Each package by its page. `isCut`: the registry has more than it would list. */
async function listTargets(
  context: FindContext,
  config: NpmConfig,
  sources: string[] | undefined,
): Promise<{ targets: Map<string, Target>; isCut: boolean }> {
  const { listings = [], isCut = false } = sources ? {} : await queryRegistry(config, [], Number.POSITIVE_INFINITY);
  const named: Omit<Target, "parsed">[] =
    sources?.map((source) => ({ source })) ??
    listings.map(({ source, version, published }) => ({ source, revision: version && `${version} ${published}` }));
  const targets = named.map((target) => ({ ...target, parsed: parseSource(target.source, context.cwd) }));
  return { targets: new Map(targets.map((target) => [pageOf(identityOf(target.parsed)), target])), isCut };
}

async function revisionOf(config: NpmConfig, { source, parsed, revision }: Target): Promise<string | undefined> {
  if (parsed.type !== "npm") return undefined;
  const release = revision ? undefined : pickVersion(await fetchPackument(config, parsed.name), parsed.spec);
  // Another release of Pier may read the same package differently.
  const facts = [
    PIER_VERSION,
    source,
    withoutCredentials(registryFor(config, parsed.name)),
    revision,
    release?.version,
    release?.dist.integrity,
    release?.deprecated,
  ];
  return facts.filter(Boolean).join(" ");
}

/** The registry that a package comes from, when that is not npm's own. */
function ownRegistry(config: NpmConfig, source: Source): string | undefined {
  const registry = source.type === "npm" ? withoutCredentials(registryFor(config, source.name)) : undefined;
  return registry === registryFor({}) ? undefined : registry;
}

function toEntry({ profile }: PackageRecord, page: string): IndexEntry {
  const { name, source, version, description, keywords, author, publisher = author, published, kinds } = profile;
  return { name, source, version, description, keywords, publisher, published, kinds, page };
}

export async function buildGallery(
  context: FindContext,
  { dir, title, sources }: GalleryRequest,
): Promise<GalleryResult> {
  const config = readNpmConfig();
  const { targets, isCut } = await listTargets(context, config, sources);
  const previous = claimFolder(dir);
  const result: GalleryResult = { packages: 0, fetched: 0, removed: 0, diagnostics: [] };
  if (isCut) {
    const message = `the registry's search ends at ${targets.size} packages, so some are missing`;
    result.diagnostics.push({ type: "warning", message, hint: "name the packages with --from" });
  }

  /** `known` itself if the package has not changed, or cannot be fetched. */
  async function refresh(target: Target, known: PackageRecord | undefined): Promise<PackageRecord | undefined> {
    try {
      const revision = await revisionOf(config, target);
      if (revision && revision === known?.revision) return known;
      // Diagnostics name paths on this machine, which a published record should not.
      const profile = { ...(await fetchProfile(context, target.source)), diagnostics: [] };
      result.fetched++;
      return { revision, profile };
    } catch (error) {
      const message = `${withoutCredentials(target.source)}: ${errorMessage(error)}`;
      result.diagnostics.push({ type: "error", message, hint: error instanceof PierError ? error.hint : undefined });
      return known;
    }
  }

  async function publish([page, target]: [string, Target]): Promise<IndexEntry[]> {
    const record = await refresh(target, readRecord(dir, page));
    if (!record) return [];
    const { profile } = record;
    const isListed = profile.kinds.length > 0;
    if (!isListed) {
      result.diagnostics.push({
        type: "warning",
        message: `${profile.source} was left out: it has no usable resource`,
      });
    } else if (record.title !== title || !existsSync(join(dir, page))) {
      writeIfChanged(join(dir, page), renderPackagePage(title, profile, ownRegistry(config, target.parsed)));
    }
    if (record.title !== title) writeRecord(dir, page, { ...record, title });
    return isListed ? [toEntry(record, page)] : [];
  }

  const entries = (await pMap(targets, publish, { concurrency: FETCHED_AT_ONCE })).flat();
  entries.sort((a, b) => a.name.localeCompare(b.name, "en") || a.page.localeCompare(b.page, "en"));
  for (const asset of ASSETS)
    writeIfChanged(join(dir, asset), readText(join(getPackageDir(), "assets", "gallery", asset)));
  writeIfChanged(join(dir, "index.html"), renderHomePage(title, entries));
  const listed = new Set(entries.map(({ page }) => page));
  const gone = previous.filter(({ page }) => !listed.has(page));
  for (const { page } of gone) removePage(dir, page);
  writeIfChanged(join(dir, INDEX_NAME), serializeIndex(entries));
  return { ...result, packages: entries.length, removed: gone.length };
}
