import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { createJiti } from "jiti";
import { imports } from "resolve.exports";
import { readText } from "../../base/files.ts";
import { ancestors } from "../../base/paths.ts";

/** Node's algorithm for packages, with the extensions and index files that TypeScript adds. */
export function resolveImport(specifier: string, importer: string): string | undefined {
  // Made for the importer, since jiti also looks beside the file that it was made for.
  const jiti = createJiti(importer, { fsCache: false, moduleCache: false });
  const url = jiti.esmResolve(specifier, { conditions: ["node", "import"], try: true });
  return url?.startsWith("file:") ? fileURLToPath(url) : undefined;
}

/** What the nearest package.json maps `#name` to, whether or not that file exists. It may stand for a `.ts` file. */
export function mappedImport(specifier: string, importer: string): [target: string, manifest: string] | undefined {
  const manifest = ancestors(dirname(importer))
    .map((dir) => join(dir, "package.json"))
    .find(existsSync);
  try {
    const target = manifest && imports(JSON.parse(readText(manifest)), specifier)?.[0];
    return target ? [target, manifest] : undefined;
  } catch {
    return undefined;
  }
}
