import { ancestors, isInside, statIfPresent } from "pier-agent";
import type { Policy } from "../policy.ts";
import { type Locate, traceLinks } from "./links.ts";

/** Where the agent may act at this moment. Every path is real. */
export interface Boundary {
  /** Undefined in full mode. */
  writable: string[] | undefined;
  protected: string[];
  hidden: string[];
  /** The links that lead to protected paths. Replacing one would change what its name means. */
  links: string[];
  locate: Locate;
}

export function drawBoundary(policy: Policy, protectedPaths: string[], tempDir: string, locate: Locate): Boundary {
  const traces = [...new Set(protectedPaths)].map((path) => traceLinks(path, locate));
  const real = new Set(traces.map((trace) => trace.real));
  const copies = policy.writable.filter((folder) => locate(folder) !== folder).map(locate);
  return {
    writable: policy.mode === "full" ? undefined : [...policy.writable, tempDir],
    protected: [...real].filter((path) => !ancestors(path).some((dir) => dir !== path && real.has(dir))),
    // Under its own name, a rehearsal's copy would show what is hidden in the original.
    hidden: [...policy.hidden.map((path) => traceLinks(path, locate).real), ...copies],
    links: [...new Set(traces.flatMap((trace) => trace.links))],
    locate,
  };
}

export function isWithin(folders: string[], path: string): boolean {
  return folders.some((folder) => isInside(folder, path));
}

/** Where names ignore case, `.PI` is `.pi`. A restriction therefore covers every spelling. */
function findCovering(restricted: string[], path: string): string | undefined {
  const fold = (name: string): string => (process.platform === "linux" ? name : name.normalize().toLowerCase());
  return restricted.find((other) => isInside(fold(other), fold(path)));
}

/** Why `path` may not be written, if so. */
export function objectToWrite(boundary: Boundary, path: string): string | undefined {
  const { real, links } = traceLinks(path, boundary.locate);
  const name = real === path ? path : `${path} leads to ${real}, which`;
  const covering = findCovering(boundary.protected, real);
  if (covering)
    return `${name} is protected${covering === real ? "" : ` as a part of ${covering}`}: only the user may change it.`;
  if (!boundary.writable) return undefined;
  // A link in /proc can lead into another process's view of the disk, whatever it reads as.
  if (!isWithin(boundary.writable, real) || links.some((link) => isInside("/proc", link)))
    return `${name} is outside the writable folders.`;
  const stats = statIfPresent(boundary.locate(real));
  if (stats?.isFile() && stats.nlink > 1)
    return `${name} has a hard link, so writing to it could change a file elsewhere. The user can replace it with a copy.`;
  return undefined;
}

export function isHidden(boundary: Boundary, path: string): boolean {
  return findCovering(boundary.hidden, traceLinks(path, boundary.locate).real) !== undefined;
}

/** Why the content of `path`, or of all that is under it, may not be read, if so. */
export function objectToRead(boundary: Boundary, path: string): string | undefined {
  const { real } = traceLinks(path, boundary.locate);
  // These show the memory and the open files of Pier itself.
  if (boundary.writable && /^\/(?:proc(?:\/\d.*)?)?$/.test(real)) return `${path} shows processes outside the sandbox.`;
  if (isHidden(boundary, path)) return `${path} is hidden from the agent.`;
  const inside = boundary.hidden.find((hidden) => isInside(real, hidden) && statIfPresent(hidden));
  return (
    inside && `${path} holds ${inside}, which is hidden from the agent. Name a narrower path, or search with bash.`
  );
}
