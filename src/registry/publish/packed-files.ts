import packlist from "npm-packlist";
import { isJsonObject, isStringList, type JsonObject } from "../../base/jsonc.ts";

/** The package's own files that `npm pack` would take, sorted. Bundled dependencies are not listed. */
export async function listPackedFiles(root: string, { files, main, browser, bin }: JsonObject): Promise<string[]> {
  // npm tidies these paths when it reads a manifest, before the list is made.
  const tidy = (path: unknown): string | undefined =>
    typeof path === "string" ? path.replace(/^\.\//, "") : undefined;
  const commands = (isJsonObject(bin) ? Object.values(bin) : [bin]).flatMap((path) => tidy(path) ?? []);
  const manifest = { files: isStringList(files) ? files : undefined, main, browser, bin: commands };
  return (await packlist({ path: root, package: manifest, isProjectRoot: true })).sort();
}
