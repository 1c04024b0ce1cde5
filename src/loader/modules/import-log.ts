/** What the extensions' own files asked for in one load, and what was there. Reload on save compares it with the disk. */
export interface ImportLog {
  imports: Map<string, Set<string>>;
  /** A file that was looked for and not found has no hash. */
  hashes: Map<string, string | undefined>;
}

export function logImport({ imports }: ImportLog, importer: string, path: string): void {
  imports.set(importer, (imports.get(importer) ?? new Set()).add(path));
}

/** `entry` and every file that it has asked for so far, whether or not the file loaded. */
export function filesReachedFrom({ imports }: ImportLog, entry: string): Set<string> {
  const files = new Set([entry]);
  for (const file of files) for (const imported of imports.get(file) ?? []) files.add(imported);
  return files;
}
