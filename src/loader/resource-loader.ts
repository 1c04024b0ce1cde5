import type { Diagnostic } from "../base/diagnostics.ts";
import { resolvePath } from "../base/paths.ts";
import { SettingsManager } from "../base/settings/manager.ts";
import type { ResourceKind } from "../base/settings/types.ts";
import { extensionDiagnostics } from "../core/extensions/clashes.ts";
import { createExtensionRuntime } from "../core/extensions/runtime.ts";
import type {
  Extension,
  ExtensionRuntime,
  LoadExtensionsResult,
  ProjectTrustContext,
} from "../core/extensions/types.ts";
import type { ContextFile, ResourceExtensionPaths, ResourceLoader } from "../core/resources.ts";
import {
  discoverEverything,
  type Inventory,
  type PackageDiscovery,
  type PackageSet,
  watchRoots,
} from "./discover/everything.ts";
import type { fetchTemporary } from "./discover/package-set.ts";
import { type Discovery, enabledOfKind, type Resource, rankResources } from "./discover/resource.ts";
import { resourcesAt } from "./discover/top-level.ts";
import type { Attempts } from "./extension-set.ts";
import type { ExtensionSource } from "./load-extensions.ts";
import type {
  DefaultResourceLoaderOptions,
  LoadedPrompts,
  LoadedSkills,
  LoadedThemes,
  ResourceLoaderReloadOptions,
} from "./resource-options.ts";
import { type Instructions, loadInstructions, loadPromptSet, loadSkillSet, loadThemeSet } from "./text-resources.ts";
import { resolveProjectTrust, type TrustOutcome } from "./trust/resolve.ts";

export interface LoadedPackage extends PackageDiscovery {
  /** The time that its extensions took to load. */
  loadMs: number;
}

/** `broken` marks an extension or package that did not load. The run can go on without it, if the user says so. */
export type LoaderDiagnostic = Diagnostic & { broken?: boolean };

function unattendedContext(cwd: string): ProjectTrustContext {
  const unanswered = async (): Promise<undefined> => undefined;
  return {
    cwd,
    mode: "print",
    hasUI: false,
    ui: { select: unanswered, input: unanswered, confirm: async () => false, notify() {} },
  };
}

const CONTRIBUTED_KINDS = { skillPaths: "skills", promptPaths: "prompts", themePaths: "themes" } as const;

/** Finds and loads everything that a session takes from disk, and decides before each load whether the project may. */
export class DefaultResourceLoader implements ResourceLoader {
  readonly #options: DefaultResourceLoaderOptions;
  readonly #settings: SettingsManager;
  #trust: TrustOutcome = { trusted: false, diagnostics: [] };
  #temporary?: Awaited<ReturnType<typeof fetchTemporary>>;
  #inventory: Inventory = { resources: [], packages: [], diagnostics: [] };
  /** What extensions added in `resources_discover`. Kept as paths, so that a refresh finds new files there. */
  #contributed: ResourceExtensionPaths[] = [];
  #contributionFaults: Diagnostic[] = [];
  #extensions: LoadExtensionsResult;
  #skills: LoadedSkills = { skills: [], diagnostics: [] };
  #prompts: LoadedPrompts = { prompts: [], diagnostics: [] };
  #themes: LoadedThemes = { themes: [], diagnostics: [] };
  #instructions: Instructions = { agentsFiles: [], appended: [], appendedSources: [], diagnostics: [] };
  #hasLoaded = false;

