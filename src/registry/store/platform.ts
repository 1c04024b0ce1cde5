import { readTextIfPresent } from "../../base/files.ts";
import type { LockedDependency, LockedPackage } from "../lock/types.ts";

let libc: string | undefined;

/** As npm finds it, from the text of `ldd`. */
function currentLibc(): string {
  if (process.platform !== "linux") return "";
  libc ??= readTextIfPresent("/usr/bin/ldd")?.includes("musl") ? "musl" : "glibc";
  return libc;
}

/** npm's rule for `os`, `cpu` and `libc`: no `!value` matches, and one plain value does if there is any. */
function allows(list: string[] | undefined, value: string): boolean {
  if (!list) return true;
  const wanted = list.filter((item) => !item.startsWith("!"));
  return !list.includes(`!${value}`) && (wanted.length === 0 || wanted.includes(value) || wanted.includes("any"));
}

export function suitsThisMachine({ os, cpu, libc }: LockedDependency): boolean {
  return allows(os, process.platform) && allows(cpu, process.arch) && (!libc || allows(libc, currentLibc()));
}

/** Sorted by folder, without those for other platforms and what is inside them. */
export function dependenciesHere(locked: LockedPackage): [folder: string, dependency: LockedDependency][] {
  const all = Object.entries(locked.dependencies ?? {}).sort(([a], [b]) => (a < b ? -1 : 1));
  const foreign = all.filter(([, dependency]) => !suitsThisMachine(dependency)).map(([folder]) => `${folder}/`);
  return all.filter(([folder]) => !foreign.some((prefix) => `${folder}/`.startsWith(prefix)));
}
