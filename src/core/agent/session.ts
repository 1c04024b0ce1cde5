import type { Api, ImageContent, Model } from "@earendil-works/pi-ai";
import { resolvePath } from "../../base/paths.ts";
import { compactNow } from "../compaction/run.ts";
import type { CompactionResult } from "../compaction/types.ts";
import type * as Extensions from "../extensions/types.ts";
import type { BashResult } from "../messages.ts";
import type { SlashCommandInfo } from "../resources.ts";
import { exportBranch } from "../session/export.ts";
import { listCommands } from "./commands.ts";
import { abortWork, setSessionName } from "./core.ts";
import { createReplacedSessionContext } from "./extension-host.ts";
import { queuePrompt, sendCustomMessage, sendUserMessage, submitPrompt } from "./input.ts";
import { bindExtensions, disposeSession, reloadSession, replaceExtension, stopExtensions } from "./lifecycle.ts";
import { cycleModel, cycleThinkingLevel, setModel, setThinkingLevel } from "./model-choice.ts";
import { toolAccess } from "./nested-calls.ts";
import type {
  AgentSessionEventListener,
  ExtensionBindings,
  ModelCycleResult,
  ModelMutationOptions,
  PromptOptions,
} from "./session-types.ts";
import { SessionView } from "./session-view.ts";
import { type NavigationResult, navigateTree } from "./tree.ts";
import type { AgentToolCallOutcome, ContentBlock, QueueMode, ScopedModel, ThinkingLevel } from "./types.ts";
import { executeBash, recordBashResult, runUserBash, type UserBashOptions } from "./user-bash.ts";

type Queued = Promise<"handled" | "queued">;
type From = { source?: Extensions.InputSource };

/** One conversation with its model, tools and extensions: what a front end or an embedding program drives. */
export class AgentSession extends SessionView {
  subscribe(listener: AgentSessionEventListener): () => void {
    this.core.listeners.add(listener);
    return () => void this.core.listeners.delete(listener);
  }

  /** Resolves when the command or the whole task has finished, or once the message is queued. */
  prompt(text: string, options?: PromptOptions): Promise<void> {
    return submitPrompt(this.core, text, options);
  }

  steer(text: string, images?: ImageContent[], options?: From): Queued {
    return queuePrompt(this.core, text, { ...options, images, streamingBehavior: "steer" });
  }

  followUp(text: string, images?: ImageContent[], options?: From): Queued {
    return queuePrompt(this.core, text, { ...options, images, streamingBehavior: "followUp" });
  }

  sendUserMessage(content: string | ContentBlock[], options?: Extensions.SendUserMessageOptions): Promise<void> {
    return sendUserMessage(this.core, content, options);
  }

  sendCustomMessage(message: Extensions.CustomMessageInput, options?: Extensions.SendMessageOptions): Promise<void> {
    return sendCustomMessage(this.core, message, options);
  }

  /** Gives back what the user had queued. */
  clearQueue(): { steering: string[]; followUp: string[] } {
    const texts = { steering: this.getSteeringMessages(), followUp: this.getFollowUpMessages() };
    this.agent.clearAllQueues();
    return texts;
  }

  setSteeringMode(mode: QueueMode): void {
    this.agent.steeringMode = mode;
    this.settingsManager.setSteeringMode(mode);
  }

  setFollowUpMode(mode: QueueMode): void {
    this.agent.followUpMode = mode;
    this.settingsManager.setFollowUpMode(mode);
  }

  waitForIdle(): Promise<void> {
    return this.core.activity.settled();
  }

  /** Resolves after the `agent_settled` of the run that it stopped, so that nobody takes that event for the next run's. */
  async abort(): Promise<void> {
    const { activity } = this.core;
    const wasRunning = activity.is("run");
    this.core.abortCount++;
    await abortWork(this.core);
    if (wasRunning) await activity.until(() => !activity.isSettling);
  }

  abortRetry(): void {
    this.core.activity.abort("retry");
  }

  abortCompaction(): void {
    this.core.activity.abort("compaction");
  }

  abortBranchSummary(): void {
    this.core.activity.abort("navigation");
  }

  abortBash(): void {
    this.core.activity.abortSideTasks("bash");
  }