  constructor(options: DefaultResourceLoaderOptions) {
    const [cwd, agentDir] = [resolvePath(options.cwd), resolvePath(options.agentDir)];
    this.#settings = options.settingsManager ?? SettingsManager.create(cwd, agentDir);
    const override = options.trust?.override ?? (options.trust ? undefined : this.#settings.declaredTrust);
    this.#options = { ...options, cwd, agentDir, trust: { ...options.trust, override } };
    this.#extensions = { extensions: [], errors: [], runtime: createExtensionRuntime() };
  }

  /** Loads everything afresh. Releasing the extensions of an earlier load is the session's job. */
  async reload({ resolveProjectTrust: decide }: ResourceLoaderReloadOptions = {}): Promise<void> {
    const runtime = createExtensionRuntime();
    runtime.flagValues = this.#extensions.runtime.flagValues;
    const attempts: Attempts = new Map();
    this.#settings.setProjectTrusted(false);
    if (this.#hasLoaded) await this.#settings.reload();
    [this.#hasLoaded, this.#temporary, this.#contributed] = [true, undefined, []];

    const loadPersonal = async (): Promise<LoadExtensionsResult> =>
      this.#loadExtensions(await this.#discover(["extensions"]), runtime, attempts);
    if (decide) this.#trust = { trusted: await decide({ extensionsResult: await loadPersonal() }), diagnostics: [] };
    else this.#trust = await this.#decideTrust(async () => (await loadPersonal()).extensions);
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
    this.#trust = await this.#decideTrust(async () =>
      this.#extensions.extensions.filter(({ sourceInfo }) => sourceInfo.scope !== "project"),
    );
    let projectBlocked = !this.#trust.trusted && this.#settings.isProjectTrusted();
    if (!projectBlocked) {
      this.#settings.setProjectTrusted(this.#trust.trusted);
      await this.#settings.reload();
      // Settings that stop parsing keep their last values, but trust no longer covers the files that those name.
      projectBlocked = this.#settings.getDiagnostics("project").some(({ type }) => type === "error");
      this.#inventory = await this.#discover();
    }
    this.#loadText();
    return { extensions: enabledOfKind(this.#inventory.resources, "extensions"), projectBlocked };
  }

  #decideTrust(personalExtensions: () => Promise<Extension[]>): Promise<TrustOutcome> {
    const { cwd, agentDir, trust } = this.#options;
    const askExtensions = async () => {
      const extensions = await personalExtensions();
      if (!extensions.some(({ handlers }) => handlers.has("project_trust"))) return undefined;
      const { askExtensionsAboutTrust } = await import("../core/extensions/project-trust.ts");
      return askExtensionsAboutTrust(extensions, trust?.context ?? unattendedContext(cwd));
    };
    return resolveProjectTrust({
      ...trust,
      cwd,
      agentDir,
      defaultTrust: this.#settings.getDefaultProjectTrust(),
      askExtensions,
    });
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

  #contributions(): Discovery[] {
    return this.#contributed.flatMap((paths) =>
      Object.entries(CONTRIBUTED_KINDS).flatMap(([key, kind]) =>
        (paths[key as keyof ResourceExtensionPaths] ?? []).map(({ path, metadata }) =>
          resourcesAt(kind, [path], this.#options.cwd, metadata),
        ),
      ),
    );
  }

  #loadText(): void {
    const contributions = this.#contributions();
    // What an extension adds comes last, so it cannot displace a resource that the user chose, or switched off.
    const known = new Set(this.#inventory.resources.map(({ realPath }) => realPath));
    const added = rankResources(contributions.flatMap(({ resources }) => resources)).filter(
      ({ realPath }) => !known.has(realPath),
    );
    const resources = [...this.#inventory.resources, ...added];
    this.#contributionFaults = contributions.flatMap(({ diagnostics }) => diagnostics);
    this.#skills = loadSkillSet(resources, this.#options);
    this.#prompts = loadPromptSet(resources, this.#options);
    this.#themes = loadThemeSet(resources, this.#options);
    this.#instructions = loadInstructions(this.#options, this.#settings.isProjectTrusted());
  }

  extendResources(paths: ResourceExtensionPaths): void {
    if (!Object.values(paths).some((list) => list?.length)) return;
    this.#contributed.push(paths);
    this.#loadText();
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
      ...this.#contributionFaults,
      ...[this.#skills, this.#prompts, this.#themes, this.#instructions].flatMap(({ diagnostics }) => diagnostics),
    ];
  }

  /** Each package with its resources, its load time, and the problems in its files. */
  getPackages(): LoadedPackage[] {
    const loadTimes = new Map(this.#extensions.extensions.map(({ path, loadMs }) => [path, loadMs ?? 0]));
    const failures = new Map(this.#extensions.errors.map(({ path, diagnostic }) => [path, diagnostic]));
    const warnings = [this.#skills, this.#prompts, this.#themes].flatMap(({ diagnostics }) => diagnostics);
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

  getWatchRoots(): string[] {
    return watchRoots(this.#options, this.#inventory);
  }

  getExtensions(): LoadExtensionsResult {
    return this.#extensions;
  }

  getSkills(): LoadedSkills {
    return this.#skills;
  }

  getPrompts(): LoadedPrompts {
    return this.#prompts;
  }

  getThemes(): LoadedThemes {
    return this.#themes;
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
