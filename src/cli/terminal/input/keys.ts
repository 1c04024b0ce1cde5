import { isKeyRelease, matchesKey, TuiAltScreen } from "@earendil-works/pi-tui";
import type { AppKeybinding } from "../../../ui/keybindings.ts";
import type { App } from "../app.ts";
import { confirmSaved } from "../commands/saved.ts";
import { runCommand } from "../commands/table.ts";
import { attempt, confirmDone } from "../screen/notices.ts";
import { editorText, type Screen, setEditorText } from "../screen/screen.ts";
import { doublePress } from "./early-input.ts";
import { stopWork, takeQueuedBack } from "./queue.ts";

/** No extension's shortcut may take away the means to send, to stop or to leave. */
export const RESERVED_ACTIONS = ["tui.input.submit", "app.interrupt", "app.clear", "app.exit"] as const;

/** The signal stops the whole job before `kill` returns, so the next line runs after `fg`. */
function suspend(screen: Screen): void {
  if (process.platform === "win32") confirmDone(screen, "Windows cannot suspend a program");
  else {
    screen.tui.stop();
    process.kill(0, "SIGTSTP");
    screen.tui.start();
    screen.tui.requestRender(true);
  }
}

async function editInOwnEditor(screen: Screen): Promise<void> {
  const { editExternally } = await import("../../../ui/external-editor.ts");
  const command = screen.externalEditor;
  const edited = await editExternally(screen.tui, editorText(screen), command);
  if (edited === undefined)
    confirmDone(screen, `${command} failed, so the text is unchanged. Set $EDITOR to choose another.`);
  else setEditorText(screen, edited);
}

function toggleThinking(app: App): void {
  const hideThinking = !app.transcript.style.hideThinking;
  app.transcript.restyle({ hideThinking });
  app.runtime.session.settingsManager.setHideThinkingBlock(hideThinking);
  confirmSaved(app, hideThinking ? "Thinking is hidden" : "Thinking is shown");
}

/** Escape stops the nearest thing that is going on. With nothing going on, two in a row open the conversation's tree. */
function createInterrupt(app: App): () => unknown {
  const isSecondPress = doublePress();
  return () => {
    const { screen, runtime, activity, problems, inbox } = app;
    const { session } = runtime;
    if (session.isBashRunning) return session.abortBash();
    if (!session.isIdle || activity.isBusy || inbox.isHeld) {
      takeQueuedBack(app, inbox.takeBack());
      return stopWork(app);
    }
    if (problems.dismiss()) return;
    if (editorText(screen).startsWith("!")) return setEditorText(screen, "");
    const action = session.settingsManager.getDoubleEscapeAction();
    if (!editorText(screen) && isSecondPress() && action !== "none") return runCommand(app, action);
  };
}

function keyActions(app: App): Partial<Record<AppKeybinding, () => unknown>> {
  const { screen, runtime, transcript, inbox } = app;
  const { tui } = screen;
  const enter = (text: string) => () => inbox.add({ text, delivery: "steer" });
  const cycleModel = (direction: "forward" | "backward") => async () =>
    (await import("../commands/models.ts")).cycleModel(app, direction);
  return {
    "app.suspend": () => suspend(screen),
    "app.editor.external": () => editInOwnEditor(screen),
    "app.tools.expand": () => transcript.toggleExpanded(),
    "app.thinking.toggle": () => toggleThinking(app),
    "app.thinking.cycle": () =>
      runtime.session.cycleThinkingLevel() ?? confirmDone(screen, "This model has no thinking levels"),
    "app.model.cycleForward": cycleModel("forward"),
    "app.model.cycleBackward": cycleModel("backward"),
    "app.model.select": enter("/model"),
    "app.message.dequeue": () => takeQueuedBack(app, inbox.takeBack()),
    "app.message.copy": () =>
      tui instanceof TuiAltScreen && !tui.getCopyOnSelect() && tui.hasActiveSelection()
        ? tui.copyActiveSelectionToClipboard()
        : runCommand(app, "copy"),
    "app.session.new": enter("/new"),
    "app.session.tree": enter("/tree"),
    "app.session.fork": enter("/fork"),
    "app.session.resume": enter("/resume"),
  };
}

/** Binds the keys that act on the agent, and the shortcuts of extensions. */
export function bindKeys(app: App): void {
  const { screen, runtime } = app;
  const { defaultEditor: editor, keybindings, tui } = screen;
  const guarded = (action: () => unknown) => (): void => void attempt(screen, action);
  for (const [name, action] of Object.entries(keyActions(app))) editor.onAction(name as AppKeybinding, guarded(action));
  editor.onEscape = guarded(createInterrupt(app));
  editor.onPasteImage = guarded(async () => (await import("./clipboard-paste.ts")).pasteFromClipboard(screen));
  editor.onExtensionShortcut = (data) => {
    if (RESERVED_ACTIONS.some((action) => keybindings.matches(data, action))) return false;
    const shortcuts = [...runtime.session.extensionRunner.getShortcuts()];
    const shortcut = shortcuts.find(([key]) => matchesKey(data, key))?.[1];
    if (shortcut) void attempt(screen, () => shortcut.handler());
    return shortcut !== undefined;
  };
  tui.setSuspendSignalHandler(() => suspend(screen));
  // A search has to see the whole conversation, and not only the part that has been drawn so far.
  screen.terminal.onKey = (data) => {
    if (keybindings.matches(data, "tui.altScreen.search") && !isKeyRelease(data)) screen.history?.load("all");
  };
}
