import type { AuthEvent, AuthPrompt } from "@earendil-works/pi-ai";
import { errorMessage, PierError } from "../../../base/errors.ts";
import { plainLine } from "../../../base/plain-text.ts";
import { findProviderDefault } from "../../../core/models/initial-model.ts";
import type { ModelRuntime } from "../../../core/models/runtime.ts";
import { LoginDialogComponent } from "../../../ui/dialogs/login.ts";
import { type AuthSelectorProvider, OAuthSelectorComponent } from "../../../ui/selectors/provider.ts";
import type { App } from "../app.ts";
import { showDialog } from "../screen/dialogs.ts";
import { confirmDone, notify } from "../screen/notices.ts";
import { pick } from "../screen/pick.ts";
import type { Screen } from "../screen/screen.ts";

async function listWaysIn(models: ModelRuntime): Promise<AuthSelectorProvider[]> {
  const stored = new Map((await models.listCredentials()).map(({ providerId, type }) => [providerId, type]));
  return models.getProviders().flatMap(({ id, name, auth }) => {
    const { configured, label } = models.getProviderAuthStatus(id);
    const status = configured
      ? ({ kind: "configured", type: stored.get(id) ?? "api_key", source: label } as const)
      : undefined;
    const types = [auth.oauth && ("oauth" as const), auth.apiKey?.login && ("api_key" as const)];
    return types.flatMap((authType) => (authType ? { id, name, authType, status } : []));
  });
}

/** A provider that is named exactly, and has one entry, needs no list. */
async function pickProvider(
  screen: Screen,
  mode: "login" | "logout",
  all: AuthSelectorProvider[],
  query: string,
): Promise<AuthSelectorProvider | undefined> {
  const named = all.filter(({ id }) => id === query);
  if (named.length === 1) return named[0];
  return showDialog<AuthSelectorProvider>(screen, (done, cancel) => {
    const choose = (chosen: string, type: string): void =>
      done(all.find(({ id, authType }) => id === chosen && authType === type));
    return new OAuthSelectorComponent(mode, all, choose, cancel, query);
  });
}

async function answer(screen: Screen, dialog: LoginDialogComponent, prompt: AuthPrompt): Promise<string> {
  const { signal } = prompt;
  if (prompt.type !== "select") {
    const secret = prompt.type === "secret";
    const line = (await dialog.showPrompt(prompt.message, prompt.placeholder, { secret, signal })).trim();
    return secret && !line ? answer(screen, dialog, prompt) : line;
  }
  const chosen = await pick(screen, {
    title: plainLine(prompt.message),
    items: prompt.options,
    row: ({ label, description = "" }) => ({ label: plainLine(label), note: plainLine(description) }),
    initial: ({ id }) => id === prompt.default,
    signal,
  });
  if (!chosen) throw new Error("it was cancelled");
  return chosen.id;
}

function showEvent(dialog: LoginDialogComponent, event: AuthEvent): void {
  if (event.type === "auth_url") dialog.showAuth(event.url, event.instructions);
  else if (event.type === "device_code") dialog.showDeviceCode(event);
  else if (event.type === "info") dialog.showInfo(event.message, event.links);
  else dialog.showProgress(event.message);
}

export async function logIn({ screen, runtime }: App, query: string): Promise<void> {
  const { session } = runtime;
  const models = session.modelRuntime;
  const provider = await pickProvider(screen, "login", await listWaysIn(models), query);
  if (!provider) return;
  const { id, name, authType } = provider;
  const dialog = new LoginDialogComponent(screen.tui, id, () => close(), name);
  const close = screen.slot.open(dialog);
  try {
    await models.login(id, authType, {
      signal: dialog.signal,
      prompt: (prompt) => answer(screen, dialog, prompt),
      notify: (event) => showEvent(dialog, event),
    });
  } catch (cause) {
    if (dialog.signal.aborted) return;
    throw new PierError("LOGIN_FAILED", `could not log in to ${name}: ${errorMessage(cause)}`, {
      hint: "run /login again",
      cause,
    });
  } finally {
    close();
  }
  notify(screen, authType === "oauth" ? `Signed in to ${name}` : `Stored the key for ${name}`);
  if (session.model && models.hasConfiguredAuth(session.model.provider)) return;
  const model = findProviderDefault(models, id);
  if (!model) return;
  await session.setModel(model);
  confirmDone(screen, `Model: ${id}/${model.id}. /model lists the others.`);
}

export async function logOut({ screen, runtime }: App, query: string): Promise<void> {
  const models = runtime.session.modelRuntime;
  const stored = (await models.listCredentials()).map(({ providerId: id, type }) => ({
    id,
    name: models.getProvider(id)?.name ?? id,
    authType: type,
  }));
  if (stored.length === 0) return confirmDone(screen, "No credentials are stored");
  const provider = await pickProvider(screen, "logout", stored, query);
  if (!provider) return;
  await models.logout(provider.id);
  const remains = models.hasConfiguredAuth(provider.id)
    ? "; a key from the environment or models.json still applies"
    : "";
  confirmDone(screen, `Removed the credentials for ${provider.name}${remains}`);
}
