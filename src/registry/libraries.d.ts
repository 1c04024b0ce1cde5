// npm's libraries ship no types. These are the parts that Pier calls.

declare module "ini" {
  export function parse(text: string): Record<string, unknown>;
}

declare module "npm-pick-manifest" {
  export default function pickManifest<Manifest>(
    packument: { versions: Record<string, Manifest> },
    wanted: string,
    options: { before?: Date; nodeVersion?: string | null },
  ): Manifest;
}

declare module "npm-package-arg" {
  export interface Spec {
    type: "version" | "range" | "tag" | "alias" | "git" | "remote" | "file" | "directory";
    name: string;
    fetchSpec: string;
    subSpec: Spec;
    gitCommittish?: string | null;
    gitRange?: string;
    gitSubdir?: string;
    hosted?: { default: string; https(options: object): string };
  }
  export function resolve(name: string, spec: string): Spec;
}

declare module "npm-registry-fetch/lib/auth.js" {
  export default function getAuth(
    url: string,
    options: object,
  ): Record<"token" | "auth" | "cert" | "key", string | null>;
}

declare module "@npmcli/agent" {
  export function getAgent(url: string, options: object): import("node:http").Agent;
}
