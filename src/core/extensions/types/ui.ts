import type {
  AutocompleteProvider,
  Component,
  EditorComponent,
  EditorTheme,
  KeybindingsManager,
  OverlayHandle,
  OverlayOptions,
  ProgramStatus,
  TUI,
} from "@earendil-works/pi-tui";
import type { Theme } from "../../theme.ts";

export type DisposableComponent = Component & { dispose?(): void };
export type ComponentFactory<Extra extends unknown[] = []> = (
  tui: TUI,
  theme: Theme,
  ...extra: Extra
) => DisposableComponent;
export type EditorFactory = (tui: TUI, theme: EditorTheme, keybindings: KeybindingsManager) => EditorComponent;
export type AutocompleteProviderFactory = (current: AutocompleteProvider) => AutocompleteProvider;
export type TerminalInputHandler = (data: string) => { consume?: boolean; data?: string } | undefined;
export type WidgetPlacement = "aboveEditor" | "belowEditor";
export type UIPromptKind = "select" | "confirm" | "input" | "editor" | "custom";

type BlockedKind = NonNullable<ProgramStatus["kind"]>;

export interface ExtensionUIDialogOptions {
  signal?: AbortSignal;
  /** Milliseconds until the dialog closes unanswered. */
  timeout?: number;
  blockedKind?: BlockedKind;
}

export interface ExtensionWidgetOptions {
  placement?: WidgetPlacement;
}

export interface WorkingIndicatorOptions {
  frames?: string[];
  intervalMs?: number;
}

export interface ReadonlyFooterDataProvider {
  getGitBranch(): string | null;
  onBranchChange(listener: () => void): () => void;
  getExtensionStatuses(): ReadonlyMap<string, string>;
  getAvailableProviderCount(): number;
}

export type CustomUIFactory<Result> = (
  tui: TUI,
  theme: Theme,
  keybindings: KeybindingsManager,
  done: (result: Result) => void,
) => DisposableComponent | Promise<DisposableComponent>;

export interface CustomUIOptions {
  overlay?: boolean;
  overlayOptions?: OverlayOptions | (() => OverlayOptions);
  onHandle?: (handle: OverlayHandle) => void;
  blocked?: { kind: BlockedKind; message: string };
}

/** Questions for the user. One that is dismissed, or that nobody is there to see, gives undefined or false. */
export interface Dialogs {
  select(title: string, choices: string[], options?: ExtensionUIDialogOptions): Promise<string | undefined>;
  confirm(title: string, message: string, options?: ExtensionUIDialogOptions): Promise<boolean>;
  input(title: string, placeholder?: string, options?: ExtensionUIDialogOptions): Promise<string | undefined>;
  editor(title: string, prefill?: string, options?: ExtensionUIDialogOptions): Promise<string | undefined>;
  custom<Result>(factory: CustomUIFactory<Result>, options?: CustomUIOptions): Promise<Result>;
}

/** Places on the screen. Undefined gives a place back to Pier. */
export interface ScreenSlots {
  setStatus(key: string, text: string | undefined): void;
  setWidget(key: string, content: string[] | ComponentFactory | undefined, options?: ExtensionWidgetOptions): void;
  setHeader(factory: ComponentFactory | undefined): void;
  setFooter(factory: ComponentFactory<[footerData: ReadonlyFooterDataProvider]> | undefined): void;
  setWorkingMessage(message?: string): void;
  setWorkingIndicator(options?: WorkingIndicatorOptions): void;
  setWorkingVisible(visible: boolean): void;
  setHiddenThinkingLabel(label?: string): void;
  setTitle(title: string): void;
}

export interface EditorControls {
  getEditorText(): string;
  setEditorText(text: string): void;
  pasteToEditor(text: string): void;
  getEditorComponent(): EditorFactory | undefined;
  setEditorComponent(factory: EditorFactory | undefined): void;
  /** Like `onTerminalInput`, returns the function that undoes it. */
  addAutocompleteProvider(factory: AutocompleteProviderFactory): () => void;
  onTerminalInput(handler: TerminalInputHandler): () => void;
}

export interface Appearance {
  readonly theme: Theme;
  getAllThemes(): { name: string; path: string | undefined }[];
  getTheme(name: string): Theme | undefined;
  setTheme(theme: string | Theme): { success: boolean; error?: string };
  getToolsExpanded(): boolean;
  setToolsExpanded(expanded: boolean): void;
}

export interface ExtensionUIContext extends Dialogs, ScreenSlots, EditorControls, Appearance {
  notify(message: string, type?: "info" | "warning" | "error"): void;
}
