import type { Color, TerminalColorMode, TextAttributes } from "@earendil-works/pi-tui";
import type { ThinkingLevel } from "./agent/types.ts";
import type { SourceInfo } from "./resources.ts";

export type ThemeColor =
  | "accent"
  | "border"
  | "borderAccent"
  | "borderMuted"
  | "success"
  | "error"
  | "warning"
  | "muted"
  | "dim"
  | "text"
  | "scrollbarTrack"
  | "scrollbarThumb"
  | "searchMatchText"
  | "userMessageText"
  | "customMessageText"
  | "customMessageLabel"
  | "bashMode"
  | `md${"Heading" | "Link" | "LinkUrl" | "Code" | "CodeBlock" | "CodeBlockBorder" | "Quote" | "QuoteBorder" | "Hr" | "ListBullet"}`
  | `syntax${"Comment" | "Keyword" | "Function" | "Variable" | "String" | "Number" | "Type" | "Operator" | "Punctuation"}`
  | `thinking${"Text" | "Off" | "Minimal" | "Low" | "Medium" | "High" | "Xhigh" | "Max"}`
  | `tool${"Title" | "Output" | "DiffAdded" | "DiffRemoved" | "DiffContext"}`;

export type ThemeBg =
  `${"selected" | "searchMatch" | "userMessage" | "customMessage" | "toolPending" | "toolSuccess" | "toolError"}Bg`;
export type ThemeToken = ThemeColor | ThemeBg;

export interface ThemeStyle extends TextAttributes {
  fg?: ThemeColor | Color;
  bg?: ThemeBg | Color;
}

type Paint = (text: string) => string;

/** What extensions draw with. The core only passes it along; `ui/` implements it. */
export interface Theme extends Record<"bold" | "italic" | "underline" | "inverse" | "strikethrough", Paint> {
  readonly name?: string;
  readonly sourcePath?: string;
  readonly sourceInfo?: SourceInfo;
  readonly appearance: "dark" | "light";
  readonly colors: Readonly<Record<ThemeToken, Color>>;
  fg(color: ThemeColor, text: string): string;
  bg(color: ThemeBg, text: string): string;
  style(text: string, style: ThemeStyle): string;
  getFgAnsi(color: ThemeColor): string;
  getBgAnsi(color: ThemeBg): string;
  getColorMode(): TerminalColorMode;
  getThinkingBorderColor(level: ThinkingLevel): Paint;
  getBashModeBorderColor(): Paint;
}
