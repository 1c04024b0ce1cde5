import { existsSync } from "node:fs";
import { resolvePath } from "../../base/paths.ts";

/** The absolute path that a built-in tool takes its `path` argument to mean. Links are not followed. */
export function resolveToolPath(path: string, cwd: string): string {
  const literal = resolvePath(path, cwd);
  // Models copy the `@` from a mention, but `@scope/` and `@types/` can be real folders.
  const isMention = path.startsWith("@") && !existsSync(resolvePath(path.split(/[/\\]/)[0] ?? path, cwd));
  const meant = isMention ? resolvePath(path.slice(1), cwd) : literal;
  // macOS decomposes accents, and names screenshots with a narrow space that nobody types.
  const spellings = [meant, meant.normalize("NFD"), meant.replace(/ ([AP]M\.)/i, "\u202f$1")];
  return spellings.find((spelling) => existsSync(spelling)) ?? meant;
}
