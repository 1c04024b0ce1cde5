import pickManifest from "npm-pick-manifest";
import { PierError } from "../../base/errors.ts";
import type { Packument, Release } from "./packument.ts";

export interface PickOptions {
  before?: Date;
  /** Prefer a release that supports this Node, as npm does. Otherwise every machine picks the same one. */
  preferThisNode?: boolean;
}

/** The release that npm would install for a version, range or tag. */
export function pickVersion(packument: Packument, spec = "latest", options: PickOptions = {}): Release {
  const { before, preferThisNode } = options;
  try {
    const release = pickManifest(packument, spec, { before, nodeVersion: preferThisNode ? process.version : null });
    if (typeof release.dist?.tarball === "string") return release;
  } catch {
    // No match and a malformed spec get the same answer.
  }
  const latest = packument["dist-tags"]?.latest;
  const cutoff = before && `npm's "before" or "min-release-age" rules out releases after ${before.toISOString()}.`;
  throw new PierError("NO_MATCHING_VERSION", `no release of ${packument.name} matches ${spec}`, {
    detail: [latest && `The latest is ${latest}.`, cutoff].filter(Boolean).join(" ") || undefined,
    hint: `\`pi info npm:${packument.name}\` lists its versions`,
  });
}
