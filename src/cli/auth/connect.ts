import { PierError } from "../../base/errors.ts";
import { getAgentDir } from "../../base/paths.ts";
import { SettingsManager } from "../../base/settings/manager.ts";
import { resolveCliModel } from "../../core/models/cli-model.ts";
import type { ModelRuntime } from "../../core/models/runtime.ts";
import { createAgentSessionServices, createModelRuntime } from "../../sdk/services.ts";

export interface Target {
  provider?: string;
  model?: string;
}

function findProvider(runtime: ModelRuntime, { provider, model }: Target): { id?: string; error?: string } {
  if (!model) return { id: runtime.getProviderIds().find((id) => id.toLowerCase() === provider?.toLowerCase()) };
  const resolved = resolveCliModel({ cliProvider: provider, cliModel: model, modelRuntime: runtime });
  return { id: resolved.model?.provider, error: resolved.error };
}

/** The provider that `target` means. The user's extensions are run only if it needs them; a project's never. */
export async function connect(target: Target): Promise<{ runtime: ModelRuntime; provider: string }> {
  if (!target.provider && !target.model) {
    throw new PierError("MISSING_ARGUMENT", "no provider was named", {
      hint: "add --provider <name> or --model <name>",
    });
  }
  const settingsManager = SettingsManager.create(process.cwd(), getAgentDir(), { projectTrusted: false });
  const runtime = await createModelRuntime({ cwd: process.cwd(), agentDir: getAgentDir(), settingsManager });
  if (!findProvider(runtime, target).id || runtime.getError()) {
    await createAgentSessionServices({ settingsManager, modelRuntime: runtime });
    await runtime.ready();
  }
  for (const fault of runtime.getFileErrors()) throw fault;
  const { id, error } = findProvider(runtime, target);
  if (id) return { runtime, provider: id };
  throw new PierError("UNKNOWN_PROVIDER", error ?? `there is no provider named "${target.provider}"`, {
    hint: `the providers are ${runtime.getProviderIds().join(", ")}`,
  });
}
