import {
  type Component,
  Container,
  type TUI,
  TuiAltScreen,
  TuiMainScreen,
  type TuiStopOptions,
  VStack,
} from "@earendil-works/pi-tui";
import { errorMessage } from "../../../base/errors.ts";
import { getAgentDir } from "../../../base/paths.ts";
import type { Settings } from "../../../base/settings/types.ts";
import { theme } from "../../../ui/theme/active.ts";
import { paint } from "../../../ui/theme/widgets.ts";
import { HistoryView } from "./history-view.ts";
import type { OwnedTerminal } from "./owned-terminal.ts";

/** The parts of the screen, from top to bottom. All but the document stay in view. */
export type Parts = Record<"document" | "above" | "input" | "below", Component>;

export interface Layout {
  tui: TUI;
  /** Absent in regular mode, where the terminal does the scrolling. */
  history?: HistoryView;
  mount(parts: Parts): void;
  /** Stops drawing, and leaves `remains` in the terminal's scrollback. */
  leave(remains: Component | undefined): void;
}

/** Lending the terminal to another program does not print the conversation, as leaving does. */
class FullScreen extends TuiAltScreen {
  override stop(options: TuiStopOptions = { preserveScreen: true }): void {
    super.stop(options);
  }
}

async function copySelection(text: string): Promise<boolean | string> {
  const { copyToClipboard } = await import("../../../ui/clipboard.ts");
  return copyToClipboard(text).then(() => true, errorMessage);
}

export function fullScreenLayout(terminal: OwnedTerminal, settings: Settings): Layout {
  const { fullscreenWheelScrollLines: wheel, fullscreenScrollbar: scrollbar } = settings;
  const tui = new FullScreen(terminal, settings.showHardwareCursor, getAgentDir(), {
    wheelScrollLines: typeof wheel === "number" ? wheel : "auto",
    copyOnSelect: settings.fullscreenCopyOnSelect !== false,
    copySelection,
    openUrl: async (url) => (await import("../../../base/web/open-in-browser.ts")).openInBrowser(url),
    scrollToEndIndicator: () => theme.bg("selectedBg", theme.fg("accent", " ↓ latest ")),
  });
  const content = new Container();
  const history = new HistoryView(content, {
    follow: "end",
    primary: true,
    scrollbar: scrollbar === "always" || scrollbar === "hidden" ? scrollbar : "auto",
    scrollbarTrackStyle: paint("borderMuted"),
    scrollbarThumbStyle: paint("muted"),
  });
  return {
    tui,
    history,
    mount({ document, above, input, below }) {
      content.addChild(document);
      // On a short screen everything else gives way to the part that has the keyboard.
      const rows = [
        { component: history, basis: 0, grow: 1 },
        { component: above, shrink: 1 },
        { component: input, shrink: 0 },
        { component: below, shrink: 1 },
      ];
      tui.setLayoutRoot(new VStack(rows));
    },
    leave(remains) {
      tui.setLayoutRoot(remains);
      tui.stop({ preserveScreen: !remains || settings.fullscreenExitOutput === "resume-hint" });
    },
  };
}

export function regularLayout(terminal: OwnedTerminal, settings: Settings): Layout {
  const tui = new TuiMainScreen(terminal, settings.showHardwareCursor, getAgentDir());
  if (settings.terminal?.clearOnShrink) tui.setClearOnShrink(true);
  return {
    tui,
    mount({ document, above, input, below }) {
      tui.children = [document, above, input, below];
    },
    leave(remains) {
      tui.children = remains ? [remains] : [];
      tui.renderNow();
      tui.stop();
    },
  };
}
