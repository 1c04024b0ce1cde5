import type { AuthContext, AuthType, Credential, CredentialStore, Provider } from "@earendil-works/pi-ai";
import { statIfPresent } from "../../base/files.ts";
import { resolvePath } from "../../base/paths.ts";
import { keyVariablesOf } from "./builtin.ts";
import { checkKey } from "./compose-auth.ts";
import { findUnsetVariable, isCommandValue, variablesIn } from "./config-value.ts";
import type { ChatModel } from "./provider-config.ts";
import type { ProviderTable } from "./provider-table.ts";

export interface AuthStatus {
  configured: boolean;
  source?: "runtime" | "stored" | "models_json_key" | "models_json_command" | "fallback" | "environment";
  /** The environment variable that supplies the key, or that is missing. */
  label?: string;
}

export const systemAuthContext: AuthContext = {
  env: async (name) => process.env[name]?.trim() || undefined,
  fileExists: async (path) => statIfPresent(resolvePath(path)) !== undefined,
};

async function findAmbientSource({ auth: { apiKey } }: Provider): Promise<string | undefined> {
  const input = { ctx: systemAuthContext, signal: new AbortController().signal };
  const found = apiKey && (await checkKey(apiKey, input));
  return found && (found.source ?? "environment");
}

/**
 * Answers at once which providers can be used, from what `survey` last found. Neither runs a key's command, and a
 * built-in provider is loaded only if it might be configured.
 */
export class Credentials {
  /** Keys given for this run only, as by `--api-key`. */
  readonly runtimeKeys = new Map<string, string>();
  private stored = new Map<string, AuthType>();
  /** Null once a provider has been asked and found nothing. */
  private readonly ambient = new Map<string, string | null>();
  /** For the few providers whose models depend on the account. */
  private readonly accounts = new Map<string, Credential | undefined>();
  private readonly writes = new Set<Promise<unknown>>();
  private readonly backing: CredentialStore;
  private readonly providers: ProviderTable;

  /** The store that requests go through. */
  readonly store: CredentialStore = {
    read: async (id, options) => {
      const key = this.runtimeKeys.get(id);
      if (key === undefined) return this.backing.read(id, options);
      return { type: "api_key", key };
    },
    list: (options) => this.backing.list(options),
    modify: (id, change, options) => this.track(this.backing.modify(id, change, options)),
    delete: (id, options) => this.track(this.backing.delete(id, options)),
  };

  constructor(backing: CredentialStore, providers: ProviderTable) {
    this.backing = backing;
    this.providers = providers;
  }

  async survey(): Promise<void> {
    this.stored = new Map((await this.backing.list()).map(({ providerId, type }) => [providerId, type]));
    await Promise.all(this.providers.ids().map((id) => this.surveyProvider(id)));
  }

  async surveyProvider(id: string): Promise<void> {
    const mayBeAmbient = this.providers.native.has(id) || keyVariablesOf(id).some((name) => process.env[name]);
    const base = mayBeAmbient ? this.providers.layersOf(id)?.base : undefined;
    this.ambient.set(id, (base && (await findAmbientSource(base).catch(() => undefined))) ?? null);
    const hasAccount = this.stored.get(id) === "oauth" || (this.stored.has(id) && this.providers.native.has(id));
    this.accounts.set(id, hasAccount ? await this.backing.read(id).catch(() => undefined) : undefined);
  }

  forget(id: string): void {
    this.ambient.delete(id);
  }

  /** In the order in which a request looks for a key. */
  status(id: string): AuthStatus {
    if (!this.providers.has(id)) return { configured: false };
    if (this.runtimeKeys.has(id)) return { configured: true, source: "runtime" };
    if (this.stored.has(id)) return { configured: true, source: "stored" };
    const registeredKey = this.providers.registered.get(id)?.apiKey;
    const key = registeredKey ?? this.providers.entries.get(id)?.apiKey;
    if (key) {
      const [variable] = variablesIn(key);
      const unset = findUnsetVariable(key);
      if (variable) return { configured: !unset, source: "environment", label: unset ?? variable };
      if (isCommandValue(key)) return { configured: true, source: "models_json_command" };
      return { configured: true, source: registeredKey ? "fallback" : "models_json_key" };
    }
    const label = this.ambient.get(id);
    if (label) return { configured: true, source: "environment", label };
    // A provider that was registered this instant is usable until its own check says otherwise.
    return { configured: label === undefined && this.providers.native.has(id) };
  }

  isOAuth(id: string): boolean {
    return !this.runtimeKeys.has(id) && this.stored.get(id) === "oauth";
  }

  usableModels(id: string): readonly ChatModel[] {
    if (!this.status(id).configured) return [];
    const models = this.providers.modelsOf(id);
    return this.providers.get(id)?.filterModels?.(models, this.accounts.get(id)) ?? models;
  }

  /** A refresh rotates the token, so leaving before it is saved would sign the user out. */
  async settleWrites(): Promise<void> {
    await Promise.allSettled(this.writes);
  }

  private track<Result>(write: Promise<Result>): Promise<Result> {
    this.writes.add(write);
    return write.finally(() => this.writes.delete(write));
  }
}
