import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { isJsonObject, isStringList } from "../../base/jsonc.ts";
import { type Manifest, readManifest } from "../manifest.ts";
import { isPackageName } from "../source.ts";
import { walk } from "../store/files.ts";
import { isInnerPath } from "../store/safe-paths.ts";
import { type Resolved, unpackWhole } from "./artifact.ts";
import { type Edge, isSatisfiedBy } from "./edge.ts";

/** Another package in the same repository or tarball. */
export interface Neighbour {
  /** From the top of the archive. */
  folder: string;
  manifest: Manifest;
}

/** The dependencies that a package finds in its own archive, and that are linked rather than fetched. */
export interface Workspace {
  /** As in npm, the top package of a repository depends on all of its `workspaces`. */
  impliedEdges: Edge[];
  /** Where npm would be run for the package: its own folder, or the top for a member of `workspaces`. */
  projectFolder: string;
  find(from: string, edge: Edge): Promise<Neighbour | undefined>;
}

const PATH_SPEC = /^(?:file:|link:|(?=\.\.?\/))(.+)$/;

/** Every named package below the top, in a fixed order. */
function packagesIn(top: string): Neighbour[] {
  const manifests = [...walk(top)].filter((path) => path.endsWith("/package.json") && !path.includes("node_modules/"));
  return manifests.sort().flatMap((path) => {
    try {
      const neighbour = { folder: posix.dirname(path), manifest: readManifest(join(top, posix.dirname(path))) };
      return isPackageName(String(neighbour.manifest.name ?? "")) ? neighbour : [];
    } catch {
      // Test fixtures and templates are often not valid, and are nobody's dependency.
      return [];
    }
  });
}

async function membersOf(top: string): Promise<Neighbour[]> {
  const { workspaces } = readManifest(top);
  const patterns = isJsonObject(workspaces) ? workspaces.packages : workspaces;
  if (!isStringList(patterns)) return [];
  const { default: picomatch } = await import("picomatch");
  const globs = (excluded: boolean): string[] =>
    patterns
      .filter((pattern) => pattern.startsWith("!") === excluded)
      .map((pattern) => posix.normalize(pattern.replace(/^!/, "")).replace(/(?!^)\/$/, ""));
  const isMember = picomatch(globs(false), { ignore: globs(true) });
  return packagesIn(top).filter(({ folder }) => isMember(folder));
}

export async function openWorkspace(root: Resolved): Promise<Workspace> {
  const { artifact } = root;
  const topFolder = (): Promise<string> => unpackWhole(root);
  const members = artifact.commit ? await membersOf(await topFolder()) : [];
  let everyPackage: Neighbour[] | undefined;

  async function find(from: string, edge: Edge): Promise<Neighbour | undefined> {
    const path = PATH_SPEC.exec(edge.spec)?.[1];
    if (path !== undefined) {
      const [top, folder] = [await topFolder(), posix.join(from, path).replace(/\/$/, "")];
      const isThere = !posix.isAbsolute(path) && isInnerPath(folder) && existsSync(join(top, folder, "package.json"));
      return isThere ? { folder, manifest: readManifest(join(top, folder)) } : undefined;
    }
    const isNamed = ({ manifest }: Neighbour): boolean => manifest.name === edge.name;
    const member = members.find(isNamed);
    if (!edge.spec.startsWith("workspace:")) {
      return member && (edge.spec === "*" || isSatisfiedBy(edge, member.manifest)) ? member : undefined;
    }
    // pnpm lists its workspaces in a file of its own, but this kind of spec can only mean a package that is here.
    everyPackage ??= packagesIn(await topFolder());
    return member ?? everyPackage.find(isNamed);
  }

  const implied = artifact.subfolder ? [] : members;
  return {
    impliedEdges: implied.map(({ manifest }) => ({ name: String(manifest.name), spec: "*", kind: "required" })),
    projectFolder: members.some(({ folder }) => folder === artifact.subfolder) ? "" : (artifact.subfolder ?? ""),
    find,
  };
}
