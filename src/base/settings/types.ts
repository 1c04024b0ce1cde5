export type ThinkingLevel = "off" | "minimal" | "low" | "medium" | "high" | "xhigh" | "max";
export type QueueMode = "all" | "one-at-a-time";
export type DefaultProjectTrust = "ask" | "always" | "never";
export type SettingsScope = "global" | "project";

export const RESOURCE_KINDS = ["extensions", "skills", "prompts", "themes"] as const;
export type ResourceKind = (typeof RESOURCE_KINDS)[number];

/** Paths and patterns for each kind of resource: `glob`, `!glob`, `+exact` and `-exact`. */
export type ResourceLists = { [Kind in ResourceKind]?: string[] };

/** With `autoload: false`, a project's entry only adjusts the filters of the user's entry for the same package. */
export type FilteredPackage = ResourceLists & { source: string; autoload?: boolean };
export type PackageSource = string | FilteredPackage;

export type ThinkingBudgets = Partial<Record<"minimal" | "low" | "medium" | "high", number>>;
export type CompactionTokens = Partial<Record<"reserveTokens" | "keepRecentTokens", number>>;
export type CompactionSettings = CompactionTokens & {
  enabled?: boolean;
  modelOverrides?: Record<string, CompactionTokens>;
};
export type ProviderRetrySettings = Partial<Record<"timeoutMs" | "maxRetries" | "maxRetryDelayMs", number>>;
export type RetrySettings = Partial<Record<"maxRetries" | "baseDelayMs" | "maxAgentDelayMs", number>> & {
  enabled?: boolean;
  provider?: ProviderRetrySettings;
};

interface ModelSettings {
  defaultProvider: string;
  defaultModel: string;
  defaultThinkingLevel: ThinkingLevel;
  modelThinkingLevels: Record<string, ThinkingLevel>;
  thinkingBudgets: ThinkingBudgets;
  enabledModels: string[];
  transport: "auto" | "sse" | "websocket" | "websocket-cached";
  httpProxy: string;
  httpIdleTimeoutMs: number | "disabled";
  websocketConnectTimeoutMs: number | "disabled";
  retry: RetrySettings;
}

interface AgentSettings {
  steeringMode: QueueMode;
  followUpMode: QueueMode;
  defaultTools: string[];
  sessionDir: string;
  compaction: CompactionSettings;
  branchSummary: { reserveTokens?: number; skipPrompt?: boolean };
  images: { autoResize?: boolean; blockImages?: boolean };
  shellPath: string;
  shellCommandPrefix: string;
  npmCommand: string[];
  packages: PackageSource[];
  enableSkillCommands: boolean;
  defaultProjectTrust: DefaultProjectTrust;
}

interface DisplaySettings {
  theme: string;
  hideThinkingBlock: boolean;
  quietStartup: boolean | "header";
  externalEditor: string;
  doubleEscapeAction: "tree" | "fork" | "none";
  treeFilterMode: "default" | "no-tools" | "user-only" | "labeled-only" | "all";
  tuiMode: "regular" | "fullscreen";
  editorPaddingX: number;
  outputPad: 0 | 1;
  autocompleteMaxVisible: number;
  showHardwareCursor: boolean;
  terminal: Partial<Record<"showImages" | "clearOnShrink" | "showTerminalProgress", boolean>> & {
    imageWidthCells?: number;
    hyperlinks?: boolean | "auto";
    trueColor?: boolean | "auto";
    images?: "kitty" | "iterm2" | "auto" | false;
  };
  markdown: { codeBlockIndent?: string; showLinkUrls?: boolean };
}

export type KnownSettings = Partial<ModelSettings & AgentSettings & DisplaySettings> & ResourceLists;

/** The content of a `settings.json`. Extensions keep keys of their own in it. */
export type Settings = KnownSettings & { [key: string]: unknown };

export function sourceOf(entry: PackageSource): string {
  return typeof entry === "string" ? entry : entry.source;
}
