import { parseColor } from "@earendil-works/pi-tui/dist/colors.js";
import { isJsonObject, type JsonObject, type JsonPath, locateJson, parseJsoncObject } from "../../base/jsonc.ts";
import { plainLine } from "../../base/plain-text.ts";
import type { SourceInfo } from "../../core/resources.ts";
import type { ThemeToken } from "../../core/theme.ts";
import { ResourceError, readResourceText } from "./resource-file.ts";

type ColorValue = string | number;

/** A theme as data, with its variables resolved. */
export interface ThemeFile {
  name: string;
  sourcePath: string;
  sourceInfo?: SourceInfo;
  appearance?: "dark" | "light";
  colors: Partial<Record<ThemeToken, ColorValue>>;
  export?: Partial<Record<"pageBg" | "cardBg" | "infoBg", ColorValue>>;
}

const words = (text: string, prefix = ""): string[] => text.split(" ").map((word) => prefix + word);

const REQUIRED_COLORS = [
  ...words("accent border borderAccent borderMuted success error warning muted dim text selectedBg bashMode"),
  ...words("userMessageBg userMessageText customMessageBg customMessageText customMessageLabel"),
  ...words("PendingBg SuccessBg ErrorBg Title Output DiffAdded DiffRemoved DiffContext", "tool"),
  ...words("Heading Link LinkUrl Code CodeBlock CodeBlockBorder Quote QuoteBorder Hr ListBullet", "md"),
  ...words("Comment Keyword Function Variable String Number Type Operator Punctuation", "syntax"),
  ...words("Text Off Minimal Low Medium High Xhigh", "thinking"),
];
const COLORS = [
  ...REQUIRED_COLORS,
  ...words("scrollbarTrack scrollbarThumb searchMatchBg searchMatchText thinkingMax"),
];
const EXPORT_COLORS = words("pageBg cardBg infoBg");
const TOP_LEVEL_KEYS = words("$schema name appearance vars colors export");

type Fail = (keys: JsonPath, message: string, hint?: string) => never;

function isColor(value: unknown): value is ColorValue {
  if (typeof value !== "string" && typeof value !== "number") return false;
  try {
    return value === "" || Boolean(parseColor(value));
  } catch {
    return false;
  }
}

function resolveColor(value: unknown, vars: JsonObject, at: JsonPath, fail: Fail): ColorValue {
  const followed = new Set<string>();
  let [color, place] = [value, at];
  while (typeof color === "string" && Object.hasOwn(vars, color)) {
    if (followed.has(color)) fail(place, `the variable "${color}" refers to itself`);
    followed.add(color);
    [color, place] = [vars[color], ["vars", color]];
  }
  if (isColor(color)) return color;
  const hint = 'write "#rrggbb", "oklch(…)", "okhsl(…)", a number from 0 to 255, "" or a name from "vars"';
  return fail(place, `${JSON.stringify(color)} is neither a colour nor a variable`, hint);
}

/** The keys that Pier ignores and Pi rejects the whole theme for. */
export function unknownThemeKeys(theme: JsonObject): JsonPath[] {
  const unknownIn = (object: unknown, known: string[], ...at: string[]): JsonPath[] =>
    Object.keys(isJsonObject(object) ? object : {}).flatMap((key) => (known.includes(key) ? [] : [[...at, key]]));
  return [
    ...unknownIn(theme, TOP_LEVEL_KEYS),
    ...unknownIn(theme.colors, COLORS, "colors"),
    ...unknownIn(theme.export, EXPORT_COLORS, "export"),
  ];
}

/** Throws for the first fault, with its line. */
export function parseTheme({ path, sourceInfo }: { path: string; sourceInfo?: SourceInfo }): ThemeFile {
  const text = readResourceText(path);
  const theme = parseJsoncObject(text, path);
  const fail: Fail = (keys, message, hint) => {
    throw new ResourceError(`invalid theme: ${message}`, locateJson(text, keys).line, hint);
  };
  const section = (key: string): JsonObject => {
    const value = theme[key] ?? {};
    return isJsonObject(value) ? value : fail([key], `"${key}" must be an object`);
  };
  const resolveSection = (key: string, known: string[]): Record<string, ColorValue> => {
    const entries = Object.entries(section(key)).filter(([token]) => known.includes(token));
    return Object.fromEntries(
      entries.map(([token, value]) => [token, resolveColor(value, section("vars"), [key, token], fail)]),
    );
  };

  const { name, appearance } = theme;
  if (typeof name !== "string" || !plainLine(name)) return fail(["name"], 'it needs a "name"');
  if (name.includes("/") || name === "system") fail(["name"], 'the name cannot be "system" or hold a "/"');
  if (appearance !== undefined && appearance !== "dark" && appearance !== "light") {
    return fail(["appearance"], '"appearance" must be "dark" or "light"');
  }
  const colors = resolveSection("colors", COLORS);
  const missing = REQUIRED_COLORS.filter((token) => colors[token] === undefined);
  if (missing.length > 0) {
    const listed =
      missing.length > 8 ? `${missing.slice(0, 8).join(", ")} and ${missing.length - 8} more` : missing.join(", ");
    fail(["colors"], `"colors" lacks ${listed}`, "`pi new theme <name>` makes a complete theme to start from");
  }
  return {
    name: plainLine(name),
    sourcePath: path,
    sourceInfo,
    appearance,
    colors,
    export: resolveSection("export", EXPORT_COLORS),
  };
}
