import { defaultEditorCommand } from "../editor-command.ts";
import { findProjectRoot, getAgentDir, isPersonalRoot, resolvePath } from "../paths.ts";
import { SettingsWithAccessors } from "./accessors.ts";
import { projectSettingsPath, userSettingsPath } from "./file.ts";
import { isTrustedInProcess } from "./process-trust.ts";
import type {
  CompactionTokens,
  PackageSource,
  ProviderRetrySettings,
  RetrySettings,
  Settings,
  ThinkingLevel,
} from "./types.ts";

export interface SettingsManagerCreateOptions {
  /** Defaults to what this process has decided about the project, and to false before it has. */
  projectTrusted?: boolean;
}

type ModelName = { provider: string; id: string };

/** Pi's view of the settings. The plain getters and setters are in `accessors.ts`; these combine or convert values. */
export class SettingsManager extends SettingsWithAccessors {
  /** The `projectTrusted` that an embedding program passed, which a loader then honours as it would a flag. */
  declaredTrust?: boolean;

  static create(cwd: string, agentDir = getAgentDir(), options: SettingsManagerCreateOptions = {}): SettingsManager {
    const root = findProjectRoot(resolvePath(cwd), agentDir);
    const project = isPersonalRoot(root, agentDir) ? undefined : projectSettingsPath(root);
    const paths = { global: userSettingsPath(agentDir), project };
    const manager = new SettingsManager(paths, options.projectTrusted ?? isTrustedInProcess(root));
    manager.declaredTrust = options.projectTrusted;
    return manager;
  }

  static inMemory(settings: Settings = {}, options: SettingsManagerCreateOptions = {}): SettingsManager {
    const manager = new SettingsManager({}, options.projectTrusted ?? false, structuredClone(settings));
    manager.declaredTrust = options.projectTrusted;
    return manager;
  }

  setDefaultModelAndProvider(provider: string, modelId: string): void {
    this.setDefaultProvider(provider);
    this.setDefaultModel(modelId);
  }

  getAllModelThinkingLevels(): Record<string, ThinkingLevel> {
    return { ...this.merged.modelThinkingLevels };
  }

  getModelThinkingLevel(provider: string, modelId: string): ThinkingLevel | undefined {
    return this.merged.modelThinkingLevels?.[`${provider}/${modelId}`];
  }

  setModelThinkingLevel(provider: string, modelId: string, level: ThinkingLevel | undefined): void {
    this.set(["modelThinkingLevels", `${provider}/${modelId}`], level);
  }

  removeModelThinkingLevel(provider: string, modelId: string): void {
    this.setModelThinkingLevel(provider, modelId, undefined);
  }

  getCompactionSettings(model?: ModelName): Required<CompactionTokens> & { enabled: boolean } {
    const { modelOverrides, ...general } = this.merged.compaction ?? {};
    const forModel = model && modelOverrides?.[`${model.provider}/${model.id}`];
    return {
      reserveTokens: 16_384,
      keepRecentTokens: 20_000,
      ...general,
      ...forModel,
      enabled: this.getCompactionEnabled(),
    };
  }

  getCompactionReserveTokens(model?: ModelName): number {
    return this.getCompactionSettings(model).reserveTokens;
  }

  getCompactionKeepRecentTokens(model?: ModelName): number {
    return this.getCompactionSettings(model).keepRecentTokens;
  }

  getBranchSummarySettings(): { reserveTokens: number; skipPrompt: boolean } {
    return { reserveTokens: 16_384, skipPrompt: false, ...this.merged.branchSummary };
  }

  getRetrySettings(): Required<Omit<RetrySettings, "provider">> {
    const { maxRetries = 3, baseDelayMs = 2000, maxAgentDelayMs = 60_000 } = this.merged.retry ?? {};
    return { enabled: this.getRetryEnabled(), maxRetries, baseDelayMs, maxAgentDelayMs };
  }

  getProviderRetrySettings(): ProviderRetrySettings & { maxRetryDelayMs: number } {
    return { maxRetryDelayMs: 60_000, ...this.merged.retry?.provider };
  }

  /** 0 means no limit. */
  getHttpIdleTimeoutMs(): number {
    const { httpIdleTimeoutMs = 300_000 } = this.merged;
    return httpIdleTimeoutMs === "disabled" ? 0 : httpIdleTimeoutMs;
  }

  getWebSocketConnectTimeoutMs(): number | undefined {
    const { websocketConnectTimeoutMs } = this.merged;
    return websocketConnectTimeoutMs === "disabled" ? 0 : websocketConnectTimeoutMs;
  }

  /** A relative path is returned as it is, for the caller to resolve from the working folder. */
  getSessionDir(): string | undefined {
    return expandHome(this.merged.sessionDir);
  }

  getShellPath(): string | undefined {
    return expandHome(this.merged.shellPath);
  }

  getExternalEditorCommand(): string {
    return this.merged.externalEditor || defaultEditorCommand();
  }

  setProjectPackages(packages: PackageSource[]): void {
    this.set("packages", packages, "project");
  }
}

function expandHome(path: string | undefined): string | undefined {
  return path?.startsWith("~") ? resolvePath(path) : path;
}
