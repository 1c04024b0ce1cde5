import { mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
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
  mkdirSync(join(link, ".."), { recursive: true });
  writeFileSync(join(link, "..", ".gitignore"), "*\n");
  rmSync(link, { force: true });
  symlinkSync(target, link, "junction");
}
