import { colorToRgb, parseColor } from "@earendil-works/pi-tui";
import { beforeEach, expect, test, vi } from "vitest";
import { parseTheme } from "../../src/loader/parse/theme.ts";
import {
  describeTerminal,
  initTheme,
  onThemeChange,
  setRegisteredThemes,
  setTheme,
  theme,
} from "../../src/ui/theme/active.ts";
import { builtinTheme } from "../../src/ui/theme/builtin.ts";
import { createTheme, Theme } from "../../src/ui/theme/theme.ts";
import { sandbox } from "../support/sandbox.ts";

const custom = (name: string, colors = {}) => ({ name, colors: { ...builtinTheme("dark").colors, ...colors } });

beforeEach(() => {
  describeTerminal({ colorMode: "truecolor", appearance: "dark", colors: {} });
  setRegisteredThemes([]);
  initTheme();
});

function contrast(a, b) {
  const luminance = (color) => {
    const { r, g, b } = colorToRgb(color);
    const linear = (value) => (value / 255 <= 0.04045 ? value / 255 / 12.92 : ((value / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b) + 0.05;
  };
  return Math.max(luminance(a), luminance(b)) / Math.min(luminance(a), luminance(b));
}

test.each(["dark", "light"] as const)("the %s theme is a valid theme file, and its text is readable", (name) => {
  const definition = builtinTheme(name);
  const dir = sandbox().writeProject({ "theme.json": definition });
  expect(parseTheme({ path: `${dir}/theme.json` }).colors).toEqual(definition.colors);
  const { colors } = createTheme(definition);
  const texts = Object.keys(colors).filter((token) => !/Bg$|^border|Border$|^scrollbar|Hr$|^thinkingOff/.test(token));
  for (const background of [parseColor(definition.export?.pageBg ?? ""), colors.toolSuccessBg]) {
    expect(texts.filter((token) => contrast(colors[token], background) < 4.5)).toEqual([]);
  }
});

test("colours are written for the terminal's mode, and an empty one is the terminal's own", () => {
  const definition = custom("x", { accent: "#ff0000", muted: 39, text: "" });
  expect(createTheme(definition, "truecolor").fg("accent", "a")).toBe("\x1b[38;2;255;0;0ma\x1b[39m");
  expect(createTheme(definition, "256color").fg("accent", "a")).toBe("\x1b[38;5;196ma\x1b[39m");
  expect(createTheme(definition).getFgAnsi("muted")).toBe("\x1b[38;5;39m");
  expect(createTheme(definition).getFgAnsi("text")).toBe("\x1b[39m");
});

test("an outer colour resumes after an inner one, and a panel survives a full reset", () => {
  expect(theme.fg("accent", `${theme.fg("error", "a")}b`)).toContain(`${theme.getFgAnsi("accent")}b`);
  expect(theme.bg("selectedBg", "a\x1b[0mb")).toContain(`${theme.getBgAnsi("selectedBg")}b`);
});

test("optional colours inherit, and an unknown or misplaced one is named", () => {
  const made = createTheme(custom("x", { thinkingMax: undefined, thinkingXhigh: "#010203" }));
  expect(made.getThinkingBorderColor("max")("a")).toContain("1;2;3");
  expect(() => made.fg("sparkle" as any, "a")).toThrow('"sparkle" is not a foreground colour');
  expect(() => made.fg("selectedBg" as any, "a")).toThrow("not a foreground");
});

test("a theme that states no appearance gets it from its colours", () => {
  expect(createTheme(custom("x", { userMessageBg: "#f4f4f4" })).appearance).toBe("light");
  expect(createTheme(custom("x", { userMessageBg: "#202020" })).appearance).toBe("dark");
});

test("the default and a pair follow the terminal, whose background outweighs its report", () => {
  expect(theme.name).toBe("dark");
  describeTerminal({ colors: { background: { r: 250, g: 250, b: 245 } } });
  expect(theme.name).toBe("light");
  setRegisteredThemes([custom("day"), custom("night")]);
  setTheme("day/night");
  expect(theme.name).toBe("day");
  describeTerminal({ colors: { background: { r: 0, g: 0, b: 0 } } });
  expect(theme.name).toBe("night");
});

test("a theme chosen before its package has loaded applies when it does, and when its file changes", () => {
  initTheme("late");
  expect(theme.name).toBe("dark");
  const changed = vi.fn();
  const stop = onThemeChange(changed);
  setRegisteredThemes([custom("late")]);
  setRegisteredThemes([custom("late")]);
  expect([theme.name, changed.mock.calls.length]).toEqual(["late", 1]);
  setRegisteredThemes([custom("late", { accent: "#010203" })]);
  expect(theme.fg("accent", "a")).toContain("1;2;3");
  stop();
});

test("an unknown name changes nothing, and the live view can be handed back", () => {
  expect(setTheme("nope")).toEqual({ success: false, error: expect.stringContaining("dark, light") });
  expect(setTheme(theme).success).toBe(true);
  expect(theme).toBeInstanceOf(Theme);
  expect(theme.name).toBe("dark");
});
