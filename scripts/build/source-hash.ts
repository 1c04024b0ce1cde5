import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { rootDir, sourceDir } from "./places.ts";

/** Differs between any two builds that might compile an extension differently, so that they share no cache. */
export function hashOfSources(): string {
  const sources = readdirSync(sourceDir, { recursive: true, encoding: "utf8" }).filter((file) => file.endsWith(".ts"));
  const hash = createHash("sha256").update(readFileSync(join(rootDir, "package-lock.json")));
  for (const file of sources.sort()) hash.update(readFileSync(join(sourceDir, file)));
  return hash.digest("hex").slice(0, 16);
}
