import { dirname, join } from "node:path";
import type * as Ai from "@earendil-works/pi-ai";
import { createModels, mergeHeaders } from "@earendil-works/pi-ai/models";
import { errorMessage } from "../../base/errors.ts";
import { readTextIfPresent } from "../../base/files.ts";
import { isOffline } from "../../base/offline.ts";
import { getAgentDir, statePath } from "../../base/paths.ts";
import { AuthStorage } from "./auth-storage.ts";
import { createCatalogueCache } from "./catalogue-cache.ts";
import { type AuthStatus, Credentials, systemAuthContext } from "./credentials.ts";
import { getDeviceId } from "./device-id.ts";
import { type HttpOptions, prepareHttp } from "./http/fetch.ts";
import { resolveModelHeaders, withModelHeaders } from "./model-headers.ts";
import { findUnreachableModels, type ModelsFile, parseModelsFile } from "./models-file.ts";
import type { ChatModel, ProviderConfig } from "./provider-config.ts";
import { ProviderTable } from "./provider-table.ts";

export interface CreateModelRuntimeOptions {
  /** Used in place of the file at `authPath`. */
  credentials?: Ai.CredentialStore;
  authPath?: string;
  /** Null for no models.json. */
  modelsPath?: string | null;
  /** Where providers keep the model lists that they fetch. */
  modelsStore?: Ai.ModelsStore;
  /** Lets providers fetch their model lists before `create` resolves. */
  allowModelNetwork?: boolean;
  signal?: AbortSignal;
  http?: HttpOptions;
}

type AuthOverrides = Parameters<Ai.Models["getAuth"]>[1];
type RequestOptions = Ai.ModelsSimpleStreamOptions;

/** Every provider, model and credential of one agent folder, and the way to send them a request. */
export class ModelRuntime {
  private readonly providers: ProviderTable;
  private readonly credentials: Credentials;
  /** pi-ai's collection, which authenticates and dispatches. It is given a provider just before it needs it. */
  private readonly dispatcher: Ai.MutableModels;
  private readonly modelsPath: string | null;
  private readonly listErrors = new Map<string, Error | undefined>();
  private modelsFile: ModelsFile | undefined;
  private fileErrors: unknown[] = [];
  private registrations: Promise<unknown> = Promise.resolve();

  private constructor(options: CreateModelRuntimeOptions) {
    const { modelsPath = join(getAgentDir(), "models.json") } = options;
    const cache = modelsPath ? createCatalogueCache(statePath(dirname(modelsPath), "cache", "models-v1")) : undefined;
    this.modelsPath = modelsPath;
    this.providers = new ProviderTable(prepareHttp(options.http));
    this.credentials = new Credentials(options.credentials ?? AuthStorage.create(options.authPath), this.providers);
    this.dispatcher = createModels({
      credentials: this.credentials.store,
      modelsStore: options.modelsStore ?? cache,
      authContext: systemAuthContext,
    });
  }

  static async create(options: CreateModelRuntimeOptions = {}): Promise<ModelRuntime> {
    const runtime = new ModelRuntime(options);
    await runtime.refresh({ allowNetwork: options.allowModelNetwork ?? false, signal: options.signal });
    return runtime;
  }

  /** Reads models.json, auth.json and the environment again, and lets providers update their model lists. */
  async refresh(options: Ai.ModelsRefreshOptions = {}): Promise<Ai.ModelsRefreshResult> {
    const outcomes = await Promise.allSettled([this.readModelsFile(), this.credentials.survey()]);
    this.fileErrors = outcomes.flatMap((outcome) => (outcome.status === "rejected" ? [outcome.reason] : []));
    await this.ready();
    const inUse = (): string[] => [...this.providers.extensionIds(), ...this.getConfiguredProviderIds()];
    return this.refreshModelLists({ allowNetwork: !isOffline(), ...options, providers: options.providers ?? inUse() });
  }