  setModel(model: Model<Api>, options?: ModelMutationOptions): Promise<void> {
    return setModel(this.core, model, options);
  }

  cycleModel(
    direction: "forward" | "backward" = "forward",
    options?: ModelMutationOptions,
  ): Promise<ModelCycleResult | undefined> {
    return cycleModel(this.core, direction, options);
  }

  setScopedModels(scopedModels: ScopedModel[]): void {
    this.core.scopedModels = scopedModels;
  }

  setThinkingLevel(level: ThinkingLevel, options?: ModelMutationOptions): void {
    setThinkingLevel(this.core, level, options);
  }

  cycleThinkingLevel(options?: ModelMutationOptions): ThinkingLevel | undefined {
    return cycleThinkingLevel(this.core, options);
  }

  setActiveToolsByName(names: string[]): void {
    this.core.tools.setActive(names);
  }

  /** Runs an active tool as the model would, handlers included, without adding to the conversation. */
  callTool(name: string, args: unknown, options?: Extensions.ExecuteToolOptions): Promise<AgentToolCallOutcome> {
    return toolAccess(this.core).executeTool(name, args, options);
  }

  /** As `executeBash`, after asking the `user_bash` handlers. Front ends use this one. */
  runUserBash(command: string, onChunk?: (chunk: string) => void, options?: UserBashOptions): Promise<BashResult> {
    return runUserBash(this.core, command, onChunk, options);
  }

  executeBash(command: string, onChunk?: (chunk: string) => void, options?: UserBashOptions): Promise<BashResult> {
    return executeBash(this.core, command, onChunk, options);
  }

  recordBashResult(command: string, result: BashResult, options?: UserBashOptions): void {
    recordBashResult(this.core, command, result, options);
  }

  /** Stops the agent first, if it is working. */
  compact(customInstructions?: string): Promise<CompactionResult> {
    return compactNow(this.core, customInstructions);
  }

  setAutoCompactionEnabled(enabled: boolean): void {
    this.settingsManager.setCompactionEnabled(enabled);
  }

  setAutoRetryEnabled(enabled: boolean): void {
    this.settingsManager.setRetryEnabled(enabled);
  }

  navigateTree(targetId: string, options?: Extensions.NavigateTreeOptions): Promise<NavigationResult> {
    return navigateTree(this.core, targetId, options);
  }

  setSessionName(name: string): void {
    setSessionName(this.core, name);
  }

  /** Writes the conversation as one page, and returns the file's path. */
  exportToHtml(outputPath?: string): Promise<string> {
    return this.core.config.exportPage(this.sessionManager, outputPath && resolvePath(outputPath, this.core.cwd));
  }

  /** Writes the current branch as a session file, and returns its path. */
  exportToJsonl(outputPath = `pier-session-${this.sessionId}.jsonl`): string {
    return exportBranch(this.sessionManager, resolvePath(outputPath, this.core.cwd));
  }

  getCommands(): SlashCommandInfo[] {
    return listCommands(this.core);
  }

  /** Connects a front end, and the first time fires `session_start`. */
  bindExtensions(bindings: ExtensionBindings): Promise<void> {
    return bindExtensions(this.core, bindings);
  }

  createReplacedSessionContext(): Extensions.ReplacedSessionContext {
    return createReplacedSessionContext(this.core);
  }

  /** Refused while the agent is working. */
  reload(options?: { beforeSessionStart?: () => void | Promise<void> }): Promise<void> {
    return reloadSession(this.core, options?.beforeSessionStart);
  }

  /** Waits until the agent is idle. Without `next`, the extension at `path` is removed. */
  replaceExtension(path: string, next: Extensions.Extension | undefined): Promise<void> {
    return replaceExtension(this.core, path, next);
  }

  /** Fires `session_shutdown`, at most once. No run starts afterwards, and `dispose` follows. */
  shutdown(event: Partial<Extensions.SessionShutdownEvent> = {}): Promise<void> {
    this.core.isClosed = true;
    return stopExtensions(this.core, this.extensionRunner.getExtensions(), {
      type: "session_shutdown",
      reason: "quit",
      ...event,
    });
  }

  dispose(): void {
    disposeSession(this.core);
  }
}
