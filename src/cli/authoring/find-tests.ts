import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { PierError } from "../../base/errors.ts";
import { realPath, statIfPresent } from "../../base/files.ts";
import { ancestors, CONFIG_DIR_NAME, resolvePath } from "../../base/paths.ts";

const TEST_FILE = /\.(test|spec)\.[cm]?[jt]s$/;

function testsUnder(dir: string): string[] {
  return readdirSync(dir, { withFileTypes: true }).flatMap((entry) => {
    if (entry.name === "node_modules" || entry.name.startsWith(".")) return [];
    if (entry.isDirectory()) return testsUnder(join(dir, entry.name));
    return TEST_FILE.test(entry.name) ? join(dir, entry.name) : [];
  });
}

/** `target` is a package, or a folder or a test file within one. A project's `.pi/` counts as a package. */
export function findTests(target: string): { packageDir: string; files: string[] } {
  const path = realPath(resolvePath(target));
  const stats = statIfPresent(path);
  if (!stats) throw new PierError("NOT_FOUND", `${target} does not exist`, { hint: "name a package or a test file" });
  const dir = stats.isDirectory() ? path : dirname(path);
  const isPackage = (folder: string): boolean =>
    basename(folder) === CONFIG_DIR_NAME || existsSync(join(folder, "package.json"));
  const files = stats.isDirectory() ? testsUnder(path).sort() : [path];
  return { packageDir: (files.length > 0 && ancestors(dir).find(isPackage)) || dir, files };
}
