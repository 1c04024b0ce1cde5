/* Beside each package's page is a JSON record of it, which lets a rebuild skip what has not changed. */
import { rmSync } from "node:fs";
import { join } from "node:path";
import { readText, readTextIfPresent, writeFileAtomic } from "../../base/files.ts";
import { digest } from "../digest.ts";
import type { Profile } from "../find/types.ts";

const VERSION = 1;
const PAGE_PATH = /^packages\/[\w.-]+\.html$/;

export interface PackageRecord {
  /** Changes whenever the package does. Unset for a source that has to be read again to tell. */
  revision?: string;
  /** The gallery's title when the page was written. Unset until it is. */
  title?: string;
  profile: Profile;
}

/** Readable, and unique even on a file system that ignores case. */
export function pageOf(identity: string): string {
  const name = identity
    .replace(/^.*[:/]/, "")
    .replace(/[^\w.-]+/g, "-")
    .slice(0, 60);
  return `packages/${name}-${digest(identity).slice(0, 12)}.html`;
}

function recordPath(dir: string, page: string): string {
  return join(dir, page.replace(/html$/, "json"));
}

/** Leaves an unchanged file alone, so that a sync to the web host has nothing to send. */
export function writeIfChanged(path: string, text: string): void {
  if (readTextIfPresent(path) !== text) writeFileAtomic(path, text, { durable: false });
}

/** Undefined for a record that is missing, damaged or of another version: the package is then fetched again. */
export function readRecord(dir: string, page: string): PackageRecord | undefined {
  try {
    const record = JSON.parse(readText(recordPath(dir, page)));
    return record.version === VERSION && record.profile.resources ? record : undefined;
  } catch {
    return undefined;
  }
}

export function writeRecord(dir: string, page: string, { revision, title, profile }: PackageRecord): void {
  writeIfChanged(recordPath(dir, page), JSON.stringify({ version: VERSION, revision, title, profile }));
}

/** `page` comes from the previous index, so only a path of the form that `pageOf` gives is touched. */
export function removePage(dir: string, page: string): void {
  if (!PAGE_PATH.test(page)) return;
  for (const path of [join(dir, page), recordPath(dir, page)]) rmSync(path, { force: true });
}
