import { resolve as parseSpec, type Spec } from "npm-package-arg";
import { PierError } from "../../base/errors.ts";
import { isJsonObject } from "../../base/jsonc.ts";
import { type GitSource, parseGitSource } from "../git/source.ts";
import type { Manifest } from "../manifest.ts";
import { isPackageName } from "../source.ts";

/** What a dependency's line asks for, through any alias. Undefined for what npm cannot read either, such as `workspace:*`. */
export function readSpec({ name, spec }: { name: string; spec: string }): Spec | undefined {
  try {
    const parsed = parseSpec(name, spec);
    const target = parsed.type === "alias" ? parsed.subSpec : parsed;
    return isPackageName(name) && isPackageName(target.name) ? target : undefined;
  } catch {
    return undefined;
  }
}

export function gitSourceOf(spec: Spec): GitSource {
  const isShorthand = spec.hosted?.default === "shortcut";
  const address = isShorthand ? spec.hosted?.https({ noCommittish: true, noGitPlus: true }) : spec.fetchSpec;
  const folder = spec.gitSubdir ? `/${spec.gitSubdir}` : "";
  return parseGitSource(`git:${address}${folder}${spec.gitCommittish ? `#${spec.gitCommittish}` : ""}`);
}

/** The address of the repository or tarball that a manifest names under `keys`. */
export function declaredAddress(manifest: Manifest, keys: string[]): string {
  const text = keys.reduce<unknown>((value, key) => (isJsonObject(value) ? value[key] : undefined), manifest);
  const spec = readSpec({ name: "dependency", spec: String(text) });
  if (spec?.type === "git") return gitSourceOf(spec).url;
  if (spec?.type === "remote") return spec.fetchSpec;
  throw new PierError("INVALID_LOCK", `${manifest.name} has no address at ${keys.join(".")}, as pi-lock.json says`, {
    hint: "`pi update` resolves the package afresh",
  });
}
