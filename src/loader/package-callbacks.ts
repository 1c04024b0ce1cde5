import { RESOURCE_KINDS } from "../base/settings/types.ts";
import type { Inspection, PackageContext, PackageFolder } from "../registry/types.ts";
import type { Place } from "./discover/top-level.ts";
import { keepTrust } from "./trust/keep.ts";

async function inspect(folder: PackageFolder, options: { agentDir: string; compile: boolean }): Promise<Inspection> {
  const { inspectPackage } = await import("./inspect-package.ts");
  const { resources, diagnostics, notLoaded } = await inspectPackage(folder, options);
  const paths = RESOURCE_KINDS.map((kind) => [kind, resources[kind].map(({ relativePath }) => relativePath)]);
  if (notLoaded.length > 0) {
    diagnostics.push({ type: "warning", message: `not loaded from ${folder.source}: ${notLoaded.join(", ")}` });
  }
  return { resources: Object.fromEntries(paths), diagnostics };
}

/** What the package manager needs from the loader, which lies above it. */
export function loaderCallbacks(place: Place): Required<Pick<PackageContext, "inspect" | "keepTrust">> {
  return {
    inspect: (folder, { compile }) => inspect(folder, { agentDir: place.agentDir, compile }),
    keepTrust: (_projectRoot, planned, write) => keepTrust(place, planned, write),
  };
}
