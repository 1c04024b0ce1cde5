import { basename } from "node:path";
import { digest } from "../digest.ts";
import { identityOf, type Source } from "../source.ts";

/** Names a place on this machine without putting its path in the lock. */
function opaque(type: string, path: string): string {
  return `${type}:${basename(path)}~${digest(path).slice(0, 12)}`;
}

/** A package's name in the lock: the same on every machine that has the same `text` in its settings. */
export function lockKey(source: Source, text: string): string {
  if (source.type === "tarball") return opaque("tarball", text.trim());
  if (source.type === "plugin") return `plugin:${source.name}@${lockKey(source.marketplace, text)}`;
  return source.type === "git" && !source.host ? opaque("git", identityOf(source)) : identityOf(source);
}
