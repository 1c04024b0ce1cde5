import { lstatSync, mkdirSync, symlinkSync, unlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { readTextIfPresent, realPath } from "../../base/files.ts";
import { getPackageDir } from "../../base/paths.ts";

const LINK = ".pier/types";

/**
 * Points a package's `.pier/types` at Pier's own declarations, if its tsconfig.json asks for them. The link names a
 * place on this machine, so its folder keeps itself out of git and out of tarballs.
 */
export function linkEditorTypes(packageDir: string): void {
  if (!readTextIfPresent(join(packageDir, "tsconfig.json"))?.includes(LINK)) return;
  const link = join(packageDir, LINK);
  const target = realPath(join(getPackageDir(), "dist", "types"));
  if (realPath(link) === target) return;
  // Made afresh, since in a clone either of these could be a link to one of the user's files.
  const folder = dirname(link);
  if (lstatSync(folder, { throwIfNoEntry: false })?.isSymbolicLink()) unlinkSync(folder);
  mkdirSync(folder, { recursive: true });
  const ignoreFile = join(folder, ".gitignore");
  for (const path of [link, ignoreFile]) if (lstatSync(path, { throwIfNoEntry: false })) unlinkSync(path);
  writeFileSync(ignoreFile, "*\n");
  symlinkSync(target, link, "junction");
}
