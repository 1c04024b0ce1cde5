import {
  type Component,
  Container,
  type EditorComponent,
  Spacer,
  setKeybindings,
  type TUI,
} from "@earendil-works/pi-tui";
import { getAgentDir } from "../../../base/paths.ts";
import { plainText } from "../../../base/plain-text.ts";
import { readSettingsFile, userSettingsPath } from "../../../base/settings/file.ts";
import type { Settings } from "../../../base/settings/types.ts";
import { stack } from "../../../ui/components/stack.ts";
import { CustomEditor } from "../../../ui/custom-editor.ts";
import { KeybindingsManager } from "../../../ui/keybindings.ts";
import { initTheme } from "../../../ui/theme/active.ts";
import { getEditorTheme } from "../../../ui/theme/widgets.ts";
import type { AgentOptions } from "../../agent/options.ts";
import { applyCapabilities, followAppearance } from "./capabilities.ts";
import { InputSlot } from "./input-slot.ts";
import { fullScreenLayout, type Layout, regularLayout } from "./layout.ts";
import { OwnedTerminal } from "./owned-terminal.ts";

const REGIONS = [
  "header",
  "resources",
  "chat",
  "queue",
  "waiting",
  "activity",
  "problems",
  "aboveEditor",
  "belowEditor",
  "footer",
] as const;

const MAX_PROMPT_HISTORY = 100;
const MAX_DRAWN_BLOCKS = 200;

export type Regions = Record<(typeof REGIONS)[number], Container>;

/** Everything that can be drawn before an agent exists. */
export interface Screen extends Pick<Layout, "history"> {
  tui: TUI;
  terminal: OwnedTerminal;
  keybindings: KeybindingsManager;
  /** The user's own settings as they were at the start, before any project was trusted. */
  settings: Settings;
  /** The command that dialogs open for longer text. */
  externalEditor?: string;
  regions: Regions;
  /** The start of the chat, set aside so that frames, resizes and reloads do not grow dearer as it gets longer. */
  parked: Component[];
  slot: InputSlot;
  defaultEditor: CustomEditor;
  /** The default one, or an extension's. */
  editor: EditorComponent;
  /** What Up brings back, oldest first. */
  promptHistory: string[];
  start(): void;
  /** Gives the terminal back. The conversation, if there was one, stays in its scrollback. */
  close(): void;
}

/** A broken file is reported once the agent has loaded it too. */
function readUserSettings(): Settings {
  try {
    return readSettingsFile(userSettingsPath(getAgentDir()));
  } catch {
    return {};
  }
}

export function createScreen(options: Pick<AgentOptions, "tuiMode" | "useTheme">): Screen {
  const settings = readUserSettings();
  const keybindings = KeybindingsManager.create();
  setKeybindings(keybindings);
  applyCapabilities(settings);
  initTheme(options.useTheme ?? settings.theme);

  const terminal = new OwnedTerminal();
  const isRegular = (options.tuiMode ?? settings.tuiMode) === "regular";
  const { tui, history, mount, leave } = (isRegular ? regularLayout : fullScreenLayout)(terminal, settings);
  const editor = new CustomEditor(tui, getEditorTheme(), keybindings, { paddingX: settings.editorPaddingX ?? 1 });
  const slot = new InputSlot(tui, editor);
  const regions = Object.fromEntries(REGIONS.map((name) => [name, new Container()])) as Regions;
  const document = stack([regions.header, regions.resources, regions.chat]);
  mount({
    document,
    above: stack([
      regions.queue,
      regions.waiting,
      regions.activity,
      regions.problems,
      new Spacer(1),
      regions.aboveEditor,
    ]),
    input: slot,
    below: stack([regions.belowEditor, regions.footer]),
  });

  return {
    tui,
    history,
    terminal,
    keybindings,
    settings,
    regions,
    slot,
    editor,
    defaultEditor: editor,
    promptHistory: [],
    parked: [],
    start() {
      tui.start();
      tui.renderNow();
      followAppearance(tui);
    },
    close() {
      const blocks = [...this.parked, ...regions.chat.children];
      leave(blocks.length > 0 ? stack(blocks) : undefined);
    },
  };
}

/** Old blocks are parked only while the end is in view, so that nothing moves under the reader. */
export function addToChat(screen: Screen, ...blocks: Component[]): void {
  const { children } = screen.regions.chat;
  children.push(...blocks);
  if (screen.history?.isFollowingEnd && children.length > MAX_DRAWN_BLOCKS) {
    for (const block of children.splice(0, children.length - MAX_DRAWN_BLOCKS / 2)) screen.parked.push(block);
  }
  screen.tui.requestRender();
}

export function editorText({ editor }: Screen): string {
  return editor.getExpandedText?.() ?? editor.getText();
}

export function setEditorText(screen: Screen, text: string): void {
  screen.editor.setText(plainText(text.replace(/\r\n?/g, "\n")));
  screen.tui.requestRender();
}

/** Puts text in the editor, before what is being typed there. */
export function returnToEditor(screen: Screen, texts: (string | undefined)[]): void {
  if (texts.some(Boolean)) setEditorText(screen, [...texts, editorText(screen)].filter(Boolean).join("\n\n"));
}

export function pasteIntoEditor(screen: Screen, text: string): void {
  screen.editor.handleInput(`\x1b[200~${plainText(text)}\x1b[201~`);
  screen.tui.requestRender();
}

export function rememberPrompt(screen: Screen, text: string): void {
  screen.promptHistory = [...screen.promptHistory.slice(-MAX_PROMPT_HISTORY), text];
  for (const editor of new Set([screen.defaultEditor, screen.editor])) editor.addToHistory?.(text);
}
