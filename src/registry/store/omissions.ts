import type { Archive } from "./archive.ts";

const LFS_POINTER = "version https://git-lfs.github.com/spec/v1\n";
const MAX_POINTER_BYTES = 1024;
const SHOWN_PATHS = 5;

function listed(what: string, paths: string[]): string[] {
  const more = paths.length > SHOWN_PATHS ? ` and ${paths.length - SHOWN_PATHS} more` : "";
  return paths.length > 0 ? [`${what}: ${paths.slice(0, SHOWN_PATHS).join(", ")}${more}`] : [];
}

/** What a commit refers to but does not hold. It is left out on every machine, so that one commit is one set of bytes. */
export function omissionsOf({ files, strayLinks }: Archive): string[] {
  const modules = files.get(".gitmodules")?.data.toString() ?? "";
  const submodules = [...modules.matchAll(/^\s*path\s*=\s*(.*\S)/gm)].map(([, path = ""]) => path);
  const usesLfs = [...files].some(
    ([path, file]) => path.endsWith(".gitattributes") && file.data.includes("filter=lfs"),
  );
  const pointers = [...(usesLfs ? files : [])]
    .filter(([, file]) => file.size < MAX_POINTER_BYTES && file.data.toString().startsWith(LFS_POINTER))
    .map(([path]) => path);
  return [
    ...listed("links that lead outside it", strayLinks),
    ...listed("git submodules", submodules),
    ...listed("the content of Git LFS files", pointers),
  ];
}
