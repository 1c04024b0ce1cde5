import type { Api, Model } from "@earendil-works/pi-ai";
import type { SettingsManager } from "../../base/settings/manager.ts";
import type { ExtensionRunner } from "../extensions/runner.ts";
import type { ContextUsage, ToolDefinition, ToolInfo } from "../extensions/types.ts";
import type { AgentMessage } from "../messages.ts";
import type { ModelRuntime } from "../models/runtime.ts";
import type { PromptTemplate, ResourceLoader } from "../resources.ts";
import type { SessionManager } from "../session/manager.ts";
import type { Agent, AgentState } from "./agent.ts";
import type { SessionCore } from "./core.ts";
import { createCore } from "./create-core.ts";
import { queuedTexts } from "./input.ts";
import { availableThinkingLevels } from "./model-choice.ts";
import type { AgentSessionConfig, SessionStats } from "./session-types.ts";
import { contextUsage, lastAssistantText, sessionStats, userMessagesForForking } from "./stats.ts";
import type { QueueMode, ScopedModel, ThinkingLevel } from "./types.ts";

/** The half of `AgentSession` that only reads. */
export class SessionView {
  protected readonly core: SessionCore;

  constructor(config: AgentSessionConfig) {
    this.core = createCore(config);
  }

  get agent(): Agent {
    return this.core.agent;
  }

  get state(): AgentState {
    return this.agent.state;
  }

  get sessionManager(): SessionManager {
    return this.core.sessionManager;
  }

  get settingsManager(): SettingsManager {
    return this.core.settings;
  }

  get modelRuntime(): ModelRuntime {
    return this.core.models;
  }

  get resourceLoader(): ResourceLoader {
    return this.core.resources;
  }

  get extensionRunner(): ExtensionRunner {
    return this.core.runner;
  }

  get sessionId(): string {
    return this.sessionManager.getSessionId();
  }

  get sessionFile(): string | undefined {
    return this.sessionManager.getSessionFile();
  }

  get sessionName(): string | undefined {
    return this.sessionManager.getSessionName();
  }

  get messages(): AgentMessage[] {
    return this.core.transcript.messages;
  }

  get systemPrompt(): string {
    return this.state.systemPrompt;
  }

  get promptTemplates(): readonly PromptTemplate[] {
    return this.resourceLoader.getPrompts().prompts;
  }

  get model(): Model<Api> | undefined {
    return this.state.model;
  }

  get thinkingLevel(): ThinkingLevel {
    return this.state.thinkingLevel;
  }

  get scopedModels(): readonly ScopedModel[] {
    return this.core.scopedModels;
  }

  get isIdle(): boolean {
    return this.core.activity.isIdle;
  }

  /** True for a whole task, its retries and compactions included. */
  get isStreaming(): boolean {
    return this.core.activity.is("run");
  }

  get isCompacting(): boolean {
    return this.core.activity.is("compaction") || this.core.activity.is("navigation");
  }

  get isReloading(): boolean {
    return this.core.activity.is("reload");
  }

  get isRetrying(): boolean {
    return this.core.activity.is("retry");
  }

  get isBashRunning(): boolean {
    return this.core.activity.hasSideTask("bash");
  }

  get hasPendingBashMessages(): boolean {
    return this.core.asides.some(({ role }) => role === "bashExecution");
  }

  get retryAttempt(): number {
    return this.core.retry.attempt;
  }

  get autoRetryEnabled(): boolean {
    return this.settingsManager.getRetryEnabled();
  }

  get autoCompactionEnabled(): boolean {
    return this.settingsManager.getCompactionEnabled();
  }

  get steeringMode(): QueueMode {
    return this.settingsManager.getSteeringMode();
  }

  get followUpMode(): QueueMode {
    return this.settingsManager.getFollowUpMode();
  }

  get pendingMessageCount(): number {
    return this.getSteeringMessages().length + this.getFollowUpMessages().length;
  }

  /** What an extension asked a print or JSON run to exit with, or 1 after a command threw. */
  get exitCode(): number | undefined {
    return this.core.exitCode;
  }

  getSteeringMessages(): string[] {
    return queuedTexts(this.agent.steering);
  }

  getFollowUpMessages(): string[] {
    return queuedTexts(this.agent.followUps);
  }

  getAvailableThinkingLevels(): ThinkingLevel[] {
    return availableThinkingLevels(this.core);
  }

  supportsThinking(): boolean {
    return this.model?.reasoning === true;
  }

  getAllTools(): ToolInfo[] {
    return this.core.tools.describeAll();
  }

  getActiveToolNames(): string[] {
    return this.core.tools.activeNames();
  }

  getCallableToolNames(): string[] {
    return this.core.tools.inventory.loadout.callable.map(({ name }) => name);
  }

  getToolDefinition(name: string): ToolDefinition | undefined {
    return this.core.tools.inventory.all.get(name)?.definition;
  }

  hasExtensionHandlers(event: string): boolean {
    return this.extensionRunner.hasHandlers(event);
  }

  getSessionStats(): SessionStats {
    return sessionStats(this.core);
  }

  getContextUsage(): ContextUsage | undefined {
    return contextUsage(this.core);
  }

  getLastAssistantText(): string | undefined {
    return lastAssistantText(this.core);
  }

  getUserMessagesForForking(): { entryId: string; text: string }[] {
    return userMessagesForForking(this.core);
  }
}
