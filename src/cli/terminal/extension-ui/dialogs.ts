import { wrapTextWithAnsi } from "@earendil-works/pi-tui";
import type {
  CustomUIFactory,
  CustomUIOptions,
  Dialogs,
  DisposableComponent,
  ExtensionUIDialogOptions,
} from "../../../core/extensions/types.ts";
import { ExtensionEditorComponent } from "../../../ui/dialogs/editor.ts";
import { ExtensionInputComponent } from "../../../ui/dialogs/input.ts";
import { ExtensionSelectorComponent } from "../../../ui/dialogs/select.ts";
import { theme } from "../../../ui/theme/active.ts";
import type { View } from "../app.ts";
import { type DialogSettings, showDialog } from "../screen/dialogs.ts";
import { questionText } from "../screen/notices.ts";
import { PagedChoice, pageHeight } from "../screen/paged-choice.ts";
import type { Screen } from "../screen/screen.ts";
import { contain } from "./contain.ts";

function mount(screen: Screen, component: DisposableComponent, options: CustomUIOptions): () => void {
  if (!options.overlay) return screen.slot.open(component);
  const { overlayOptions } = options;
  // A component may state its own width, which counts when no placement is given.
  const { width } = component as { width?: number };
  const placement = typeof overlayOptions === "function" ? overlayOptions() : (overlayOptions ?? { width });
  const handle = screen.tui.showOverlay(component, placement);
  options.onHandle?.(handle);
  return () => {
    handle.hide();
    if (!screen.tui.hasOverlay()) screen.slot.focus();
  };
}

/** Shows an extension's component until it calls `done`, which it may do at any time, even before it is shown. */
function showCustom<Result>(
  screen: Screen,
  factory: CustomUIFactory<Result>,
  options: CustomUIOptions,
): Promise<Result> {
  const cleanUps: (() => void)[] = [];
  let isOver = false;
  const cleanUp = (): void => {
    isOver = true;
    for (const step of cleanUps.splice(0)) step();
  };
  return new Promise<Result>((resolve, reject) => {
    const done = (result: Result): void => {
      resolve(result);
      cleanUp();
    };
    const show = async (): Promise<void> => {
      const component = await factory(screen.tui, theme, screen.keybindings, done);
      // One that cannot be drawn may not be closable either, so its error goes to the extension.
      if (!isOver) cleanUps.push(mount(screen, contain(component, reject), options));
      if (!isOver && options.blocked) cleanUps.push(screen.terminal.block(options.blocked));
      cleanUps.push(() => component?.dispose?.());
      if (isOver) cleanUp();
    };
    show().catch(reject);
  }).finally(cleanUp);
}

export function createDialogs({ screen, transcript }: View): Dialogs {
  const { tui, keybindings } = screen;
  const waiting = (title: string, options: ExtensionUIDialogOptions): DialogSettings => ({
    signal: options.signal,
    blocked: { kind: options.blockedKind ?? "question", message: title.split("\n")[0] },
  });
  const select: Dialogs["select"] = (title, choices, options = {}) => {
    const [text, labels] = [questionText(title), choices.map(questionText)];
    const settings = { tui, timeout: options.timeout, onToggleToolsExpanded: () => transcript.toggleExpanded() };
    const [heading = "", ...rest] = wrapTextWithAnsi(text, Math.max(1, screen.terminal.columns - 2));
    return showDialog<string>(
      screen,
      (done, onCancel) => {
        const onChoose = (index: number): void => done(choices[index]);
        // A permission gate may quote a whole script, which must not push the choices off the screen.
        return rest.length > pageHeight(screen, labels.length)
          ? new PagedChoice(screen, { ...settings, title: heading, lines: () => rest, labels, onChoose, onCancel })
          : new ExtensionSelectorComponent(
              text,
              labels,
              (label) => onChoose(labels.indexOf(label)),
              onCancel,
              settings,
            );
      },
      waiting(title, options),
    );
  };
  return {
    select,
    confirm: async (title, message, options) =>
      (await select([title, message].filter(Boolean).join("\n"), ["Yes", "No"], options)) === "Yes",
    input: (title, placeholder, options = {}) =>
      showDialog<string>(
        screen,
        (done, cancel) =>
          new ExtensionInputComponent(questionText(title), placeholder, done, cancel, {
            tui,
            timeout: options.timeout,
          }),
        waiting(title, options),
      ),
    editor: (title, prefill, options = {}) =>
      showDialog<string>(
        screen,
        (done, cancel) =>
          new ExtensionEditorComponent(
            tui,
            keybindings,
            questionText(title),
            prefill,
            done,
            cancel,
            {},
            screen.externalEditor,
          ),
        waiting(title, options),
      ),
    custom: (factory, options = {}) => showCustom(screen, factory, options),
  };
}
