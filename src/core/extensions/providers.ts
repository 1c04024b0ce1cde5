import type { Diagnostic } from "../../base/diagnostics.ts";
import { errorMessage } from "../../base/errors.ts";
import type { ModelRuntime } from "../models/runtime.ts";
import type { Extension, ExtensionRuntime, ProviderRegistration } from "./types.ts";

function apply(models: ModelRuntime, registration: ProviderRegistration): void {
  if ("provider" in registration) models.registerNativeProvider(registration.provider);
  else models.registerProvider(registration.name, registration.config);
}

export function addProvider(extension: Extension, registration: ProviderRegistration): void {
  if (extension.models) apply(extension.models, registration);
  extension.providers.push(registration);
  extension.host?.changed("providers");
}

export function removeProvider(extension: Extension, name: string): void {
  extension.providers = extension.providers.filter((registration) => registration.name !== name);
  extension.models?.unregisterProvider(name);
  extension.host?.changed("providers");
}

export function listAsPending({ providers, path: extensionPath }: Extension, runtime: ExtensionRuntime): void {
  for (const registration of providers) {
    if ("provider" in registration) runtime.pendingNativeProviderRegistrations.push({ ...registration, extensionPath });
    else runtime.pendingProviderRegistrations.push({ ...registration, extensionPath });
  }
}

function applyAll(models: ModelRuntime, extension: Extension, registrations: ProviderRegistration[]): Diagnostic[] {
  return registrations.flatMap((registration): Diagnostic[] => {
    try {
      apply(models, registration);
      return [];
    } catch (error) {
      extension.providers = extension.providers.filter((other) => other !== registration);
      const message = `the provider "${registration.name}" was not registered: ${errorMessage(error)}`;
      return [{ type: "error", path: extension.path, message }];
    }
  });
}

/** Applies what factories staged, once. From then on `pi.registerProvider` takes effect at once. */
export function installProviders(extensions: readonly Extension[], models: ModelRuntime): Diagnostic[] {
  return extensions.flatMap((extension) => {
    if (extension.models === models) return [];
    extension.models = models;
    return applyAll(models, extension, extension.providers);
  });
}

/** Takes away the providers of `leaving`. Where a remaining extension shares one, its part is put back. */
export function uninstallProviders(
  leaving: readonly Extension[],
  remaining: readonly Extension[],
  models: ModelRuntime,
): void {
  const names = new Set(leaving.flatMap(({ providers }) => providers.map(({ name }) => name)));
  for (const name of names) models.unregisterProvider(name);
  for (const extension of remaining) {
    const shared = extension.providers.filter(({ name }) => names.has(name));
    if (extension.models === models) applyAll(models, extension, shared);
  }
}
