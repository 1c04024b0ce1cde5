import { errorCode, PierError } from "../../base/errors.ts";
import { isJsonObject } from "../../base/jsonc.ts";
import type { Manifest } from "../manifest.ts";
import type { Session } from "../session.ts";
import { type NpmConfig, registryFor, releaseCutoff, textSetting } from "./config.ts";
import { fetchJson, notARegistry } from "./http.ts";

const ABBREVIATED = "application/vnd.npm.install-v1+json; q=1.0, application/json; q=0.8, */*";

export interface Release extends Manifest {
  name: string;
  version: string;
  deprecated?: string;
  dist: { tarball: string; integrity?: string; shasum?: string };
}

/** A registry's record of a package. Only the full form has `time`, and the fields that installing does not need. */
export interface Packument {
  name: string;
  "dist-tags"?: Record<string, string>;
  versions: Record<string, Release>;
  time?: Record<string, string>;
}

export async function fetchPackument(
  config: NpmConfig,
  name: string,
  { full, signal }: { full?: boolean; signal?: AbortSignal } = {},
): Promise<Packument> {
  const registry = registryFor(config, name);
  const url = registry + name.replace("/", "%2f");
  const packument = await fetchJson(config, url, { name, signal, ...(!full && { accept: ABBREVIATED }) }).catch(
    (error: unknown) => {
      if (errorCode(error) !== "NOT_FOUND") throw error;
      throw new PierError("NOT_FOUND", `${registry} has no package named ${name}`, {
        hint: "check the spelling (`pi search` may help), and that you are logged in if it is private",
      });
    },
  );
  if (!isJsonObject(packument)) throw notARegistry(url);
  return { ...packument, name, versions: isJsonObject(packument.versions) ? packument.versions : {} } as Packument;
}

/** The moment after which releases of `name` are too new, unless `min-release-age-exclude` exempts it. */
export async function cutoffFor(config: NpmConfig, name: string): Promise<Date | undefined> {
  const before = releaseCutoff(config);
  const exempt = textSetting(config, "min-release-age-exclude")
    ?.split(/[,\s]+/)
    .filter(Boolean);
  if (!before || !exempt) return before;
  const { default: picomatch } = await import("picomatch");
  return picomatch.isMatch(name, exempt) ? undefined : before;
}

/** Asks the registry about each package once per operation. */
export async function findRelease(
  session: Session,
  name: string,
  spec?: string,
  preferThisNode = false,
): Promise<Release> {
  const before = await cutoffFor(session.npm(), name);
  const packument = await session.once(`packument ${name}`, () =>
    fetchPackument(session.npm(), name, { full: before !== undefined, signal: session.signal }),
  );
  const latest = packument.versions[packument["dist-tags"]?.latest ?? ""];
  // The usual question needs none of npm's rules, which take longer to load than a reinstall has to spare.
  if (spec === undefined && !before && typeof latest?.dist?.tarball === "string") return latest;
  const { pickVersion } = await import("./pick-version.ts");
  return pickVersion(packument, spec, { before, preferThisNode });
}

/** A mirror may pass on npmjs.org's addresses unchanged. They are then meant for the mirror, as in npm. */
export function tarballUrl(config: NpmConfig, { name, dist }: Release): string {
  const path = dist.tarball.replace(/^https?:\/\/registry\.npmjs\.org\//, "");
  const isKept = path === dist.tarball || textSetting(config, "replace-registry-host") === "never";
  return isKept ? new URL(dist.tarball, registryFor(config, name)).href : registryFor(config, name) + path;
}
