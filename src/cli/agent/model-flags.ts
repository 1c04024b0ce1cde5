import type { Diagnostic } from "../../base/diagnostics.ts";
import { PierError } from "../../base/errors.ts";
import { resolveCliModel } from "../../core/models/cli-model.ts";
import { resolveModelScopeWithDiagnostics } from "../../core/models/scope.ts";
import type { ModelWishes } from "../../sdk/choose-model.ts";
import type { AgentSessionServices } from "../../sdk/services.ts";
import type { AgentOptions } from "./options.ts";

const LIST_HINT = "`pi --list-models` shows the models that you can use";

/** Applies `--model`, `--provider`, `--models`, `--thinking` and `--api-key`. */
export async function resolveModelFlags(
  { modelRuntime, settingsManager }: AgentSessionServices,
  options: AgentOptions,
): Promise<ModelWishes & { diagnostics: Diagnostic[] }> {
  await modelRuntime.ready();
  const pattern = options.model ?? (options.apiKey ? options.models?.[0] : undefined);
  const { model, thinkingLevel, warning, error } = resolveCliModel({
    modelRuntime,
    cliProvider: options.provider,
    cliModel: pattern,
    inlineApiKey: Boolean(options.apiKey),
  });
  if (error) throw modelRuntime.getFileErrors()[0] ?? new PierError("MODEL_NOT_FOUND", error, { hint: LIST_HINT });
  if (options.apiKey) {
    if (!model) {
      throw new PierError("KEY_WITHOUT_MODEL", "--api-key needs a model, to say whose key it is", {
        hint: "add --model <provider/id>",
      });
    }
    await modelRuntime.setRuntimeApiKey(model.provider, options.apiKey);
  }
  const patterns = options.models ?? settingsManager.getEnabledModels() ?? [];
  const scope = patterns.length > 0 ? await resolveModelScopeWithDiagnostics(patterns, modelRuntime) : undefined;
  if (options.models && !model && !scope?.scopedModels.length) {
    throw new PierError("MODEL_NOT_FOUND", `no model that you can use matches --models ${patterns}`, {
      hint: LIST_HINT,
    });
  }
  return {
    model,
    thinkingLevel: options.thinking ?? thinkingLevel,
    scopedModels: scope?.scopedModels,
    diagnostics: [...(warning ? [{ type: "warning", message: warning } as const] : []), ...(scope?.diagnostics ?? [])],
  };
}
