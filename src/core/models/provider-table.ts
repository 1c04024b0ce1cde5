import type { Provider } from "@earendil-works/pi-ai";
import { PierError, unsupported } from "../../base/errors.ts";
import {
  builtinProviderIds,
  isBuiltinProvider,
  isRadiusGateway,
  loadBuiltinProvider,
  loadRadiusGateway,
} from "./builtin.ts";
import { composeProvider, type FetchFor, type ProviderLayers } from "./compose.ts";
import { checkDeclaredModels } from "./compose-models.ts";
import type { ChatModel, ProviderConfig, ProviderEntry } from "./provider-config.ts";

function checkRegistration(id: string, config: ProviderConfig, hasEndpoint: boolean): void {
  for (const member of ["images", "classifiers"]) {
    if (member in config) throw unsupported(`registerProvider({ ${member} })`);
  }
  const problem =
    config.streamSimple && !config.api
      ? '"streamSimple" needs an "api" that names its protocol'
      : checkDeclaredModels(config, hasEndpoint || Boolean(config.streamSimple))?.message;
  if (problem) throw new PierError("INVALID_PROVIDER", `cannot register the provider ${id}: ${problem}`);
}

/** Knows every provider by name, and composes one from its layers when it is first asked for. */
export class ProviderTable {
  readonly native = new Map<string, Provider>();
  readonly registered = new Map<string, ProviderConfig>();
  entries = new Map<string, ProviderEntry>();
  private readonly builtins = new Map<string, Provider>();
  private readonly composed = new Map<string, { layers: ProviderLayers; provider: Provider }>();
  private readonly indexes = new WeakMap<readonly ChatModel[], Map<string, ChatModel>>();
  private readonly fetchFor: FetchFor;

  constructor(fetchFor: FetchFor) {
    this.fetchFor = fetchFor;
  }

  /** The user's own providers come first. */
  ids(): string[] {
    return [...new Set([...this.entries.keys(), ...this.extensionIds(), ...builtinProviderIds()])];
  }

  extensionIds(): string[] {
    return [...this.registered.keys(), ...this.native.keys()];
  }

  has(id: string): boolean {
    return this.entries.has(id) || this.registered.has(id) || this.hasBase(id);
  }

  /** Whether there is a complete provider under what models.json and extensions say about `id`. */
  hasBase(id: string): boolean {
    return this.native.has(id) || isBuiltinProvider(id) || isRadiusGateway(this.entries.get(id));
  }

  get(id: string): Provider | undefined {
    return this.compose(id)?.provider;
  }

  layersOf(id: string): ProviderLayers | undefined {
    return this.compose(id)?.layers;
  }

  /** A provider that throws has no models, and takes no other's with it. */
  modelsOf(id: string): readonly ChatModel[] {
    const provider = this.get(id);
    try {
      return provider?.getModels() ?? [];
    } catch {
      return [];
    }
  }

  findModel(provider: string, id: string): ChatModel | undefined {
    const models = this.modelsOf(provider);
    const index = this.indexes.get(models) ?? new Map(models.map((model) => [model.id, model]));
    this.indexes.set(models, index);
    // A provider may add to its list in place, after the index was built.
    return index.size === models.length ? index.get(id) : models.find((model) => model.id === id);
  }

  setEntries(entries: Map<string, ProviderEntry>): void {
    for (const id of [...this.entries.keys(), ...entries.keys()]) this.composed.delete(id);
    this.entries = entries;
  }

  /** A second registration changes only the fields that it gives. */
  register(id: string, config: ProviderConfig): void {
    const given = Object.entries(config).filter(([, value]) => value !== undefined);
    const merged: ProviderConfig = { ...this.registered.get(id), ...Object.fromEntries(given) };
    const entry = this.entries.get(id);
    checkRegistration(id, merged, isBuiltinProvider(id) || Boolean(entry?.baseUrl && entry.api));
    this.unregister(id);
    this.registered.set(id, merged);
  }

  registerNative(provider: Provider): void {
    if (!provider.id || !provider.auth || typeof provider.getModels !== "function") {
      throw new PierError("INVALID_PROVIDER", 'a provider needs "id", "auth" and "getModels"');
    }
    this.unregister(provider.id);
    this.native.set(provider.id, provider);
  }

  unregister(id: string): void {
    for (const map of [this.registered, this.native, this.composed]) map.delete(id);
  }

  private builtin(id: string): Provider | undefined {
    if (isBuiltinProvider(id) && !this.builtins.has(id)) this.builtins.set(id, loadBuiltinProvider(id));
    return this.builtins.get(id);
  }

  private compose(id: string): { layers: ProviderLayers; provider: Provider } | undefined {
    if (!this.composed.has(id) && this.has(id)) {
      const entry = this.entries.get(id);
      const gateway = isRadiusGateway(entry) ? loadRadiusGateway(id, entry) : undefined;
      const layers: ProviderLayers = {
        id,
        base: this.native.get(id) ?? gateway ?? this.builtin(id),
        isBaseBuiltin: !this.native.has(id),
        // A gateway tells where each of its models is served.
        entry: gateway ? { ...entry, baseUrl: undefined } : entry,
        registered: this.registered.get(id),
        live: {},
      };
      this.composed.set(id, { layers, provider: composeProvider(layers, this.fetchFor) });
    }
    return this.composed.get(id);
  }
}
