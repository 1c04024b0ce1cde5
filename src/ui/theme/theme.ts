// The colour functions are imported by file, because pi-tui's index is too slow to load in print and RPC modes.
import {
  backgroundAnsi,
  type Color,
  colorToOklch,
  foregroundAnsi,
  parseColor,
  styleTextWithAnsi,
  type TerminalColorMode,
} from "@earendil-works/pi-tui/dist/colors.js";
import type { SourceInfo } from "../../core/resources.ts";
import type { Theme as ThemeApi, ThemeBg, ThemeColor, ThemeStyle, ThemeToken } from "../../core/theme.ts";

export type ThemeAppearance = "dark" | "light";

/** A colour as a theme file writes it: hex, `oklch()`, `okhsl()`, a palette index, or "" for the terminal's own. */
type ColorValue = string | number;
type ColorValues<Token extends string> = Partial<Record<Token, ColorValue>>;

interface ThemeOptions {
  name?: string;
  sourcePath?: string;
  sourceInfo?: SourceInfo;
  appearance?: ThemeAppearance;
  export?: ColorValues<"pageBg" | "cardBg" | "infoBg">;
}

/** A theme as data, with its variables resolved. */
export interface ThemeDefinition extends ThemeOptions {
  name: string;
  colors: ColorValues<ThemeToken>;
}

const INHERITED: [optional: ThemeToken, fallback: ThemeToken][] = [
  ["scrollbarTrack", "muted"],
  ["scrollbarThumb", "text"],
  ["searchMatchBg", "selectedBg"],
  ["searchMatchText", "text"],
  ["thinkingMax", "thinkingXhigh"],
];

/** Stand-ins for the terminal's own colours where a concrete one is needed. */
const ASSUMED = { dark: { fg: "#e4e4e4", bg: "#000000" }, light: { fg: "#1c1c1c", bg: "#ffffff" } };

const isBackground = (token: string): boolean => token.endsWith("Bg");

/** Wraps `text`, and reopens the style wherever a nested one closes it. */
function enclose(open: string, text: string, close: string): string {
  return open + String(text).replaceAll(close, close + open) + close;
}

/** An interface, so that what a renderer is handed has the type that extensions import under this name. */
export interface Theme extends ThemeApi {
  /** The backgrounds that the theme asks for in an exported page. */
  readonly exportColors?: ThemeOptions["export"];
}

class AnsiTheme implements Theme {
  readonly name: string | undefined;
  readonly sourcePath: string | undefined;
  sourceInfo: SourceInfo | undefined;
  readonly exportColors: ThemeOptions["export"];
  private readonly values: ColorValues<string>;
  private readonly mode: TerminalColorMode;
  private readonly declaredAppearance: ThemeAppearance | undefined;
  private readonly sequences = new Map<string, string>();
  private concrete: Record<ThemeToken, Color> | undefined;

  constructor(
    foregrounds: ColorValues<ThemeColor>,
    backgrounds: ColorValues<ThemeBg>,
    mode: TerminalColorMode,
    options: ThemeOptions = {},
  ) {
    this.values = { ...foregrounds, ...backgrounds };
    for (const [optional, fallback] of INHERITED) this.values[optional] ??= this.values[fallback] ?? "";
    this.mode = mode;
    this.name = options.name;
    this.sourcePath = options.sourcePath;
    this.sourceInfo = options.sourceInfo;
    this.declaredAppearance = options.appearance;
    this.exportColors = options.export;
  }

  get appearance(): ThemeAppearance {
    if (this.declaredAppearance) return this.declaredAppearance;
    const { userMessageBg = "", text = "" } = this.values;
    if (userMessageBg !== "") return appearanceOf(parseColor(userMessageBg));
    return text !== "" && appearanceOf(parseColor(text)) === "dark" ? "light" : "dark";
  }

  get colors(): Readonly<Record<ThemeToken, Color>> {
    this.concrete ??= Object.fromEntries(
      Object.entries(this.values).map(([token, value = ""]) => {
        const assumed = ASSUMED[this.appearance][isBackground(token) ? "bg" : "fg"];
        return [token, parseColor(value === "" ? assumed : value)];
      }),
    ) as Record<ThemeToken, Color>;
    return this.concrete;
  }

  getColorMode(): TerminalColorMode {
    return this.mode;
  }

  getFgAnsi(token: ThemeColor): string {
    return this.sequence(token, false);
  }

  getBgAnsi(token: ThemeBg): string {
    return this.sequence(token, true);
  }

  fg(token: ThemeColor, text: string): string {
    return enclose(this.getFgAnsi(token), text, "\x1b[39m");
  }

  bg(token: ThemeBg, text: string): string {
    const open = this.getBgAnsi(token);
    // Truncation ends a line with a full reset, which would leave a hole in the panel.
    return enclose(open, String(text).replaceAll("\x1b[0m", `\x1b[0m${open}`), "\x1b[49m");
  }

  style(text: string, { fg, bg, ...attributes }: ThemeStyle): string {
    const foreground = typeof fg === "string" ? this.getFgAnsi(fg) : fg && foregroundAnsi(fg, this.mode);
    const background = typeof bg === "string" ? this.getBgAnsi(bg) : bg && backgroundAnsi(bg, this.mode);
    return styleTextWithAnsi(text, foreground, background, attributes);
  }

  bold(text: string): string {
    return enclose("\x1b[1m", text, "\x1b[22m");
  }

  italic(text: string): string {
    return enclose("\x1b[3m", text, "\x1b[23m");
  }

  underline(text: string): string {
    return enclose("\x1b[4m", text, "\x1b[24m");
  }

  inverse(text: string): string {
    return enclose("\x1b[7m", text, "\x1b[27m");
  }

  strikethrough(text: string): string {
    return enclose("\x1b[9m", text, "\x1b[29m");
  }

  getThinkingBorderColor(level: string): (text: string) => string {
    const token = `thinking${level.charAt(0).toUpperCase()}${level.slice(1)}`;
    return (text) => this.fg(token in this.values ? (token as ThemeColor) : "thinkingOff", text);
  }

  getBashModeBorderColor(): (text: string) => string {
    return (text) => this.fg("bashMode", text);
  }

  private sequence(token: string, background: boolean): string {
    const value = this.values[token];
    if (value === undefined || isBackground(token) !== background) {
      throw new Error(`"${token}" is not a ${background ? "background" : "foreground"} colour of the theme`);
    }
    if (value === "") return background ? "\x1b[49m" : "\x1b[39m";
    let sequence = this.sequences.get(token);
    if (!sequence) {
      sequence = (background ? backgroundAnsi : foregroundAnsi)(parseColor(value), this.mode);
      this.sequences.set(token, sequence);
    }
    return sequence;
  }
}

export const Theme: typeof AnsiTheme = AnsiTheme;

/** The kind of theme that suits a background of this colour. */
export function appearanceOf(background: Color): ThemeAppearance {
  return colorToOklch(background).l > 0.6 ? "light" : "dark";
}

export function createTheme(definition: ThemeDefinition, mode: TerminalColorMode = "truecolor"): Theme {
  return new Theme(definition.colors, {}, mode, definition);
}
