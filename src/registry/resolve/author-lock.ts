import { join } from "node:path";
import { errorMessage } from "../../base/errors.ts";
import { isJsonObject, type JsonObject, readJsoncObject } from "../../base/jsonc.ts";
import { type Session, warn } from "../session.ts";

export const SHRINKWRAP = "npm-shrinkwrap.json";
/** In npm's order of preference. It reads the second only in a folder that it installs in, never in a dependency. */
export const PROJECT_LOCKS: string[] = [SHRINKWRAP, "package-lock.json"];

/** By the name that each is imported as, those nearest the top first. */
export type LockedReleases = Map<string, { name: string; version: string }[]>;

type Entry = [folder: string, entry: unknown];

/** The nested form of lockfileVersion 1, as the flat one of later versions. */
function flatten(holder: unknown, prefix = ""): Entry[] {
  const dependencies = isJsonObject(holder) && isJsonObject(holder.dependencies) ? holder.dependencies : {};
  return Object.entries(dependencies).flatMap(([name, entry]): Entry[] => {
    const folder = `${prefix}node_modules/${name}`;
    return [[folder, entry], ...flatten(entry, `${folder}/`)];
  });
}

function releasesIn(lock: JsonObject): LockedReleases {
  const entries = isJsonObject(lock.packages) ? Object.entries(lock.packages) : flatten(lock);
  const routes = entries.map(([folder, entry]) => ({ route: `/${folder}`.split("/node_modules/").slice(1), entry }));
  const releases: LockedReleases = new Map();
  for (const { route, entry } of routes.sort((a, b) => a.route.length - b.route.length)) {
    const imported = route.at(-1);
    if (!imported || !isJsonObject(entry) || String(entry.resolved).startsWith("git")) continue;
    if (!releases.has(imported)) releases.set(imported, []);
    releases.get(imported)?.push({ name: String(entry.name ?? imported), version: String(entry.version) });
  }
  return releases;
}

/** The releases in the first of npm's lock `files` that the folder has. */
export function readAuthorLock(
  session: Session,
  label: string,
  dir: string,
  files: string[],
): LockedReleases | undefined {
  for (const file of files) {
    try {
      const lock = readJsoncObject(join(dir, file));
      if (lock) return releasesIn(lock);
    } catch (error) {
      warn(session, `ignored the lock of ${label}: ${errorMessage(error).replace(`${dir}/`, "")}`);
    }
  }
  return undefined;
}
