import satisfies from "semver/functions/satisfies.js";
import ltr from "semver/ranges/ltr.js";
import validRange from "semver/ranges/valid.js";
import { PI_COMPAT_VERSION } from "../../base/version.ts";
import { isPiPackage } from "../host-packages.ts";
import type { Manifest } from "../manifest.ts";

/** Ranges on the host are often stale, so a mismatch is never more than a warning. */
export function compatibilityWarnings(label: string, { peerDependencies = {}, engines }: Manifest): string[] {
  const isUnmet = (version: string, range: unknown): range is string =>
    typeof range === "string" && validRange(range) !== null && !satisfies(version, range, { includePrerelease: true });
  const unmet = Object.entries(peerDependencies ?? {})
    .filter(([name, range]) => isPiPackage(name) && isUnmet(PI_COMPAT_VERSION, range))
    .map(([, range]) => range);
  const newer = unmet.find((range) => ltr(PI_COMPAT_VERSION, range));
  const warnings: string[] = [];
  if (newer) warnings.push(`${label} needs Pi ${newer}, which is newer than the ${PI_COMPAT_VERSION} that Pier hosts`);
  else if (unmet[0]) warnings.push(`${label} was written for Pi ${unmet[0]}, and Pier hosts ${PI_COMPAT_VERSION}`);
  if (isUnmet(process.version, engines?.node)) {
    warnings.push(`${label} asks for Node ${engines.node}, and this is ${process.versions.node}`);
  }
  return warnings;
}
