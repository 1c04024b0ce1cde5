import { onRelease } from "./lifetime.ts";
import type {
  CustomUIFactory,
  CustomUIOptions,
  Dialogs,
  Extension,
  ExtensionUIContext,
  ExtensionUIDialogOptions,
  UIPromptKind,
} from "./types.ts";

/** What the extensions of a session share of the screen. */
export interface Screen {
  ui: ExtensionUIContext;
  /** Who set each place last. Only that extension's release clears it. */
  owners: Map<string, Extension>;
  /** Marks the time during which a dialog waits for the user. */
  waiting<T>(kind: UIPromptKind, title: string | undefined, dialog: () => Promise<T>): Promise<T>;
}

/** Each setter that takes a place on the screen, with the arguments that give the place back. */
const VACATE = {
  setStatus: (key: unknown) => [key, undefined],
  setWidget: (key: unknown) => [key, undefined],
  setHeader: () => [],
  setFooter: () => [],
  setEditorComponent: () => [],
  setWorkingMessage: () => [],
  setWorkingIndicator: () => [],
  setHiddenThinkingLabel: () => [],
  setWorkingVisible: () => [true],
} satisfies Partial<Record<keyof ExtensionUIContext, (key: unknown) => unknown[]>>;

const FORWARDED = [
  "notify",
  "setTitle",
  "getEditorText",
  "setEditorText",
  "pasteToEditor",
  "getEditorComponent",
  "getAllThemes",
  "getTheme",
  "setTheme",
  "getToolsExpanded",
  "setToolsExpanded",
] as const satisfies readonly (keyof ExtensionUIContext)[];

type Forwarded = keyof typeof VACATE | (typeof FORWARDED)[number];

function ownedSetters(extension: Extension, screen: Screen): Pick<ExtensionUIContext, Forwarded> {
  const call = (name: Forwarded, args: unknown[]): unknown => Reflect.apply(screen.ui[name], screen.ui, args);
  const taken = new Set<string>();
  const take = (name: keyof typeof VACATE, args: unknown[]): void => {
    // A component's timer may outlive its extension, and must not draw over the successor.
    if (extension.lifetime.endedBecause) return;
    const vacating = VACATE[name](args[0]);
    const place = `${name} ${vacating[0]}`;
    screen.owners.set(place, extension);
    if (!taken.has(place)) {
      taken.add(place);
      onRelease(extension, () => screen.owners.get(place) === extension && call(name, vacating));
    }
    call(name, args);
  };
  return Object.fromEntries([
    ...FORWARDED.map((name) => [name, (...args: unknown[]) => call(name, args)]),
    ...Object.keys(VACATE).map((name) => [name, (...args: unknown[]) => take(name as keyof typeof VACATE, args)]),
  ]);
}

function ownedDialogs(extension: Extension, screen: Screen): Dialogs {
  const ask = <T>(
    kind: UIPromptKind,
    title: string,
    options: ExtensionUIDialogOptions | undefined,
    open: (options: ExtensionUIDialogOptions) => Promise<T>,
  ): Promise<T> => {
    const released = new AbortController();
    const close = onRelease(extension, () => released.abort());
    const signal = options?.signal ? AbortSignal.any([options.signal, released.signal]) : released.signal;
    return screen.waiting(kind, title, () => open({ ...options, signal })).finally(close);
  };
  return {
    select: (title, choices, options) => ask("select", title, options, (own) => screen.ui.select(title, choices, own)),
    confirm: (title, text, options) => ask("confirm", title, options, (own) => screen.ui.confirm(title, text, own)),
    input: (title, hint, options) => ask("input", title, options, (own) => screen.ui.input(title, hint, own)),
    editor: (title, text, options) => ask("editor", title, options, (own) => screen.ui.editor(title, text, own)),
    custom<Result>(factory: CustomUIFactory<Result>, options?: CustomUIOptions) {
      let dismiss: (() => void) | undefined;
      const forget = onRelease(extension, () => dismiss?.());
      const watched: CustomUIFactory<Result> = (tui, theme, keybindings, done) => {
        dismiss = () => done(undefined as Result);
        return factory(tui, theme, keybindings, done);
      };
      return screen
        .waiting("custom", undefined, () => screen.ui.custom(watched, options))
        .finally(() => {
          dismiss = undefined;
          forget();
        });
    },
  };
}

/** One extension's `ctx.ui`. Releasing the extension undoes all that it did to the screen through it. */
export function createOwnedUI(extension: Extension, screen: Screen): ExtensionUIContext {
  return {
    ...ownedSetters(extension, screen),
    ...ownedDialogs(extension, screen),
    onTerminalInput: (handler) => onRelease(extension, screen.ui.onTerminalInput(handler)),
    addAutocompleteProvider: (factory) => onRelease(extension, screen.ui.addAutocompleteProvider(factory)),
    get theme() {
      return screen.ui.theme;
    },
  };
}
