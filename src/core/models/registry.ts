import type * as Ai from "@earendil-works/pi-ai";
import { errorMessage, unsupported } from "../../base/errors.ts";
import type { AuthStatus } from "./credentials.ts";
import { noCredentialsError } from "./guidance.ts";
import type { ChatModel, ProviderConfig } from "./provider-config.ts";
import type { ModelRuntime } from "./runtime.ts";

export type ResolvedRequestAuth =
  ({ ok: true; env?: Ai.AuthResult["env"] } & Ai.AuthResult["auth"]) | { ok: false; error: string };

/** `ctx.modelRegistry`: the models and credentials as extensions see them. Only chat models are known. */
export class ModelRegistry {
  readonly runtime: ModelRuntime;

  constructor(runtime: ModelRuntime) {
    this.runtime = runtime;
  }

  refresh: ModelRuntime["refresh"] = (options) => this.runtime.refresh(options);
  stream: ModelRuntime["stream"] = (...request) => this.runtime.stream(...request);
  streamSimple: ModelRuntime["streamSimple"] = (...request) => this.runtime.streamSimple(...request);
  complete: ModelRuntime["complete"] = (...request) => this.runtime.complete(...request);

  getError(): string | undefined {
    return this.runtime.getError();
  }

  getAll(): ChatModel[] {
    return [...this.runtime.getModels()];
  }

  getAvailable(): ChatModel[] {
    return [...this.runtime.getAvailableSnapshot()];
  }

  find(provider: string, id: string): ChatModel | undefined {
    return this.runtime.getModel(provider, id);
  }

  findOfType(type: Ai.ModelType, provider: string, id: string): ChatModel | undefined {
    return type === "chat" ? this.find(provider, id) : undefined;
  }

  getModelOfType(type: Ai.ModelType, provider: string, id: string): ChatModel | undefined {
    return this.findOfType(type, provider, id);
  }

  getModelsOfType(type: Ai.ModelType, provider?: string): readonly ChatModel[] {
    return type === "chat" ? this.runtime.getModels(provider) : [];
  }

  async getAvailableOfType(type: Ai.ModelType, provider?: string): Promise<readonly ChatModel[]> {
    return type === "chat" ? this.runtime.getAvailable(provider) : [];
  }

  getProvider(id: string): Ai.Provider | undefined {
    return this.runtime.getProvider(id);
  }

  getProviderDisplayName(id: string): string {
    return this.getProvider(id)?.name ?? id;
  }

  hasConfiguredAuth(model: ChatModel): boolean {
    return this.runtime.hasConfiguredAuth(model.provider);
  }

  isUsingOAuth(model: ChatModel): boolean {
    return this.runtime.isUsingOAuth(model.provider);
  }

  getProviderAuthStatus(provider: string): AuthStatus {
    return this.runtime.getProviderAuthStatus(provider);
  }

  getProviderAuth(provider: string): Promise<Ai.AuthResult | undefined> {
    return this.runtime.getAuth(provider);
  }

  async getApiKeyForProvider(provider: string): Promise<string | undefined> {
    return (await this.runtime.getAuth(provider).catch(() => undefined))?.auth.apiKey;
  }

  async getApiKeyAndHeaders(model: ChatModel): Promise<ResolvedRequestAuth> {
    try {
      const result = await this.runtime.getAuth(model);
      if (!result) throw noCredentialsError(model.provider);
      return { ok: true, ...result.auth, env: result.env };
    } catch (error) {
      return { ok: false, error: errorMessage(error) };
    }
  }

  registerProvider(provider: Ai.Provider): void;
  registerProvider(id: string, config: ProviderConfig): void;
  registerProvider(provider: string | Ai.Provider, config: ProviderConfig = {}): void {
    if (typeof provider === "string") this.runtime.registerProvider(provider, config);
    else this.runtime.registerNativeProvider(provider);
  }

  unregisterProvider(id: string): void {
    this.runtime.unregisterProvider(id);
  }

  getRegisteredProviderIds(): readonly string[] {
    return this.runtime.getRegisteredProviderIds();
  }

  getRegisteredProviderConfig(id: string): ProviderConfig | undefined {
    return this.runtime.getRegisteredProviderConfig(id);
  }

  getRegisteredNativeProvider(id: string): Ai.Provider | undefined {
    return this.runtime.getRegisteredNativeProvider(id);
  }

  classify(): never {
    throw unsupported("modelRegistry.classify");
  }

  generateImages(): never {
    throw unsupported("modelRegistry.generateImages");
  }

  registerVirtualModel(): never {
    throw unsupported("modelRegistry.registerVirtualModel");
  }

  unregisterVirtualModel(): never {
    throw unsupported("modelRegistry.unregisterVirtualModel");
  }
}
