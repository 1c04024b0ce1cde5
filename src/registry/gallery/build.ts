import { join } from "node:path";
import pMap from "p-map";
import type { Diagnostic } from "../../base/diagnostics.ts";
import { errorMessage, PierError } from "../../base/errors.ts";
import { readText, readTextIfPresent } from "../../base/files.ts";
import { getPackageDir } from "../../base/paths.ts";
import { PIER_VERSION } from "../../base/version.ts";
import { INDEX_NAME, type IndexEntry, parseIndex, serializeIndex } from "../find/index-file.ts";
import { fetchProfile, withoutCredentials } from "../find/profile.ts";
import { MAX_RESULTS, queryRegistry } from "../find/search-api.ts";
import type { FindContext } from "../find/types.ts";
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

async function listTargets(
  context: FindContext,
  config: NpmConfig,
  sources: string[] | undefined,
): Promise<Map<string, Target>> {
  const named: Omit<Target, "parsed">[] =
    sources?.map((source) => ({ source })) ??
    (await queryRegistry(config, [], Number.POSITIVE_INFINITY)).map(({ source, version, published }) => ({
      source,
      revision: version && `${version} ${published}`,
    }));
  const targets = named.map((target) => ({ ...target, parsed: parseSource(target.source, context.cwd) }));
  return new Map(targets.map((target) => [pageOf(identityOf(target.parsed)), target]));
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

function toEntry({ profile }: PackageRecord, page: string): IndexEntry {
  const { name, source, version, description, keywords, author, publisher = author, published, kinds } = profile;
  return { name, source, version, description, keywords, publisher, published, kinds, page };
}

export async function buildGallery(
  context: FindContext,
  { dir, title, sources }: GalleryRequest,
): Promise<GalleryResult> {
  const config = readNpmConfig();
  const targets = await listTargets(context, config, sources);
  const previous = claimFolder(dir);
  const result: GalleryResult = { packages: 0, fetched: 0, removed: 0, diagnostics: [] };
  if (!sources && targets.size >= MAX_RESULTS) {
    const message = `a registry's search ends at ${MAX_RESULTS} packages, so some may be missing`;
    result.diagnostics.push({ type: "warning", message, hint: "name the packages with --from" });
  }

  async function refresh(page: string, target: Target): Promise<PackageRecord | undefined> {
    const known = readRecord(dir, page);
    try {
      const revision = await revisionOf(config, target);
      if (revision && revision === known?.revision) return known;
      // Diagnostics name paths on this machine, which a published record should not.
      const record = { revision, profile: { ...(await fetchProfile(context, target.source)), diagnostics: [] } };
      writeRecord(dir, page, record);
      result.fetched++;
      return record;
    } catch (error) {
      const message = `${withoutCredentials(target.source)}: ${errorMessage(error)}`;
      result.diagnostics.push({ type: "error", message, hint: error instanceof PierError ? error.hint : undefined });
      return known;
    }
  }

  async function publish([page, target]: [string, Target]): Promise<IndexEntry[]> {
    const record = await refresh(page, target);
    if (!record) return [];
    const { source, kinds, name } = record.profile;
    if (kinds.length === 0) {
      result.diagnostics.push({ type: "warning", message: `${source} was left out: it has no usable resource` });
      return [];
    }
    const registry = target.parsed.type === "npm" ? withoutCredentials(registryFor(config, name)) : undefined;
    writeIfChanged(
      join(dir, page),
      renderPackagePage(title, record.profile, registry === registryFor({}) ? undefined : registry),
    );
    return [toEntry(record, page)];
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
