import { detectCapabilities, getTerminalColorMode, setCapabilities, type TUI } from "@earendil-works/pi-tui";
import type { Settings } from "../../../base/settings/types.ts";
import { describeTerminal, onThemeChange } from "../../../ui/theme/active.ts";

const COLOR_QUERY_TIMEOUT_MS = 500;

/** What the terminal can draw, as detected and as the settings correct it. */
export function applyCapabilities({ terminal = {} }: Settings): void {
  const { trueColor, images, hyperlinks: linksWanted } = terminal;
  const detected = detectCapabilities(() => false);
  let hyperlinks = typeof linksWanted === "boolean" ? linksWanted : undefined;
  setCapabilities({
    trueColor: typeof trueColor === "boolean" ? trueColor : detected.trueColor,
    images: images === undefined || images === "auto" ? detected.images : images || null,
    // Inside tmux the answer takes a child process, so it waits for the first link.
    get hyperlinks(): boolean {
      hyperlinks ??= detectCapabilities().hyperlinks;
      return hyperlinks;
    },
  });
  describeTerminal({ colorMode: getTerminalColorMode() });
}

/** Redraws when the theme changes, and lets the theme follow the terminal between light and dark. */
export function followAppearance(tui: TUI): void {
  const askColors = async (): Promise<void> => {
    const onLateReply = (colors: Awaited<ReturnType<TUI["queryTerminalColors"]>>): void => describeTerminal({ colors });
    onLateReply(await tui.queryTerminalColors({ timeoutMs: COLOR_QUERY_TIMEOUT_MS, onLateReply }));
  };
  onThemeChange(() => {
    tui.invalidate();
    tui.requestRender();
  });
  tui.onTerminalColorSchemeChange((appearance) => {
    describeTerminal({ appearance, colors: undefined });
    void askColors();
  });
  tui.setTerminalColorSchemeNotifications(true);
  void askColors();
}
