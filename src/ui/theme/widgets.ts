import type { EditorTheme, MarkdownTheme, SelectListTheme, SettingsListTheme } from "@earendil-works/pi-tui";
import type { ThemeColor } from "../../core/theme.ts";
import { highlightCode } from "../highlight/ansi.ts";
import { theme } from "./active.ts";

/** A function that colours text with whichever theme is active when it is called. */
export function paint(token: ThemeColor): (text: string) => string {
  return (text) => theme.fg(token, text);
}

export function getMarkdownTheme(): MarkdownTheme {
  return {
    heading: paint("mdHeading"),
    link: paint("mdLink"),
    linkUrl: paint("mdLinkUrl"),
    code: paint("mdCode"),
    codeBlock: paint("mdCodeBlock"),
    codeBlockBorder: paint("mdCodeBlockBorder"),
    quote: paint("mdQuote"),
    quoteBorder: paint("mdQuoteBorder"),
    hr: paint("mdHr"),
    listBullet: paint("mdListBullet"),
    bold: (text) => theme.bold(text),
    italic: (text) => theme.italic(text),
    underline: (text) => theme.underline(text),
    strikethrough: (text) => theme.strikethrough(text),
    highlightCode,
  };
}

export function getSelectListTheme(): SelectListTheme {
  return {
    selectedPrefix: paint("accent"),
    selectedText: paint("accent"),
    description: paint("muted"),
    scrollInfo: paint("dim"),
    noMatch: paint("muted"),
  };
}

export function getEditorTheme(): EditorTheme {
  return { borderColor: paint("borderMuted"), selectList: getSelectListTheme() };
}

export function getSettingsListTheme(): SettingsListTheme {
  return {
    label: (text, selected) => theme.fg(selected ? "accent" : "text", text),
    value: (text, selected) => theme.fg(selected ? "accent" : "muted", text),
    description: paint("muted"),
    hint: paint("dim"),
    get cursor() {
      return theme.fg("accent", "→ ");
    },
  };
}
