import { type Diagnostic, toDiagnostic } from "../diagnostics.ts";
import { PierError } from "../errors.ts";
import { readTextIfPresent } from "../files.ts";
import { isJsonObject, type JsonObject } from "../jsonc.ts";
import { editSettingsFile, parseSettings } from "./file.ts";
import { DEFAULT_TOOL_NAMES, mergeSettings, selectTools } from "./merge.ts";
import type { Settings, SettingsScope } from "./types.ts";

export interface SettingsError {
  scope: SettingsScope;
  path?: string;
  error: Error;
}

interface Layer {
  /** Absent for settings that live in memory. */
  path?: string;
  values: Settings;
  diagnostics: Diagnostic[];
}

/** A project cannot grant itself trust or reroute the user's requests. */
const USER_ONLY = { defaultProjectTrust: undefined, httpProxy: undefined };

function assign(target: JsonObject, [key = "", ...rest]: string[], value: unknown): void {
  if (rest.length === 0) target[key] = value;
  else if (isJsonObject(target[key])) assign(target[key], rest, value);
  else if (value !== undefined) {
    target[key] = {};
    assign(target, [key, ...rest], value);
  }
}

/** The user's settings, under a trusted project's, under this run's overrides. */
export class SettingsLayers {
  readonly #layers: Record<SettingsScope, Layer>;
  #overrides: Settings = {};
  #errors: SettingsError[] = [];
  #projectTrusted: boolean;
  protected merged: Settings = {};

  constructor(paths: Partial<Record<SettingsScope, string>>, projectTrusted: boolean, values: Settings = {}) {
    this.#layers = {
      global: { path: paths.global, values, diagnostics: [] },
      project: { path: paths.project, values: {}, diagnostics: [] },
    };
    this.#projectTrusted = projectTrusted;
    this.#read("global");
    this.#read("project");
  }

  /** A file that has stopped parsing keeps its last good values. */
  #read(scope: SettingsScope): void {
    const layer = this.#layers[scope];
    if (scope === "project" && !this.#projectTrusted) Object.assign(layer, { values: {}, diagnostics: [] });
    else if (layer.path) {
      try {
        const { settings, warnings } = parseSettings(readTextIfPresent(layer.path) ?? "", layer.path);
        Object.assign(layer, { values: settings, diagnostics: warnings });
      } catch (error) {
        this.#errors.push({ scope, path: layer.path, error: error as Error });
        layer.diagnostics = [toDiagnostic(error)];
      }
    }
    this.#merge();
  }

  #merge(): void {
    const layers = [this.#layers.global.values, { ...this.#layers.project.values, ...USER_ONLY }, this.#overrides];
    this.merged = layers.reduce(mergeSettings, {});
    const toolLists = layers.flatMap(({ defaultTools }) => (defaultTools ? [defaultTools] : []));
    if (toolLists.length > 0) this.merged.defaultTools = toolLists.reduce(selectTools, [...DEFAULT_TOOL_NAMES]);
  }

  getSettings(): Settings {
    return structuredClone(this.merged);
  }

  getGlobalSettings(): Settings {
    return structuredClone(this.#layers.global.values);
  }

  getProjectSettings(): Settings {
    return structuredClone(this.#layers.project.values);
  }

  /** What is wrong with the files as they were last read. An error means that a whole file was not used. */
  getDiagnostics(scope?: SettingsScope): Diagnostic[] {
    const layers = scope ? [this.#layers[scope]] : Object.values(this.#layers);
    return layers.flatMap(({ diagnostics }) => diagnostics);
  }

  isProjectTrusted(): boolean {
    return this.#projectTrusted;
  }

  setProjectTrusted(trusted: boolean): void {
    if (trusted === this.#projectTrusted) return;
    this.#projectTrusted = trusted;
    this.#read("project");
  }

  async reload(): Promise<void> {
    this.#read("global");
    this.#read("project");
  }

  applyOverrides(overrides: Settings): void {
    this.#overrides = mergeSettings(this.#overrides, overrides);
    this.#merge();
  }

  /**
   * Changes one setting, such as `["retry", "enabled"]`; undefined removes it. The change holds for this process even
   * if it cannot be saved, and `drainErrors` then says why.
   */
  set(key: string | string[], value: unknown, scope: SettingsScope = "global"): void {
    if (scope === "project" && !this.#projectTrusted) {
      throw new PierError("PROJECT_NOT_TRUSTED", "this project is not trusted, so its settings were not changed", {
        hint: "run `pi trust`",
      });
    }
    const keys = [key].flat();
    const { path, values } = this.#layers[scope];
    assign(values, keys, structuredClone(value));
    assign(this.#overrides, keys, undefined);
    this.#merge();
    try {
      if (path) editSettingsFile(path, (saved) => assign(saved, keys, value));
    } catch (error) {
      this.#errors.push({ scope, path, error: error as Error });
    }
  }

  /** Resolves at once, because `set` has saved before it returns. */
  flush(): Promise<void> {
    return Promise.resolve();
  }

  drainErrors(): SettingsError[] {
    return this.#errors.splice(0);
  }
}