  /** Resolves when the providers registered so far have checked their credentials and restored their models. */
  async ready(): Promise<void> {
    await this.registrations;
  }

  /** Why models.json or auth.json could not be read. The last readable version of each stays in force. */
  getFileErrors(): readonly unknown[] {
    const unreachable = this.modelsFile && findUnreachableModels(this.modelsFile, (id) => this.providers.hasBase(id));
    return [...this.fileErrors, ...(unreachable ?? [])];
  }

  getError(): string | undefined {
    return this.getFileErrors().map(errorMessage).join("\n") || undefined;
  }

  /** Why a provider could not say which models it has, when it was last asked. */
  getListError(provider: string): string | undefined {
    return this.listErrors.get(provider)?.message;
  }

  getProviderIds(): string[] {
    return this.providers.ids();
  }

  getConfiguredProviderIds(): string[] {
    return this.providers.ids().filter((id) => this.hasConfiguredAuth(id));
  }

  getProviders(): readonly Ai.Provider[] {
    return this.providers.ids().flatMap((id) => this.providers.get(id) ?? []);
  }

  getProvider(id: string): Ai.Provider | undefined {
    return this.providers.get(id);
  }

  /** Without a provider, this loads the whole built-in catalogue. */
  getModels(provider?: string): readonly ChatModel[] {
    return (provider === undefined ? this.providers.ids() : [provider]).flatMap((id) => this.providers.modelsOf(id));
  }

  getModel(provider: string, id: string): ChatModel | undefined {
    return this.providers.findModel(provider, id);
  }

  /** The models that have credentials. */
  getAvailableSnapshot(provider?: string): readonly ChatModel[] {
    const ids = provider === undefined ? this.providers.ids() : [provider];
    return ids.flatMap((id) => this.credentials.usableModels(id));
  }

  async getAvailable(provider?: string, options?: Ai.AuthOperationOptions): Promise<readonly ChatModel[]> {
    await this.ready();
    options?.signal?.throwIfAborted();
    return this.getAvailableSnapshot(provider);
  }

  getProviderAuthStatus(provider: string): AuthStatus {
    return this.credentials.status(provider);
  }

  hasConfiguredAuth(provider: string): boolean {
    return this.credentials.status(provider).configured;
  }

  isUsingOAuth(provider: string): boolean {
    return this.credentials.isOAuth(provider);
  }

  isUsingSubscription(provider: string): boolean {
    return this.isUsingOAuth(provider) && Boolean(this.providers.get(provider)?.auth.oauth?.isSubscription);
  }

  checkAuth(provider: string, options?: Ai.AuthOperationOptions): Promise<Ai.AuthCheck | undefined> {
    return this.dispatcherFor(provider).checkAuth(provider, options);
  }

  async getAuth(target: string | ChatModel, overrides?: AuthOverrides): Promise<Ai.AuthResult | undefined> {
    if (typeof target === "string") return this.dispatcherFor(target).getAuth(target, overrides);
    const result = await this.dispatcherFor(target.provider).getAuth(target, overrides);
    if (!result) return undefined;
    const headers = mergeHeaders(result.auth.headers, await resolveModelHeaders(this.providers, target, result.env));
    return { ...result, auth: { ...result.auth, headers } };
  }

  async setRuntimeApiKey(provider: string, key: string): Promise<void> {
    this.credentials.runtimeKeys.set(provider, key);
  }

  async removeRuntimeApiKey(provider: string): Promise<void> {
    this.credentials.runtimeKeys.delete(provider);
  }

  listCredentials(options?: Ai.AuthOperationOptions): Promise<readonly Ai.CredentialInfo[]> {
    return this.credentials.store.list(options);
  }

