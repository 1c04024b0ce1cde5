import { dirname } from "node:path";
import type { KeyId } from "@earendil-works/pi-tui";
import { unsupported } from "../../base/errors.ts";
import { byPrecedence, type OwnedCommand, resolveCommands, winners } from "./clashes.ts";
import { guardedContext } from "./contexts.ts";
import { Dispatcher } from "./dispatcher.ts";
import { describeFailure, reportFailure } from "./lifetime.ts";
import { createOwnedUI, type Screen } from "./owned-ui.ts";
import type {
  EntryRenderer,
  Extension,
  ExtensionContext,
  ExtensionFlag,
  ExtensionHost,
  ExtensionShortcut,
  ExtensionUIContext,
  MarkdownTransformer,
  MessageRenderer,
  RegisteredTool,
  ToolDefinition,
  ToolRenderers,
  UIPromptKind,
  UserBashEvent,
  UserBashEventResult,
} from "./types.ts";

/** The session, as far as the runner needs it. */
export interface RunnerHost extends Pick<ExtensionHost, "actionsFor"> {
  context: Omit<ExtensionContext, "ui">;
  changed(kind: "tools" | "providers"): void;
}

export interface BoundShortcut extends ExtensionShortcut {
  /** Supplies its own context and reports its own errors. */
  handler(): Promise<void>;
}

/** The live extensions of one session, and what they offer together. */
export class ExtensionRunner extends Dispatcher {
  readonly host: ExtensionHost = {
    actionsFor: (extension) => this.session.actionsFor(extension),
    changed: (kind) => (kind === "handlers" ? this.forgetSubscribers() : this.session.changed(kind)),
    report: (error) => this.emitError(error),
  };
  private readonly session: RunnerHost;
  private readonly screen: Screen;
  private readonly contexts = new WeakMap<Extension, ExtensionContext>();
  private openDialogs = 0;
  private outerDialog: { kind: UIPromptKind; title?: string } = { kind: "custom" };

  constructor(session: RunnerHost, ui: ExtensionUIContext) {
    super();
    this.session = session;
    this.screen = { ui, owners: new Map(), waiting: (kind, title, dialog) => this.waiting(kind, title, dialog) };
  }

  getExtensions(): readonly Extension[] {
    return this.extensions;
  }

  /** Makes exactly these extensions live. Releasing the ones that are left out is the caller's job. */
  adopt(extensions: readonly Extension[]): void {
    for (const extension of extensions) extension.host = this.host;
    this.extensions = [...extensions];
    this.forgetSubscribers();
  }

  contextFor(extension: Extension): ExtensionContext {
    let context = this.contexts.get(extension);
    if (!context) {
      const ui = createOwnedUI(extension, this.screen);
      context = guardedContext<ExtensionContext>(extension, this.session.context, { ui });
      this.contexts.set(extension, context);
    }
    return context;
  }

  getUIContext(): ExtensionUIContext {
    return this.screen.ui;
  }

  hasUI(): boolean {
    return this.session.context.hasUI;
  }

  setUIContext(ui: ExtensionUIContext): void {
    this.screen.ui = ui;
  }

  /** Dialogs that overlap count as one wait. */
  private async waiting<T>(kind: UIPromptKind, title: string | undefined, dialog: () => Promise<T>): Promise<T> {
    if (!this.session.context.hasUI) return dialog();
    if (this.openDialogs++ === 0) {
      this.outerDialog = { kind, title };
      void this.emit({ type: "ui_prompt_start", reason: "ui_prompt", kind, title });
    }
    try {
      return await dialog();
    } finally {
      if (--this.openDialogs === 0) void this.emit({ type: "ui_prompt_end", reason: "ui_prompt", ...this.outerDialog });
    }
  }

