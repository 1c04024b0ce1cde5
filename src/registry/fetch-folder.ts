import { placeOf } from "./locate.ts";
import { unpackWhole } from "./resolve/artifact.ts";
import { resolveRoot } from "./resolve/package.ts";
import { withSession } from "./session.ts";
import { isStored } from "./source.ts";
import { declare } from "./state.ts";
import type { InstalledPackage, PackageContext } from "./types.ts";

export type FetchedFolder = Pick<
  InstalledPackage,
  "source" | "root" | "tree" | "name" | "version" | "commit" | "marketplaceEntry"
>;

/** A source's own files, without dependencies, to be read and never run or written to. Nothing is recorded. */
export async function fetchForInspection(context: PackageContext, text: string): Promise<FetchedFolder> {
  const declaration = declare(text, "temporary", context.cwd ?? process.cwd());
  const { source, parsed } = declaration;
  if (!isStored(parsed)) return placeOf(context.agentDir, declaration);
  return withSession(context, async (session) => {
    const resolved = await resolveRoot(session, parsed);
    const { artifact, unpack, marketplaceEntry } = resolved;
    const { name, version, commit } = artifact;
    return { source, root: await unpack(), tree: await unpackWhole(resolved), name, version, commit, marketplaceEntry };
  });
}
