import { colorToHex, parseColor } from "@earendil-works/pi-tui/dist/colors.js";
import { builtinTheme } from "./builtin.ts";
import type { Theme } from "./theme.ts";

/** Every colour of a theme as `#rrggbb`, with the backgrounds that only a web page has. */
export function pageColors({ colors, exportColors, appearance }: Theme): Record<string, string> {
  const backgrounds = [builtinTheme(appearance).export, exportColors]
    .flatMap((values) => Object.entries(values ?? {}))
    .flatMap(([name, value]) => (value === "" ? [] : [[name, parseColor(value)] as const]));
  return Object.fromEntries(
    [...Object.entries(colors), ...backgrounds].map(([name, color]) => [name, colorToHex(color)]),
  );
}
