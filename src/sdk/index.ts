/*
 * The public API: what programs import from `pier-agent`, and extensions from `@earendil-works/pi-coding-agent`.
 * Keep it to re-exports. The build reads them, and loads each member only when it is first used.
 */
export { CONFIG_DIR_NAME, getAgentDir, getPackageDir } from "../base/paths.ts";
export { SettingsManager, type SettingsManagerCreateOptions } from "../base/settings/manager.ts";
export type { CompactionSettings, DefaultProjectTrust, PackageSource, RetrySettings } from "../base/settings/types.ts";
export { PI_COMPAT_VERSION as VERSION } from "../base/version.ts";
export { AgentSession } from "../core/agent/session.ts";
export type {
  AgentSessionConfig,
  AgentSessionEvent,
  AgentSessionEventListener,
  ModelCycleResult,
  PromptOptions,
  SessionStats,
} from "../core/agent/session-types.ts";
export type { AgentToolResult, AgentToolUpdateCallback, ScopedModel, ToolExecutionMode } from "../core/agent/types.ts";
export { collectEntriesForBranchSummary } from "../core/compaction/branch-summary.ts";
export {
  compact,
  type GenerateBranchSummaryOptions,
  generateBranchSummary,
  generateSummary,
  generateSummaryWithUsage,
} from "../core/compaction/pi-api.ts";
export { DEFAULT_COMPACTION_SETTINGS, findTurnStartIndex, shouldCompact } from "../core/compaction/prepare.ts";
export { serializeConversation } from "../core/compaction/serialize.ts";
export { calculateContextTokens, estimateTokens, getLastAssistantUsage } from "../core/compaction/tokens.ts";
export type { CompactionResult, FileOperations } from "../core/compaction/types.ts";
export type { ExecOptions, ExecResult } from "../core/exec.ts";
export { createEventBus, type EventBusController } from "../core/extensions/event-bus.ts";
export {
  defineTool,
  isBashToolResult,
  isEditToolResult,
  isFindToolResult,
  isGrepToolResult,
  isLsToolResult,
  isReadToolResult,
  isToolCallEventType,
  isWriteToolResult,
} from "../core/extensions/helpers.ts";
export { ExtensionRunner } from "../core/extensions/runner.ts";
export { createExtensionRuntime } from "../core/extensions/runtime.ts";
export type * from "../core/extensions/types.ts";
export { detectSupportedImageMimeTypeFromFile } from "../core/images/detect.ts";
export { formatDimensionNote, type ResizedImage, resizeImage } from "../core/images/resize.ts";
export { convertToLlm } from "../core/messages.ts";
export { readStoredCredential } from "../core/models/auth-storage.ts";
export { type ResolveCliModelResult, resolveCliModel } from "../core/models/cli-model.ts";
export type { ProviderConfig, ProviderModelConfig } from "../core/models/provider-config.ts";
export { ModelRegistry } from "../core/models/registry.ts";
export { type CreateModelRuntimeOptions, ModelRuntime } from "../core/models/runtime.ts";
export {
  type ModelScopeDiagnostic,
  type ResolveModelScopeResult,
  resolveModelScopeWithDiagnostics,
} from "../core/models/scope.ts";
export { type ParsedSkillBlock, parseSkillBlock } from "../core/prompts/skill-block.ts";
export { formatSkillsForPrompt } from "../core/prompts/skill-list.ts";
export type {
  BuildSystemPromptOptions,
  NormalizedBuildSystemPromptOptions,
  SystemPromptModel,
} from "../core/prompts/types.ts";
export {
  createSyntheticSourceInfo,
  type PathMetadata,
  type PromptTemplate,
  type ResourceDiagnostic,
  type ResourceLoader,
  type Skill,
  type SlashCommandInfo,
  type SourceInfo,
} from "../core/resources.ts";
export {
  buildContextEntries,
  buildSessionContext,
  buildSessionProjection,
  getLatestCompactionEntry,
  sessionEntryToContextMessages,
} from "../core/session/context.ts";
export {
  type BranchSummaryEntry,
  type CompactionEntry,
  type ContextEditableContent,
  type ContextEditEntry,
  CURRENT_SESSION_VERSION,
  type CustomEntry,
  type CustomMessageEntry,
  type FileEntry,
  type ModelChangeEntry,
  type NewSessionOptions,
  type ProjectedSessionEntry,
  type SessionContext,
  type SessionEntry,
  type SessionEntryBase,
  type SessionHeader,
  type SessionInfo,
  type SessionInfoEntry,
  type SessionMessageEntry,
  type SessionProjection,
  type SessionTreeNode,
  type ThinkingLevelChangeEntry,
} from "../core/session/entries.ts";
export { migrateSessionEntries, parseSessionEntries } from "../core/session/format.ts";
export { SessionManager } from "../core/session/manager.ts";
export type { ThemeBg, ThemeColor, ThemeStyle, ThemeToken } from "../core/theme.ts";
export type {
  EditOperations,
  EditToolDetails,
  EditToolInput,
  EditToolOptions,
  ReadOperations,
  ReadToolDetails,
  ReadToolInput,
  ReadToolOptions,
  WriteOperations,
  WriteToolInput,
  WriteToolOptions,
} from "../core/tools/files/definitions.ts";
export { generateDiffString, generateUnifiedPatch } from "../core/tools/files/diff.ts";
export {
  createBashTool,
  createCodingTools,
  createEditTool,
  createFindTool,
  createGrepTool,
  createLsTool,
  createReadOnlyTools,
  createReadTool,
  createWriteTool,
  type ToolsOptions,
} from "../core/tools/index.ts";
export { withFileMutationQueue } from "../core/tools/mutation-queue.ts";
export type {
  FindOperations,
  FindToolDetails,
  FindToolInput,
  FindToolOptions,
  GrepOperations,
  GrepToolDetails,
  GrepToolInput,
  GrepToolOptions,
  LsOperations,
  LsToolDetails,
  LsToolInput,
  LsToolOptions,
} from "../core/tools/search/definitions.ts";
export type {
  BashOperations,
  BashSpawnContext,
  BashSpawnHook,
  BashToolDetails,
  BashToolInput,
  BashToolOptions,
} from "../core/tools/shell/definition.ts";
export { createLocalBashOperations, getShellConfig, type ShellConfig } from "../core/tools/shell/local.ts";
export {
  DEFAULT_MAX_BYTES,
  DEFAULT_MAX_LINES,
  formatSize,
  type TruncationOptions,
  type TruncationResult,
  truncateHead,
  truncateLine,
  truncateTail,
} from "../core/tools/truncate.ts";
export { loadProjectContextFiles } from "../loader/discover/context-files.ts";
export { parseFrontmatter, stripFrontmatter } from "../loader/parse/frontmatter.ts";
export { loadSkills, loadSkillsFromDir } from "../loader/pi-api.ts";
export { DefaultResourceLoader } from "../loader/resource-loader.ts";
export type { InlineExtension } from "../loader/resource-options.ts";
export { hasTrustRequiringProjectResources, ProjectTrustStore } from "../loader/trust/pi-api.ts";
export type { AppKeybinding } from "../ui/app-keys.ts";
export { copyToClipboard } from "../ui/clipboard.ts";
export { DynamicBorder } from "../ui/components/border.ts";
export { BorderedLoader } from "../ui/components/bordered-loader.ts";
export { truncateToVisualLines, type VisualTruncateResult } from "../ui/components/preview.ts";
export { CustomEditor, type CustomEditorOptions } from "../ui/custom-editor.ts";
export { ExtensionEditorComponent } from "../ui/dialogs/editor.ts";
export { ExtensionInputComponent } from "../ui/dialogs/input.ts";
export { LoginDialogComponent } from "../ui/dialogs/login.ts";
export { ExtensionSelectorComponent } from "../ui/dialogs/select.ts";
export { highlightCode } from "../ui/highlight/ansi.ts";
export { getLanguageFromPath } from "../ui/highlight/languages.ts";
export { keyHint, keyText, rawKeyHint } from "../ui/key-hints.ts";
export { AssistantMessageComponent } from "../ui/messages/assistant.ts";
export { BashExecutionComponent } from "../ui/messages/bash-execution.ts";
export { CustomMessageComponent } from "../ui/messages/custom.ts";
export {
  BranchSummaryMessageComponent,
  CompactionSummaryMessageComponent,
  SkillInvocationMessageComponent,
} from "../ui/messages/summary.ts";
export { ToolExecutionComponent, type ToolExecutionOptions } from "../ui/messages/tool-execution.ts";
export { UserMessageComponent } from "../ui/messages/user.ts";
export { UserMessageSelectorComponent } from "../ui/selectors/fork.ts";
export { ModelSelectorComponent } from "../ui/selectors/model.ts";
export { OAuthSelectorComponent } from "../ui/selectors/provider.ts";
export { SessionSelectorComponent } from "../ui/selectors/session.ts";
export { ThinkingSelectorComponent } from "../ui/selectors/thinking.ts";
export { TreeSelectorComponent } from "../ui/selectors/tree.ts";
export { initTheme } from "../ui/theme/active.ts";
export { Theme, type ThemeAppearance } from "../ui/theme/theme.ts";
export { getMarkdownTheme, getSelectListTheme, getSettingsListTheme } from "../ui/theme/widgets.ts";
export { formatReadLineRange } from "../ui/tools/describe.ts";
export { renderDiff } from "../ui/tools/diff.ts";
export * from "./additions.ts";
export {
  type CreateAgentSessionFromServicesOptions,
  type CreateAgentSessionOptions,
  type CreateAgentSessionResult,
  createAgentSession,
  createAgentSessionFromServices,
} from "./create-session.ts";
export * from "./host/png.ts";
export * from "./host/small-exports.ts";
export * from "./host/summary-parts.ts";
export {
  ArminComponent,
  CredentialSynchronizationError,
  createCodemodeExtension,
  createLocalPowerShellOperations,
  createMcpExtension,
  createPowerShellTool,
  createPowerShellToolDefinition,
  createToolSearchExtension,
  DefaultPackageManager,
  discoverAndLoadExtensions,
  FooterComponent,
  getPowerShellConfig,
  InteractiveMode,
  main,
  parseArgs,
  RpcClient,
  runPrintMode,
  runRpcMode,
  SettingsSelectorComponent,
  SHELL_COMMAND_ENV_VAR,
  ShowImagesSelectorComponent,
  ThemeSelectorComponent,
  VIRTUAL_MODEL_STATE_ENTRY,
  wrapRegisteredTool,
  wrapRegisteredTools,
} from "./host/unsupported.ts";
export {
  AgentSessionRuntime,
  type CreateAgentSessionRuntimeFactory,
  type CreateAgentSessionRuntimeResult,
  createAgentSessionRuntime,
} from "./runtime.ts";
export {
  type AgentSessionServices,
  type CreateAgentSessionServicesOptions,
  createAgentSessionServices,
} from "./services.ts";
export * from "./tool-definitions.ts";
