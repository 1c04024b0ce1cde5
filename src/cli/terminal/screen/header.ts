import type { Component } from "@earendil-works/pi-tui";
import { PIER_VERSION } from "../../../base/version.ts";
import { LiveText } from "../../../ui/components/live-text.ts";
import { hintRow, rawKeyHint } from "../../../ui/key-hints.ts";
import { theme } from "../../../ui/theme/active.ts";

export function createHeader(): Component {
  return new LiveText(() => {
    const hints = [
      rawKeyHint("/", "commands"),
      rawKeyHint("@", "files"),
      rawKeyHint("!", "shell"),
      hintRow([
        ["app.interrupt", "stop"],
        ["app.tools.expand", "details"],
        ["app.exit", "quit"],
      ]),
    ];
    const name = `${theme.bold(theme.fg("accent", "╥╥╥ Pier"))} ${theme.fg("dim", PIER_VERSION)}`;
    return `\n${name}\n${hints.filter(Boolean).join(theme.fg("dim", " · "))}`;
  });
}
