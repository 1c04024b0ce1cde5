import type { TerminalColorMode, TerminalColors } from "@earendil-works/pi-tui";
import { builtinTheme } from "./builtin.ts";
import { appearanceOf, createTheme, Theme, type ThemeAppearance, type ThemeDefinition } from "./theme.ts";

export interface TerminalTraits {
  colorMode?: TerminalColorMode;
  /** The terminal's own report. Its background colour, when known, counts for more. */
  appearance?: ThemeAppearance;
  colors?: TerminalColors;
}

let terminal: TerminalTraits = {};
let registered: readonly ThemeDefinition[] = [];
/** What was asked for. A name may belong to a theme that is registered only later. */
let choice: string | Theme | undefined;
let active: Theme | undefined;
const listeners = new Set<() => void>();

function terminalAppearance(): ThemeAppearance {
  const background = terminal.colors?.background;
  if (background) return appearanceOf({ kind: "rgb", ...background });
  // COLORFGBG ends with the background's palette index, of which 7 and 9 to 15 are light.
  return terminal.appearance ?? (/;(7|9|1[0-5])$/.test(process.env.COLORFGBG ?? "") ? "light" : "dark");
}

function colorMode(): TerminalColorMode {
  return terminal.colorMode ?? (/^(truecolor|24bit)$/.test(process.env.COLORTERM ?? "") ? "truecolor" : "256color");
}

/** The theme that a setting means on this terminal: `name`, `light-name/dark-name`, or `system` for ours. */
function nameFor(setting = "system"): string {
  if (setting === "system") return terminalAppearance();
  const [light = "", dark = light] = setting.split("/").map((name) => name.trim());
  return terminalAppearance() === "light" ? light : dark;
}

function definitions(): ThemeDefinition[] {
  const all = [builtinTheme("dark"), builtinTheme("light"), ...registered];
  return [...new Map(all.map((definition) => [definition.name, definition])).values()];
}

export function getThemeByName(name: string): Theme | undefined {
  const definition = definitions().find((candidate) => candidate.name === nameFor(name));
  return definition && createTheme(definition, colorMode());
}

export function getAvailableThemesWithPaths(): { name: string; path: string | undefined }[] {
  return definitions().map(({ name, sourcePath }) => ({ name, path: sourcePath }));
}

function chosenTheme(): Theme {
  if (typeof choice === "object") return choice;
  return getThemeByName(choice ?? "system") ?? createTheme(builtinTheme(terminalAppearance()), colorMode());
}

/** The theme in use. Unlike `theme`, its identity changes when the colours do. */
export function activeTheme(): Theme {
  active ??= chosenTheme();
  return active;
}

/** A view that follows the active theme, so that it can be kept across a switch. */
export const theme: Theme = new Proxy(Object.create(Theme.prototype), {
  get: (_, key) => activeTheme()[key as keyof Theme],
});

// Where packages look for the theme when they patch a component that is not handed one.
for (const scope of ["@earendil-works", "@mariozechner"]) {
  Reflect.set(globalThis, Symbol.for(`${scope}/pi-coding-agent:theme`), theme);
}

function fingerprint(candidate: Theme): string {
  return JSON.stringify([candidate.name, candidate.getColorMode(), candidate.colors, candidate.exportColors]);
}

/** Listeners redraw the whole screen, so they hear only of a real change. */
function refresh(): void {
  const next = active && chosenTheme();
  if (!active || !next || fingerprint(active) === fingerprint(next)) return;
  active = next;
  for (const listener of listeners) listener();
}

/** Chooses a theme at start-up. Until a theme of that name is registered, a built-in one stands in. */
export function initTheme(setting?: string | Theme): void {
  choice = setting;
  refresh();
}

/** What to give `initTheme` in order to return to the present choice. */
export function themeChoice(): string | Theme | undefined {
  return choice;
}

export function setTheme(next: string | Theme): { success: boolean; error?: string } {
  if (typeof next === "string" && !getThemeByName(next)) {
    const known = definitions().map(({ name }) => name);
    return { success: false, error: `there is no theme named "${nameFor(next)}"; choose from ${known.join(", ")}` };
  }
  choice = next === theme ? activeTheme() : next;
  refresh();
  return { success: true };
}

export function setRegisteredThemes(themes: readonly ThemeDefinition[]): void {
  registered = themes;
  refresh();
}

export function describeTerminal(traits: TerminalTraits): void {
  terminal = { ...terminal, ...traits };
  refresh();
}

/** Returns the function that stops listening. */
export function onThemeChange(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}
