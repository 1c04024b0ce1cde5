import { hash } from "node:crypto";

export type Digest = (text: string) => string;

/** A name for `text` that is short enough for a path, and too long to be forged. */
export function digest(text: string): string {
  return hash("sha256", text).slice(0, 32);
}

/** Strongest first. */
const ALGORITHMS = ["sha512", "sha384", "sha256", "sha1"];
export const INTEGRITY: RegExp = /^sha(1|256|384|512)-[A-Za-z\d+/]{27,86}={0,2}$/;

/** The Subresource Integrity string of `bytes`, by the algorithm that `like` uses. */
export function integrityOf(bytes: Uint8Array, like = "sha512-"): string {
  const algorithm = like.slice(0, like.indexOf("-"));
  return `${algorithm}-${hash(algorithm, bytes, "base64")}`;
}

/** The best hash that a registry gives for a tarball. Old releases have only a `shasum`. */
export function strongestIntegrity(dist: { integrity?: string; shasum?: string }): string | undefined {
  const legacy = `sha1-${Buffer.from(dist.shasum ?? "", "hex").toString("base64")}`;
  const offered = [...(dist.integrity ?? "").split(/\s+/), legacy].filter((value) => INTEGRITY.test(value));
  return ALGORITHMS.flatMap((algorithm) => offered.filter((value) => value.startsWith(`${algorithm}-`)))[0];
}
