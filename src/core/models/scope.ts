import { type Match, matchModels, splitProvider, splitThinkingLevel } from "./match.ts";
import { type ChatModel, modelReference } from "./provider-config.ts";
import type { ModelRuntime } from "./runtime.ts";
import type { ThinkingLevel } from "./thinking.ts";

export interface ScopedModel {
  model: ChatModel;
  /** Set when the pattern ended in `:level`. */
  thinkingLevel?: ThinkingLevel;
}

export interface ModelScopeDiagnostic {
  type: "warning";
  code: "no-match" | "ambiguous";
  pattern: string;
  message: string;
}

export interface ResolveModelScopeResult {
  scopedModels: ScopedModel[];
  diagnostics: ModelScopeDiagnostic[];
}

const isGlob = (pattern: string): boolean => /[*?[]/.test(pattern);

async function matchGlob(pattern: string, models: readonly ChatModel[]): Promise<Match | undefined> {
  const { default: picomatch } = await import("picomatch");
  const { name, thinkingLevel } = splitThinkingLevel(pattern);
  // With `bash`, a star also crosses the slashes that a gateway's ids contain.
  const matches = picomatch(name, { nocase: true, bash: true, dot: true });
  const found = models.filter((model) => matches(modelReference(model)) || matches(model.id));
  return found.length > 0 ? { models: found, thinkingLevel } : undefined;
}

function matchName(pattern: string, models: readonly ChatModel[]): Match | undefined {
  const { provider, rest } = splitProvider(pattern, [...new Set(models.map((model) => model.provider))]);
  const within = models.filter((model) => model.provider === provider);
  return matchModels(rest, within) ?? matchModels(pattern, models);
}

/** The usable models that `--models` or the `enabledModels` setting selects, in the order of the patterns. */
export async function resolveModelScopeWithDiagnostics(
  patterns: string[],
  runtime: ModelRuntime,
): Promise<ResolveModelScopeResult> {
  const available = patterns.length > 0 ? await runtime.getAvailable() : [];
  const scoped = new Map<string, ScopedModel>();
  const diagnostics: ModelScopeDiagnostic[] = [];
  for (const pattern of patterns) {
    const match = (isGlob(pattern) && (await matchGlob(pattern, available))) || matchName(pattern, available);
    const warn = (code: ModelScopeDiagnostic["code"], message: string): unknown =>
      diagnostics.push({ type: "warning", code, pattern, message });
    if (!match) warn("no-match", `no connected model matches "${pattern}"`);
    else if (match.models.length > 1 && !isGlob(pattern)) {
      warn(
        "ambiguous",
        `several providers offer "${pattern}"; using all: ${match.models.map(modelReference).join(", ")}`,
      );
    }
    for (const model of match?.models ?? []) {
      const reference = modelReference(model);
      if (!scoped.has(reference)) scoped.set(reference, { model, thinkingLevel: match?.thinkingLevel });
    }
  }
  return { scopedModels: [...scoped.values()], diagnostics };
}
