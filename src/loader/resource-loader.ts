import type { Diagnostic } from "../base/diagnostics.ts";
import { resolvePath } from "../base/paths.ts";
import { SettingsManager } from "../base/settings/manager.ts";
import type { ResourceKind } from "../base/settings/types.ts";
import { extensionDiagnostics } from "../core/extensions/clashes.ts";
import { createExtensionRuntime } from "../core/extensions/runtime.ts";
import type { Extension, ExtensionRuntime, LoadExtensionsResult } from "../core/extensions/types.ts";
import type { ContextFile, ResourceExtensionPaths, ResourceLoader } from "../core/resources.ts";
import {
  discoverEverything,
  type Inventory,
  type LoadedPackage,
  type PackageSet,
  rediscoverOutsideProject,
  watchRoots,
} from "./discover/everything.ts";
import type { fetchTemporary } from "./discover/package-set.ts";
import { enabledOfKind, type Resource } from "./discover/resource.ts";
import type { Attempts } from "./extension-set.ts";
import { type Instructions, loadInstructions } from "./instructions.ts";
import type { ExtensionSource } from "./load-extensions.ts";
import { decideTrust, stillTrusted } from "./project-gate.ts";
import type {
  DefaultResourceLoaderOptions,
  LoadedPrompts,
  LoadedSkills,
  LoadedThemes,
  ResourceLoaderReloadOptions,
} from "./resource-options.ts";
import { addContributed, loadTextResources, type TextResources, textDiagnostics } from "./text-resources.ts";
import type { TrustOutcome } from "./trust/resolve.ts";

export type { LoadedPackage };

/** `broken` marks an extension or package that did not load. The run can go on without it, if the user says so. */
export type LoaderDiagnostic = Diagnostic & { broken?: boolean };

/** Finds and loads everything that a session takes from disk, and decides before each load whether the project may. */
export class DefaultResourceLoader implements ResourceLoader {
  readonly #options: DefaultResourceLoaderOptions;
  readonly #settings: SettingsManager;
  #trust: TrustOutcome = { trusted: false, diagnostics: [] };
  #temporary?: Awaited<ReturnType<typeof fetchTemporary>>;
  #inventory: Inventory = { resources: [], packages: [], diagnostics: [] };
  /** What extensions added in `resources_discover`. Kept as paths, so that a refresh finds new files there. */
  #contributed: ResourceExtensionPaths[] = [];
  #extensions: LoadExtensionsResult;
  #text: TextResources;
  #instructions: Instructions = { agentsFiles: [], appended: [], appendedSources: [], diagnostics: [] };
  #loadStart = 0;

  constructor(options: DefaultResourceLoaderOptions) {
    const [cwd, agentDir] = [resolvePath(options.cwd), resolvePath(options.agentDir)];
    this.#settings = options.settingsManager ?? SettingsManager.create(cwd, agentDir);
    this.#options = { ...options, cwd, agentDir };
    this.#text = loadTextResources([], { cwd, agentDir });
    this.#extensions = { extensions: [], errors: [], runtime: createExtensionRuntime() };
  }

