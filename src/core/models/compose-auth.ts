import type { ApiKeyAuth, AuthCheck, OAuthAuth, ProviderAuth, ProviderAuthInteraction } from "@earendil-works/pi-ai";
import { mergeHeaders } from "@earendil-works/pi-ai/models";
import { findUnsetVariable, resolveConfigValue, resolveHeaders } from "./config-value.ts";
import type { Endpoint, ProviderOAuthConfig } from "./provider-config.ts";

type ModelAuth = Awaited<ReturnType<OAuthAuth["toAuth"]>>;

function plainKeyAuth(name: string): ApiKeyAuth {
  return {
    name: `${name} API key`,
    login: async (interaction) => ({
      type: "api_key",
      key: await interaction.prompt({ type: "secret", message: `API key for ${name}` }),
    }),
    resolve: async ({ credential }) =>
      credential?.key ? { auth: { apiKey: credential.key }, env: credential.env, source: "API key" } : undefined,
  };
}

export async function checkKey(
  auth: ApiKeyAuth,
  input: Parameters<ApiKeyAuth["resolve"]>[0],
): Promise<AuthCheck | undefined> {
  const found = await (auth.check ? auth.check(input) : auth.resolve(input));
  return found && { type: "api_key", source: found.source };
}

function loginCallbacks(interaction: ProviderAuthInteraction): Parameters<ProviderOAuthConfig["login"]>[0] {
  return {
    signal: interaction.signal,
    onAuth: (info) => interaction.notify({ type: "auth_url", ...info }),
    onDeviceCode: (info) => interaction.notify({ type: "device_code", ...info }),
    onProgress: (message) => interaction.notify({ type: "progress", message }),
    onPrompt: (prompt) => interaction.prompt({ type: "text", ...prompt }),
    onSelect: (prompt) => interaction.prompt({ type: "select", ...prompt }),
    onManualCodeInput: () => interaction.prompt({ type: "manual_code", message: "Paste the code or the final URL" }),
  };
}

function adaptOAuth(config: ProviderOAuthConfig): OAuthAuth {
  return {
    name: config.name,
    isSubscription: config.isSubscription,
    login: async (interaction) => ({ ...(await config.login(loginCallbacks(interaction))), type: "oauth" }),
    refresh: async (credential, signal) => ({ ...(await config.refreshToken(credential, signal)), type: "oauth" }),
    toAuth: async (credential) => ({ apiKey: config.getApiKey(credential) }),
  };
}

/** Puts a configured key between the stored credential and the environment, and adds the configured headers. */
export function composeAuth(
  id: string,
  base: ProviderAuth | undefined,
  endpoint: Endpoint,
  oauthConfig: ProviderOAuthConfig | undefined,
): ProviderAuth {
  const oauth = oauthConfig ? adaptOAuth(oauthConfig) : base?.oauth;
  const keyAuth = base?.apiKey ?? plainKeyAuth(endpoint.name ?? id);

  async function withHeaders(auth: ModelAuth, variables?: Record<string, string>): Promise<ModelAuth> {
    const bearer = endpoint.authHeader && auth.apiKey ? { Authorization: `Bearer ${auth.apiKey}` } : undefined;
    const configured = endpoint.headers && (await resolveHeaders(endpoint.headers, id, variables));
    return { ...auth, headers: mergeHeaders(mergeHeaders(auth.headers, configured), bearer) };
  }

  const apiKey: ApiKeyAuth = {
    name: keyAuth.name,
    login: keyAuth.login?.bind(keyAuth),
    /** Unlike `resolve`, it runs no configured command and does not fail for a variable that is not set. */
    async check(input) {
      if (input.credential?.key || !endpoint.apiKey) return checkKey(keyAuth, input);
      return findUnsetVariable(endpoint.apiKey, input.credential?.env) ? undefined : { type: "api_key" };
    },
    async resolve(input) {
      let { credential } = input;
      if (!credential?.key && endpoint.apiKey) {
        const key = await resolveConfigValue(endpoint.apiKey, `the API key of ${id}`, credential?.env);
        credential = { ...credential, type: "api_key", key };
      }
      const result = await keyAuth.resolve({ ...input, credential });
      return result && { ...result, auth: await withHeaders(result.auth, result.env) };
    },
  };
  const signsInOnly = oauth && !base?.apiKey && !endpoint.apiKey;
  return {
    apiKey: signsInOnly ? undefined : apiKey,
    oauth: oauth && {
      ...oauth,
      login: oauth.login.bind(oauth),
      refresh: oauth.refresh.bind(oauth),
      toAuth: async (credential) => withHeaders(await oauth.toAuth(credential)),
    },
  };
}
