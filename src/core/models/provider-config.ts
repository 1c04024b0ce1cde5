import type {
  Api,
  Model,
  OAuthCredentials,
  OAuthLoginCallbacks,
  ProviderStreams,
  RefreshModelsContext,
} from "@earendil-works/pi-ai";

export type ChatModel = Model<Api>;

/** A model as models.json or an extension declares it. What it leaves out comes from its provider or a default. */
export interface ProviderModelConfig extends Partial<Omit<ChatModel, "provider" | "type">> {
  id: string;
  /** Entries for image and decision models are accepted and left unused. */
  type?: "chat" | "image" | "classifier";
}

/** The part of a provider that models.json and extensions spell alike. */
export interface Endpoint {
  name?: string;
  baseUrl?: string;
  api?: Api;
  /** A literal, `$VARIABLE` or `!command`, as is each value of `headers`. */
  apiKey?: string;
  headers?: Record<string, string>;
  /** Also send the key as `Authorization: Bearer`. */
  authHeader?: boolean;
  models?: ProviderModelConfig[];
}

/** One entry under `providers` in models.json. Its `models` are added to those the provider has. */
export interface ProviderEntry extends Endpoint {
  /** Marks `baseUrl` as a Radius gateway. */
  oauth?: "radius";
  compat?: ChatModel["compat"];
  modelOverrides?: Record<string, Partial<ChatModel>>;
}

export interface ProviderOAuthConfig {
  name: string;
  isSubscription?: boolean;
  login(callbacks: OAuthLoginCallbacks): Promise<OAuthCredentials>;
  refreshToken(credentials: OAuthCredentials, signal: AbortSignal): Promise<OAuthCredentials>;
  getApiKey(credentials: OAuthCredentials): string;
  /** Adapts the models to the account that has signed in. */
  modifyModels?(models: ChatModel[], credentials: OAuthCredentials): ChatModel[];
}

/** What `pi.registerProvider(name, config)` takes. Its `models` replace those the provider has. */
export interface ProviderConfig extends Endpoint {
  /** Speaks the protocol named by `api`. */
  streamSimple?: ProviderStreams["streamSimple"];
  oauth?: ProviderOAuthConfig;
  refreshModels?(context: RefreshModelsContext): Promise<ProviderModelConfig[]>;
  getDefaultModelId?(): string | undefined;
}

/** A model as `--model` takes it. */
export function modelReference(model: Pick<ChatModel, "provider" | "id">): string {
  return `${model.provider}/${model.id}`;
}
