import type { Component } from "@earendil-works/pi-tui";
import { type Diagnostic, formatDiagnostic } from "../../../base/diagnostics.ts";
import { formatError } from "../../../base/errors.ts";
import { shortenPath } from "../../../base/paths.ts";
import { plainText } from "../../../base/plain-text.ts";
import { withVisibleEscapes } from "../../../base/visible-escapes.ts";
import { LiveText } from "../../../ui/components/live-text.ts";
import { theme } from "../../../ui/theme/active.ts";
import { addToChat, type Screen } from "./screen.ts";

export type Tone = "info" | "warning" | "error";

/** Any style but 8, which conceals text. */
const STYLE = /(\x1b\[(?:(?:[34]8;5;|[34]8;2;\d+;\d+;|(?!0*[34]?8[;m]))\d+(?:;|(?=m)))*m)/;
const STYLE_OR_LINK = /(\x1b\[[\d;:]*m|\x1b\]8;[^\x00-\x1f\x7f-\x9f]*(?:\x07|\x1b\\))/;
const MAX_LOG_LENGTH = 4000;
const confirmations = new WeakSet<Component>();

function cleanBetween(text: string, kept: RegExp, clean: (part: string) => string): string {
  return text
    .split(kept)
    .map((part, index) => (index % 2 ? part : clean(part)))
    .join("");
}

/** Keeps the colours and links that an extension gave its text, and nothing else that a terminal would act on. */
export function styledText(text: string): string {
  return cleanBetween(text, STYLE_OR_LINK, plainText);
}

/** For a question, which may quote a command that the user is to judge: other escape sequences are shown, not dropped. */
export function questionText(text: string): string {
  return cleanBetween(text, STYLE, (part) => plainText(withVisibleEscapes(part)));
}

/** Adds text to the transcript that is no part of the conversation. It is asked for again when the theme changes. */
export function showText(screen: Screen, text: () => string): Component {
  const block = new LiveText(() => `\n${text()}`);
  addToChat(screen, block);
  return block;
}

export function notify(screen: Screen, message: string, tone: Tone = "info"): Component {
  const text = styledText(message);
  return showText(screen, () => theme.fg(tone === "warning" || tone === "error" ? tone : "muted", text));
}

/** Says that something was done. One confirmation replaces another, so that cycling a setting leaves a single line. */
export function confirmDone(screen: Screen, message: string): void {
  const { children } = screen.regions.chat;
  const last = children.at(-1);
  if (last && confirmations.has(last)) children.pop();
  confirmations.add(notify(screen, plainText(message)));
}

export function showError(screen: Screen, error: unknown): void {
  notify(screen, formatError(error), "error");
}

/** The first line in the colour of its kind, and the code frame and hint quieter below it. */
export function paintDiagnostic(diagnostic: Diagnostic): string {
  const shown = { ...diagnostic, path: diagnostic.path && shortenPath(diagnostic.path) };
  const [heading = "", ...notes] = formatDiagnostic(shown).split("\n");
  const paintNote = (line: string): string => theme.fg(/^\s*>/.test(line) ? "text" : "muted", line);
  return [theme.fg(diagnostic.type, heading), ...notes.map(paintNote)].join("\n");
}

/** Runs something that the user asked for. A failure is shown, and the conversation goes on. */
export async function attempt(screen: Screen, action: () => unknown): Promise<void> {
  try {
    await action();
  } catch (error) {
    showError(screen, error);
  }
  screen.tui.requestRender();
}

/** What extensions and libraries log would tear the screen, so it goes into the transcript. */
export function showLogs(screen: Screen): void {
  screen.terminal.onLog = (text) => {
    const line = plainText(text.slice(0, MAX_LOG_LENGTH)).trimEnd();
    if (line) showText(screen, () => theme.fg("dim", line));
  };
}
