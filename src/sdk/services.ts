import { join } from "node:path";
import type { Diagnostic } from "../base/diagnostics.ts";
import { getAgentDir, resolvePath } from "../base/paths.ts";
import { SettingsManager } from "../base/settings/manager.ts";
import { installProviders } from "../core/extensions/providers.ts";
import { ModelRuntime } from "../core/models/runtime.ts";
import type { ResourceLoader } from "../core/resources.ts";
import { DefaultResourceLoader } from "../loader/resource-loader.ts";
import type { DefaultResourceLoaderOptions } from "../loader/resource-options.ts";

/** What a session needs from its folder, loaded and ready. The model can be chosen from these before it exists. */
export interface AgentSessionServices<Loader extends ResourceLoader = ResourceLoader> {
  cwd: string;
  agentDir: string;
  settingsManager: SettingsManager;
  modelRuntime: ModelRuntime;
  resourceLoader: Loader;
  diagnostics: Diagnostic[];
}

export interface ServiceOverrides {
  /** By default the process's. */
  cwd?: string;
  /** By default `~/.pi/agent`. */
  agentDir?: string;
  settingsManager?: SettingsManager;
  modelRuntime?: ModelRuntime;
}

export interface CreateAgentSessionServicesOptions extends ServiceOverrides {
  /** Values for the flags that extensions register. */
  extensionFlagValues?: Map<string, boolean | string>;
  resourceLoaderOptions?: Omit<DefaultResourceLoaderOptions, "cwd" | "agentDir" | "settingsManager">;
}

type Place = Pick<AgentSessionServices, "cwd" | "agentDir" | "settingsManager">;

function resolvePlace(options: ServiceOverrides): Place {
  const cwd = resolvePath(options.cwd ?? ".");
  const agentDir = resolvePath(options.agentDir ?? getAgentDir());
  return { cwd, agentDir, settingsManager: options.settingsManager ?? SettingsManager.create(cwd, agentDir) };
}

export function createModelRuntime({ agentDir, settingsManager }: Place): Promise<ModelRuntime> {
  return ModelRuntime.create({
    authPath: join(agentDir, "auth.json"),
    modelsPath: join(agentDir, "models.json"),
    http: {
      proxy: settingsManager.getGlobalSettings().httpProxy,
      idleTimeoutMs: settingsManager.getHttpIdleTimeoutMs(),
    },
  });
}

/** Adds the models to resources that are already loaded, with the providers that their extensions registered. */
export async function servicesAround<Loader extends ResourceLoader>(
  resourceLoader: Loader,
  options: ServiceOverrides,
): Promise<AgentSessionServices<Loader>> {
  const place = resolvePlace(options);
  const modelRuntime = options.modelRuntime ?? (await createModelRuntime(place));
  const diagnostics = installProviders(resourceLoader.getExtensions().extensions, modelRuntime);
  return { ...place, modelRuntime, resourceLoader, diagnostics };
}

export async function createAgentSessionServices(
  options: CreateAgentSessionServicesOptions = {},
): Promise<AgentSessionServices<DefaultResourceLoader>> {
  const place = resolvePlace(options);
  // First, since it sets up the proxy for the requests that extensions make as they load.
  const modelRuntime = options.modelRuntime ?? (await createModelRuntime(place));
  const resourceLoader = new DefaultResourceLoader({ ...options.resourceLoaderOptions, ...place });
  await resourceLoader.reload();
  const { flagValues } = resourceLoader.getExtensions().runtime;
  for (const [name, value] of options.extensionFlagValues ?? []) flagValues.set(name, value);
  const services = await servicesAround(resourceLoader, { ...place, modelRuntime });
  services.diagnostics.unshift(...resourceLoader.getDiagnostics());
  return services;
}
