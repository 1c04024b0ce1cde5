import type { Diagnostic } from "../../base/diagnostics.ts";
import type { JsonObject } from "../../base/jsonc.ts";
import { RESOURCE_KINDS, type ResourceKind } from "../../base/settings/types.ts";
import type { PackageContext, PackageFolder } from "../types.ts";

/** A package in a list: a search result, or an entry of a gallery's index. All its text is the author's. */
export interface Listing {
  name: string;
  /** What to pass to `pi install`. */
  source: string;
  version?: string;
  description: string;
  keywords: string[];
  publisher?: string;
  /** ISO 8601. */
  published?: string;
  /** Unset while unknown: a registry's search does not tell. */
  kinds?: ResourceKind[];
}

export const REGISTRATIONS = ["tools", "commands", "flags", "providers", "events"] as const;
export const CAPABILITIES = ["processes", "network", "files", "environment", "generatedCode"] as const;
export type Capability = (typeof CAPABILITIES)[number];

/** What the source of a package's extensions appears to do. Code can do more than it shows. */
export interface Reading extends Record<(typeof REGISTRATIONS)[number], string[]> {
  /** For each capability, the signs of it, such as `fetch` or `child_process`. */
  uses: Record<Capability, string[]>;
  /** Host API that the package names and Pier lacks. */
  unsupported: string[];
  filesRead: number;
  /** Files that could not be parsed. */
  unread: string[];
}

export interface DescribedResource {
  name: string;
  description?: string;
  /** Relative to the package. */
  path: string;
}

export interface ThemePreview {
  name: string;
  /** `#rrggbb` for each of the theme's colours, and for `pageBg`. */
  colors: Record<string, string>;
}

/** What the loader finds in a package's folder without running it. */
export interface Contents {
  resources: Record<ResourceKind, DescribedResource[]>;
  /** Estimates: what the skills add to every request, and what they add when all of them are read. */
  skillTokens: { listed: number; full: number };
  themePreviews: ThemePreview[];
  reading?: Reading;
  notLoaded: string[];
  /** What another agent's plugin says of itself, under package.json's names. */
  pluginFields: JsonObject;
  diagnostics: Diagnostic[];
}

/** Everything that `pi info` and a gallery's page show. */
export interface Profile extends Listing, Omit<Contents, "pluginFields"> {
  kinds: ResourceKind[];
  /** As the package states it, whereas `publisher` is the registry's word. */
  author?: string;
  commit?: string;
  license?: string;
  homepage?: string;
  deprecated?: string;
  /** Newest first. Empty for a source that is not on a registry. */
  versions: { version: string; published?: string }[];
  size: { files: number; bytes: number };
  dependencies: Record<string, string>;
  installScripts: Record<string, string>;
  readme: string;
}

export interface FindContext extends PackageContext {
  /** Comes from the loader, which sits above the registry. */
  readContents(folder: PackageFolder): Promise<Contents>;
}

export function kindsOf({ resources }: Pick<Contents, "resources">): ResourceKind[] {
  return RESOURCE_KINDS.filter((kind) => resources[kind].length > 0);
}