  async login(...[provider, type, interaction, options]: Parameters<Ai.Models["login"]>): Promise<Ai.Credential> {
    const identity = { agentName: "Pier", getDeviceId: () => getDeviceId(getAgentDir()), ...options };
    const credential = await this.dispatcherFor(provider).login(provider, type, interaction, identity);
    await this.refresh({ providers: [provider], signal: interaction.signal });
    return credential;
  }

  async logout(provider: string, options?: Ai.AuthOperationOptions): Promise<void> {
    await this.dispatcher.logout(provider, options);
    await this.refresh({ providers: [provider], allowNetwork: false });
  }

  settleCredentialWrites(): Promise<void> {
    return this.credentials.settleWrites();
  }

  /** Stops the refreshes of model lists, and waits for credentials that are being saved. */
  dispose(): Promise<void> {
    this.dispatcher.clearProviders();
    return this.settleCredentialWrites();
  }

  stream<Api extends Ai.Api>(
    model: Ai.Model<Api>,
    context: Ai.Context,
    options?: Ai.ModelsApiStreamOptions<Api>,
  ): Ai.AssistantMessageEventStream {
    return this.dispatcherFor(model.provider).stream(model, context, withModelHeaders(this.providers, model, options));
  }

  complete<Api extends Ai.Api>(
    model: Ai.Model<Api>,
    context: Ai.Context,
    options?: Ai.ModelsApiStreamOptions<Api>,
  ): Promise<Ai.AssistantMessage> {
    return this.stream(model, context, options).result();
  }

  streamSimple(model: ChatModel, context: Ai.Context, options?: RequestOptions): Ai.AssistantMessageEventStream {
    return this.dispatcherFor(model.provider).streamSimple(
      model,
      context,
      withModelHeaders(this.providers, model, options),
    );
  }

  completeSimple(model: ChatModel, context: Ai.Context, options?: RequestOptions): Promise<Ai.AssistantMessage> {
    return this.streamSimple(model, context, options).result();
  }

  registerProvider(id: string, config: ProviderConfig): void {
    this.providers.register(id, config);
    this.adopt(id);
  }

  registerNativeProvider(provider: Ai.Provider): void {
    this.providers.registerNative(provider);
    this.adopt(provider.id);
  }

  unregisterProvider(id: string): void {
    this.providers.unregister(id);
    this.adopt(id);
  }

  getRegisteredProviderIds(): readonly string[] {
    return this.providers.extensionIds();
  }

  getRegisteredProviderConfig(id: string): ProviderConfig | undefined {
    return this.providers.registered.get(id);
  }

  getRegisteredNativeProvider(id: string): Ai.Provider | undefined {
    return this.providers.native.get(id);
  }

  private async readModelsFile(): Promise<void> {
    if (!this.modelsPath) return;
    const text = readTextIfPresent(this.modelsPath) ?? "{}";
    if (text === this.modelsFile?.text) return;
    this.modelsFile = parseModelsFile(text, this.modelsPath);
    this.providers.setEntries(this.modelsFile.providers);
  }

  private dispatcherFor(id: string): Ai.Models {
    const provider = this.providers.get(id);
    if (!provider) this.dispatcher.deleteProvider(id);
    else if (this.dispatcher.getProvider(id) !== provider) this.dispatcher.setProvider(provider);
    return this.dispatcher;
  }

  private async refreshModelLists(options: Ai.ModelsRefreshOptions): Promise<Ai.ModelsRefreshResult> {
    const providers = options.providers?.filter((id) => this.dispatcherFor(id).getProvider(id)?.refreshModels);
    if (!providers?.length) return { aborted: false, errors: new Map() };
    const result = await this.dispatcher.refresh({ ...options, providers });
    for (const id of providers) this.listErrors.set(id, result.errors.get(id));
    return result;
  }

  private adopt(id: string): void {
    this.credentials.forget(id);
    const restored = this.refreshModelLists({ providers: [id], allowNetwork: false });
    this.registrations = Promise.allSettled([this.registrations, this.credentials.surveyProvider(id), restored]);
  }
}
