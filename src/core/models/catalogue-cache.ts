import { rmSync } from "node:fs";
import { join } from "node:path";
import type { ModelsStore, ModelsStoreEntry } from "@earendil-works/pi-ai";
import { readText, writeFileAtomic } from "../../base/files.ts";

/** The model lists that providers have fetched, one file each. A file that cannot be read is fetched again. */
export function createCatalogueCache(dir: string): ModelsStore {
  const pathOf = (provider: string): string => join(dir, `${encodeURIComponent(provider)}.json`);
  return {
    async read(provider) {
      try {
        const entry: ModelsStoreEntry = JSON.parse(readText(pathOf(provider)));
        return Array.isArray(entry.models) ? entry : undefined;
      } catch {
        return undefined;
      }
    },
    write: async (provider, entry) => writeFileAtomic(pathOf(provider), JSON.stringify(entry), { durable: false }),
    delete: async (provider) => rmSync(pathOf(provider), { force: true }),
  };
}
