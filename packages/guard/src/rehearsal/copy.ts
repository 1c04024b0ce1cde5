import * as fs from "node:fs";
import { join, relative } from "node:path";
import { isInside } from "pier-agent";

const MAX_BYTES = 2 * 1024 ** 3;

/** Calls `visit` for everything under `dir` but `skipped`, each folder before what it holds. Links are not followed. */
function walk(dir: string, visit: (path: string, stats: fs.Stats) => void, skipped?: string): void {
  for (const name of fs.readdirSync(dir)) {
    const path = join(dir, name);
    if (path === skipped) continue;
    const stats = fs.lstatSync(path);
    visit(path, stats);
    if (stats.isDirectory()) walk(path, visit, skipped);
  }
}

/** The clock of a file system is coarse, so the change time alone could miss a write just after the copy. */
function stamp({ ctimeMs, mtimeMs, size, mode }: fs.Stats): string {
  return [ctimeMs, mtimeMs, size, mode].join();
}

/** The copies of the writable folders, on which a rehearsal acts in their place. */
export class RehearsalCopy {
  private readonly folders: string[];
  private readonly scratch: string;
  /** The stamp of each file when it was copied, by its original path. Undefined until then. */
  private copied: Map<string, string> | undefined;

  constructor(folders: string[], scratch: string) {
    this.folders = folders;
    this.scratch = scratch;
  }

  private copyOf(path: string): string {
    const index = this.folders.findIndex((folder) => isInside(folder, path));
    const folder = this.folders[index];
    return folder && !isInside(this.scratch, path)
      ? join(this.scratch, `rehearsal-${index}`, relative(folder, path))
      : path;
  }

  /** Until something could change, the originals are read and nothing is copied. */
  readonly locate = (path: string): string => (this.copied ? this.copyOf(path) : path);

  prepare(): void {
    if (this.copied) return;
    const originals = new Map<string, fs.Stats>();
    let bytes = 0;
    const note = (path: string, stats: fs.Stats): void => {
      originals.set(path, stats);
      bytes += stats.size;
      if (bytes > MAX_BYTES)
        throw new Error(`A rehearsal copies ${this.folders.join(", ")}, which is over the limit of 2 GB.`);
    };
    for (const folder of this.folders) {
      walk(folder, note, this.scratch);
      fs.rmSync(this.copyOf(folder), { recursive: true, force: true });
      fs.mkdirSync(this.copyOf(folder));
    }
    for (const [path, stats] of originals) {
      const copy = this.copyOf(path);
      if (stats.isDirectory()) fs.mkdirSync(copy, { mode: stats.mode | 0o700 });
      if (stats.isSymbolicLink()) fs.symlinkSync(fs.readlinkSync(path), copy);
      if (!stats.isFile()) continue;
      fs.copyFileSync(path, copy, fs.constants.COPYFILE_FICLONE);
      // Build tools go by modification times.
      fs.utimesSync(copy, stats.atime, stats.mtime);
    }
    this.copied = this.survey();
  }

  private survey(): Map<string, string> {
    const files = new Map<string, string>();
    for (const folder of this.folders) {
      const copy = this.copyOf(folder);
      walk(
        copy,
        (path, stats) => void (stats.isDirectory() || files.set(join(folder, relative(copy, path)), stamp(stats))),
      );
    }
    return files;
  }

  /** The original paths of the files that were created, deleted or touched in the copies. */
  touchedFiles(): string[] {
    const { copied } = this;
    if (!copied) return [];
    const now = this.survey();
    return [...new Set([...copied.keys(), ...now.keys()])].filter((path) => copied.get(path) !== now.get(path)).sort();
  }
}
