import { basename } from "node:path";
import { readText, writeFileAtomic } from "../../base/files.ts";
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
  try {
    const saved = JSON.parse(readText(path)) as { key: string; inspection: Inspection };
    if (saved.key === keyOf(folder)) return saved.inspection;
  } catch {
    // A missing or damaged record is made again.
  }
  const inspection = await inspect();
  if (inspection.diagnostics.every(({ type }) => type !== "error")) {
    writeFileAtomic(path, JSON.stringify({ key: keyOf(folder), inspection }), { durable: false });
  }
  return inspection;
}
