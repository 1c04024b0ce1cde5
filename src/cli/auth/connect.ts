import { PierError } from "../../base/errors.ts";
import { getAgentDir } from "../../base/paths.ts";
import { SettingsManager } from "../../base/settings/manager.ts";
import { resolveCliModel } from "../../core/models/resolve.ts";
import { ModelRuntime } from "../../core/models/runtime.ts";

export interface Target {
  provider?: string;
  model?: string;
}

function findProvider(runtime: ModelRuntime, { provider, model }: Target): { id?: string; error?: string } {
  if (!model) return { id: runtime.getProviderIds().find((id) => id.toLowerCase() === provider?.toLowerCase()) };
  const resolved = resolveCliModel({ cliProvider: provider, cliModel: model, modelRuntime: runtime });
  return { id: resolved.model?.provider, error: resolved.error };
}

/** The provider that `target` means. The user's extensions are run only if nothing else knows it; a project's never. */
export async function connect(target: Target): Promise<{ runtime: ModelRuntime; provider: string }> {
  if (!target.provider && !target.model) {
    throw new PierError("MISSING_ARGUMENT", "no provider was named", {
      hint: "add --provider <name> or --model <name>",
    });
  }
  const settingsManager = SettingsManager.create(process.cwd(), getAgentDir(), { projectTrusted: false });
  const runtime = await ModelRuntime.create({ http: { proxy: settingsManager.getGlobalSettings().httpProxy } });
  for (const error of runtime.getFileErrors()) throw error;
  if (!findProvider(runtime, target).id) {
    const { createAgentSessionServices } = await import("../../sdk/services.ts");
    await createAgentSessionServices({ settingsManager, modelRuntime: runtime });
    await runtime.ready();
  }
  const { id, error } = findProvider(runtime, target);
  if (id) return { runtime, provider: id };
  throw new PierError("UNKNOWN_PROVIDER", error ?? `there is no provider named "${target.provider}"`, {
    hint: `the providers are ${runtime.getProviderIds().join(", ")}`,
  });
}
