import { Spacer } from "@earendil-works/pi-tui";
import { LiveText } from "../../../ui/components/live-text.ts";
import { theme } from "../../../ui/theme/active.ts";
import type { Exit } from "../screen/exit.ts";
import { editorText, rememberPrompt, returnToEditor, type Screen } from "../screen/screen.ts";
import { Inbox, type Submission } from "./inbox.ts";

const DOUBLE_PRESS_MS = 500;

/** Returns a function that tells whether its last call was a moment ago. */
export function doublePress(): () => boolean {
  let last = Number.NEGATIVE_INFINITY;
  return () => {
    const isSecond = performance.now() - last < DOUBLE_PRESS_MS;
    last = isSecond ? Number.NEGATIVE_INFINITY : performance.now();
    return isSecond;
  };
}

/** Binds the keys that need no agent, so that the editor works while that loads. */
export function acceptEarlyInput(screen: Screen, exit: Exit): Inbox {
  const { defaultEditor: editor } = screen;
  const inbox = new Inbox(screen);
  const isSecondPress = doublePress();
  const submit = (text: string, delivery: Submission["delivery"]): void => {
    screen.editor.setText("");
    if (!text) return;
    // What holds the inbox may be the very thing that the user wants to get away from.
    if (text === "/quit" && inbox.isHeld) return void exit.quit();
    rememberPrompt(screen, text);
    inbox.add({ text, delivery });
  };
  editor.onSubmit = (text) => submit(text.trim(), "steer");
  editor.onAction("app.message.followUp", () => submit(editorText(screen).trim(), "followUp"));
  editor.onAction("app.clear", () => (isSecondPress() ? void exit.quit() : screen.editor.setText("")));
  editor.onEscape = () => returnToEditor(screen, inbox.takeBack());
  editor.onAction("app.message.dequeue", editor.onEscape);
  editor.onCtrlD = () => void exit.quit();
  // As tall as the footer that replaces it, so that the editor does not jump.
  screen.regions.footer.children = [new LiveText(() => theme.fg("dim", "Loading…")), new Spacer(1)];
  return inbox;
}
