import { basename } from "node:path";
import { readCacheFile, writeCacheFile } from "../../base/cache-file.ts";
import { PIER_VERSION } from "../../base/version.ts";
import type { Inspection, PackageFolder } from "../types.ts";
import { storePath } from "./paths.ts";

/* A tree never changes, so it is inspected and compiled once. Use this only for a tree that was just found intact. */

function keyOf({ source, marketplaceEntry }: PackageFolder): string {
  return JSON.stringify([PIER_VERSION, source, marketplaceEntry]);
}

/** The last inspection of this tree that found no error, or else a new one. */
export async function inspectOnce(
  agentDir: string,
  folder: PackageFolder,
  inspect: () => Promise<Inspection>,
): Promise<Inspection> {
  if (!folder.tree) return inspect();
  const path = storePath(agentDir, "inspections", basename(folder.tree));
  const saved = JSON.parse(readCacheFile(path)?.toString() ?? "{}") as { key?: string; inspection: Inspection };
  if (saved.key === keyOf(folder)) return saved.inspection;
  const inspection = await inspect();
  if (inspection.diagnostics.every(({ type }) => type !== "error")) {
    writeCacheFile(path, Buffer.from(JSON.stringify({ key: keyOf(folder), inspection })));
  }
  return inspection;
}
