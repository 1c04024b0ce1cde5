import { fileURLToPath, pathToFileURL } from "node:url";
import { createJiti } from "jiti";

const jiti = createJiti(import.meta.filename, { fsCache: false, moduleCache: false });

/** Node's algorithm for packages and `#imports`, with the extensions and index files that TypeScript adds. */
export function resolveImport(specifier: string, importer: string): string | undefined {
  const options = { parentURL: pathToFileURL(importer).href, conditions: ["node", "import"], try: true };
  const url = jiti.esmResolve(specifier, options);
  return url?.startsWith("file:") ? fileURLToPath(url) : undefined;
}
