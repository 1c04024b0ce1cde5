import { join, posix } from "node:path";
import intersects from "semver/ranges/intersects.js";
import validRange from "semver/ranges/valid.js";
import { isJsonObject } from "../../base/jsonc.ts";
import type { ManifestField } from "../lock/types.ts";
import { readManifest } from "../manifest.ts";
import type { Session } from "../session.ts";
import { splitName } from "../source.ts";
import { type Resolved, unpackWhole } from "./artifact.ts";
import { type LockedReleases, PROJECT_LOCKS, readAuthorLock, SHRINKWRAP } from "./author-lock.ts";
import { type Edge, edgesOf, isSatisfiedBy } from "./edge.ts";

/*
 * An author can narrow the versions of a whole tree, and it counts where it does under Pi. That runs npm inside a
 * repository, which follows its lock and `overrides`. Of a published package npm follows only a shrinkwrap.
 */

interface Override {
  name: string;
  /** It applies only to the dependents that ask for something in this range. */
  range?: string;
  replacement?: Pick<Edge, "spec" | "declaredAt">;
  /** For that package's own tree. */
  inner: Override[];
}

/** What authors further up have chosen for the dependencies of one package. */
export interface Choices {
  /** The innermost first. */
  overrides?: Override[];
  locked?: LockedReleases;
}

function parseOverrides(rules: unknown, field: ManifestField, ownEdges: Edge[]): Override[] {
  return Object.entries(isJsonObject(rules) ? rules : {}).map(([key, rule]): Override => {
    const [name, range] = splitName(key);
    const spec = isJsonObject(rule) ? rule["."] : rule;
    const declaredAt: ManifestField = isJsonObject(rule) ? [...field, key, "."] : [...field, key];
    const written = typeof spec === "string" && spec !== "*" ? { spec, declaredAt } : undefined;
    const referred = ownEdges.find((edge) => spec === `$${edge.name}`);
    return {
      name,
      ...(validRange(range) && range && { range }),
      replacement: referred ? { spec: referred.spec, declaredAt: referred.declaredAt } : written,
      inner: parseOverrides(rule, [...field, key], ownEdges),
    };
  });
}

/** For a package that comes from a repository. npm would be run in its `folder`. */
export async function choicesOfRepository(session: Session, root: Resolved, folder: string): Promise<Choices> {
  const dir = join(await unpackWhole(root), folder);
  const manifest = readManifest(dir);
  const field: ManifestField = [posix.join(folder, "package.json"), "overrides"];
  return {
    overrides: parseOverrides(manifest.overrides, field, edgesOf(manifest, true, folder)),
    locked: readAuthorLock(session, root.artifact.name ?? "the repository", dir, PROJECT_LOCKS),
  };
}

/** The choices for a package's dependencies, given those that its dependent passes down. */
export async function withShrinkwrap(
  session: Session,
  { manifest, unpack }: Partial<Resolved>,
  choices: Choices = {},
): Promise<Choices> {
  if (!manifest?._hasShrinkwrap || !unpack) return choices;
  const locked = readAuthorLock(session, manifest.name ?? "a package", await unpack(), [SHRINKWRAP]);
  return { ...choices, locked: locked ?? choices.locked };
}

/** The edge as its authors want it. A locked release that no longer meets it is passed over, as in npm. */
export function applyChoices(edge: Edge, { overrides = [], locked }: Choices): Edge {
  const rule = overrides.find(
    ({ name, range }) => name === edge.name && (!range || !validRange(edge.spec) || intersects(edge.spec, range)),
  );
  const choices = { overrides: [...(rule?.inner ?? []), ...overrides], locked };
  const wanted = { ...edge, ...rule?.replacement, choices };
  const release = locked?.get(edge.name)?.find((candidate) => isSatisfiedBy(wanted, candidate));
  if (!release) return wanted;
  return { ...wanted, spec: release.name === edge.name ? release.version : `npm:${release.name}@${release.version}` };
}
