import type { Diagnostic } from "../base/diagnostics.ts";
import type { JsonObject } from "../base/jsonc.ts";
import type { FilteredPackage, PackageSource, ResourceKind } from "../base/settings/types.ts";
import type { Source } from "./source.ts";

export type ScopeName = "user" | "project";

/** A folder with a `settings.json` and the `pi-lock.json` beside it. */
export interface Scope {
  name: ScopeName;
  dir: string;
}

/** A package that settings or `-e` name, whether or not its files are here. */
export interface DeclaredPackage {
  /** As the user wrote it, with credentials hidden. */
  source: string;
  parsed: Source;
  identity: string;
  scope: ScopeName | "temporary";
  /** The settings entry, with its filters. */
  entry: PackageSource;
  /** The project's `autoload: false` entry, which adjusts the filters of this user package. */
  delta?: FilteredPackage;
}

export interface InstalledPackage extends DeclaredPackage {
  /** The package's folder, or its one file. */
  root: string;
  /** The store folder that holds `root` and its dependencies and never changes. Unset if it loads in place. */
  tree?: string;
  name?: string;
  version?: string;
  commit?: string;
  /** What a Claude marketplace says about this plugin. */
  marketplaceEntry?: JsonObject;
}

export type PackageFolder = Pick<InstalledPackage, "source" | "root" | "tree" | "marketplaceEntry">;

export interface Inspection {
  /** Paths relative to the package's root, before any filter from settings. */
  resources: Record<ResourceKind, string[]>;
  /** An error refuses the install or update. */
  diagnostics: Diagnostic[];
}

export interface PlannedWrite {
  path: string;
  text: string;
}

/** What operations need from their caller. They print nothing, and the callbacks come from the layers above. */
export interface PackageContext {
  agentDir: string;
  /** Where relative sources start from. Defaults to the process's. */
  cwd?: string;
  /** Lists and compiles a package without running it. */
  inspect?: (folder: PackageFolder, options: { compile: boolean }) => Promise<Inspection>;
  /**
   * Wraps Pier's own edit of a project. `write` makes the planned writes in order; a project that was trusted must
   * stay so after each of them, since the process may be killed between two.
   */
  keepTrust?: (projectRoot: string, planned: PlannedWrite[], write: () => void) => void;
  /** A command can work on a project that is not trusted, whose lock may then not have scripts run. Default: it is. */
  isProjectTrusted?: () => boolean;
  onProgress?: (message: string) => void;
  /** Whether git may ask for a password on the terminal. */
  interactive?: boolean;
}