  /** Loads everything afresh. Releasing the extensions of an earlier load is the session's job. */
  async reload({ resolveProjectTrust: decide }: ResourceLoaderReloadOptions = {}): Promise<void> {
    const runtime = createExtensionRuntime();
    runtime.flagValues = this.#extensions.runtime.flagValues;
    const attempts: Attempts = new Map();
    this.#settings.setProjectTrusted(false);
    if (this.#loadStart) await this.#settings.reload();
    [this.#loadStart, this.#temporary, this.#contributed] = [Date.now(), undefined, []];

    const loadPersonal = async (): Promise<LoadExtensionsResult> =>
      this.#loadExtensions(await this.#discover(["extensions"]), runtime, attempts);
    if (decide) this.#trust = { trusted: await decide({ extensionsResult: await loadPersonal() }), diagnostics: [] };
    else this.#trust = await decideTrust(this.#options, this.#settings, async () => (await loadPersonal()).extensions);
    this.#settings.setProjectTrusted(this.#trust.trusted);

    this.#inventory = await this.#discover();
    const extensions = await this.#loadExtensions(this.#inventory, runtime, attempts);
    this.#extensions = this.#options.extensionsOverride?.(extensions) ?? extensions;
    this.#loadText();
  }

  /**
   * Reads settings and text resources again and runs no extension. Returns the extensions that should now be running.
   * If a loaded project has changed and is not approved, `projectBlocked` is set and its resources stay as they were.
   */
  async refresh(): Promise<{ extensions: ExtensionSource[]; projectBlocked: boolean }> {
    this.#trust = await decideTrust(this.#options, this.#settings, async () =>
      this.#extensions.extensions.filter(({ sourceInfo }) => sourceInfo.scope !== "project"),
    );
    let projectBlocked = !this.#trust.trusted && this.#settings.isProjectTrusted();
    if (!projectBlocked) {
      this.#settings.setProjectTrusted(this.#trust.trusted);
      await this.#settings.reload();
      // Settings that stop parsing keep their last values, but trust no longer covers the files that those name.
      projectBlocked = this.#settings.getDiagnostics("project").some(({ type }) => type === "error");
      this.#inventory = await this.#discover();
    } else this.#inventory = rediscoverOutsideProject(this.#options, this.#settings, this.#inventory);
    this.#loadText();
    return { extensions: enabledOfKind(this.#inventory.resources, "extensions"), projectBlocked };
  }

  async #discover(kinds?: ResourceKind[]): Promise<Inventory> {
    const declared = [
      this.#settings.getPackages(),
      this.#settings.getGlobalSettings().packages,
      this.#options.additionalExtensionPaths,
    ];
    let packages: PackageSet = { packages: [], diagnostics: [] };
    if (declared.some((list) => list?.length)) {
      const { discoverPackages, fetchTemporary } = await import("./discover/package-set.ts");
      this.#temporary ??= await fetchTemporary(this.#options);
      packages = await discoverPackages(this.#options, this.#settings, this.#temporary);
    }
    return discoverEverything(this.#options, this.#settings, packages, kinds);
  }

  async #loadExtensions(
    { resources }: Inventory,
    runtime: ExtensionRuntime,
    attempts: Attempts,
  ): Promise<LoadExtensionsResult> {
    const sources = enabledOfKind(resources, "extensions");
    if (!sources.length && !attempts.size && !this.#options.extensionFactories?.length)
      return { extensions: [], errors: [], runtime };
    const { loadExtensionSet } = await import("./extension-set.ts");
    return loadExtensionSet(sources, this.#options, runtime, attempts);
  }

  #loadText(): void {
    const own = loadTextResources(this.#inventory.resources, this.#options);
    this.#text = this.#contributed.reduce((text, paths) => addContributed(text, paths, this.#options), own);
    this.#instructions = loadInstructions(this.#options, this.#settings.isProjectTrusted());
  }

  extendResources(paths: ResourceExtensionPaths): void {
    this.#contributed.push(paths);
    this.#text = addContributed(this.#text, paths, this.#options);
  }

  /** Runs extensions afresh, without putting them in place of the running ones. A failure joins the errors. */
  async loadExtensions(sources: ExtensionSource[]): Promise<Attempts> {
    const { attemptFiles, sortAttempts } = await import("./extension-set.ts");
    const attempts = await attemptFiles(sources, this.#options, this.#extensions.runtime);
    const earlier = this.#extensions.errors.filter(({ path }) => !attempts.has(path));
    this.#extensions = { ...this.#extensions, errors: [...earlier, ...sortAttempts(attempts).errors] };
    return attempts;
  }

  /** Puts `next` in the place of the extension at `path`, or adds it. Undefined removes that extension. */
  replaceExtension(path: string, next: Extension | undefined): void {
    const { extensions, errors, runtime } = this.#extensions;
    const index = extensions.findIndex((extension) => extension.path === path);
    this.#extensions = {
      extensions: extensions.toSpliced(index < 0 ? extensions.length : index, 1, ...(next ? [next] : [])),
      errors: errors.filter((error) => error.path !== path),
      runtime,
    };
  }

  /** Every problem of the last load. An error means that an unattended run should not go on. */
  getDiagnostics(): LoaderDiagnostic[] {
    const { errors, extensions } = this.#extensions;
    const failures = errors.map(
      ({ path, error, diagnostic }): Diagnostic => diagnostic ?? { type: "error", path, message: error },
    );
    return [
      ...this.#settings.getDiagnostics(),
      ...this.#trust.diagnostics,
      ...[...this.#inventory.diagnostics, ...failures].map((fault) =>
        fault.type === "error" ? { ...fault, broken: true } : fault,
      ),
      ...extensionDiagnostics(extensions),
      ...textDiagnostics(this.#text),
      ...this.#instructions.diagnostics,
    ];
  }

  /** Each package with its resources, its load time, and the problems in its files. */
  getPackages(): LoadedPackage[] {
    const loadTimes = new Map(this.#extensions.extensions.map(({ path, loadMs }) => [path, loadMs ?? 0]));
    const failures = new Map(this.#extensions.errors.map(({ path, diagnostic }) => [path, diagnostic]));
    const warnings = textDiagnostics(this.#text);
    const faults = new Map([...failures, ...warnings.map((warning) => [warning.path, warning] as const)]);
    return this.#inventory.packages.map(({ package: installed, resources, diagnostics }) => ({
      package: installed,
      resources,
      diagnostics: [...diagnostics, ...resources.flatMap(({ path }) => faults.get(path) ?? [])],
      loadMs: resources.reduce((total, { path }) => total + (loadTimes.get(path) ?? 0), 0),
    }));
  }

  /** Those that a filter switches off are included. */
  getResources(): Resource[] {
    return this.#inventory.resources;
  }

  getTrust(): TrustOutcome {
    return this.#trust;
  }

  /** Whether the project is trusted and its files on disk are still those that were approved. */
  isTrustCurrent(): boolean {
    return stillTrusted(this.#options, this.#settings);
  }

  getWatchRoots(): string[] {
    return watchRoots(this.#options, this.#inventory);
  }

  /** When the latest full load began, or 0 before the first. */
  getLoadStart(): number {
    return this.#loadStart;
  }

  getExtensions(): LoadExtensionsResult {
    return this.#extensions;
  }

  getSkills(): LoadedSkills {
    return this.#text.skills;
  }

  getPrompts(): LoadedPrompts {
    return this.#text.prompts;
  }

  getThemes(): LoadedThemes {
    return this.#text.themes;
  }

  getAgentsFiles(): { agentsFiles: ContextFile[] } {
    return { agentsFiles: this.#instructions.agentsFiles };
  }

  getSystemPrompt(): string | undefined {
    return this.#instructions.system;
  }

  getSystemPromptSource(): { path: string } | undefined {
    return this.#instructions.systemSource;
  }

  getAppendSystemPrompt(): string[] {
    return this.#instructions.appended;
  }

  getAppendSystemPromptSources(): { path: string }[] {
    return this.#instructions.appendedSources;
  }
}