  /** Reports an uncaught error under the extension that its stack names. False when it names none. */
  reportLateError(error: unknown): boolean {
    const frames = (error instanceof Error && error.stack?.split("\n")) || [];
    const within = (placeOf: (extension: Extension) => string): Extension | undefined =>
      frames.flatMap((frame) => this.extensions.filter((extension) => frame.includes(placeOf(extension))))[0];
    const culprit =
      within(({ resolvedPath }) => resolvedPath) ??
      within(({ resolvedPath, sourceInfo: { origin, baseDir } }) =>
        origin === "package" && baseDir ? `${baseDir}/` : `${dirname(resolvedPath)}/`,
      );
    if (culprit) this.emitError(describeFailure(culprit.path, "background", error));
    return culprit !== undefined;
  }

  /** A handler that throws stops the command, since it may have been meant to run somewhere else. */
  async emitUserBash(event: UserBashEvent): Promise<UserBashEventResult | undefined> {
    for (const subscriber of this.subscribers("user_bash")) {
      const answer = await this.callGate<"user_bash">(subscriber, event);
      if (answer?.operations || answer?.result) return answer;
    }
    return undefined;
  }

  getExtensionPaths(): string[] {
    return this.extensions.map(({ path }) => path);
  }

  getAllRegisteredTools(): RegisteredTool[] {
    return [...winners(this.extensions, ({ tools }) => tools).values()];
  }

  getToolDefinition(name: string): ToolDefinition | undefined {
    return winners(this.extensions, ({ tools }) => tools).get(name)?.definition;
  }

  getFlags(): Map<string, ExtensionFlag> {
    return winners(this.extensions, ({ flags }) => flags);
  }

  getRegisteredCommands(): OwnedCommand[] {
    return resolveCommands(this.extensions);
  }

  getCommand(name: string): OwnedCommand | undefined {
    return this.getRegisteredCommands().find(({ invocationName }) => invocationName === name);
  }

  getShortcuts(): Map<KeyId, BoundShortcut> {
    const bind = (extension: Extension, shortcut: ExtensionShortcut): BoundShortcut => ({
      ...shortcut,
      handler: async () => {
        try {
          await shortcut.handler(this.contextFor(extension));
        } catch (error) {
          reportFailure(extension, "shortcut", error);
        }
      },
    });
    return winners(this.extensions, (extension) => {
      const shortcuts = [...extension.shortcuts.values()];
      return new Map(shortcuts.map((each) => [each.shortcut.toLowerCase() as KeyId, bind(extension, each)]));
    });
  }

  getMessageRenderer(customType: string): MessageRenderer | undefined {
    return winners(this.extensions, ({ messageRenderers }) => messageRenderers).get(customType);
  }

  getEntryRenderer(customType: string): EntryRenderer | undefined {
    return winners(this.extensions, ({ entryRenderers }) => entryRenderers).get(customType);
  }

  getMarkdownTransformers(): MarkdownTransformer[] {
    return this.extensions.flatMap(({ markdownTransformer }) => markdownTransformer ?? []);
  }

  resolveToolRenderers(toolName: string, base: () => ToolRenderers | undefined): ToolRenderers | undefined {
    const resolvers = byPrecedence(this.extensions).flatMap(({ toolRenderers }) => toolRenderers);
    return resolvers.reduceRight<typeof base>((next, resolver) => () => resolver(toolName, next), base)();
  }
}

/** With these, Pi's session drives its runner. Pier's session does that work itself. */
const UNSUPPORTED_METHODS = `bindCommandContext bindCore createCommandContext createContext createToolContext
  emitBeforeAgentStart emitBeforeProviderHeaders emitBeforeProviderRequest emitBoundary emitCacheWarmingDecision
  emitContext emitInput emitMessageEnd emitResourcesDiscover emitToolCall emitToolResult getActiveTools
  getCommandDiagnostics getFlagValues getModelRegistry getShortcutDiagnostics invalidate reportUnhandledMcpServers
  setFlagValue shutdown`;

for (const name of UNSUPPORTED_METHODS.split(/\s+/)) {
  Reflect.set(ExtensionRunner.prototype, name, () => {
    throw unsupported(`ExtensionRunner.${name}`);
  });
}
