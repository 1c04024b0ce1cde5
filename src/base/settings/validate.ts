import { isJsonObject, isStringList, type JsonObject, type JsonPath } from "../jsonc.ts";
import { type KnownSettings, RESOURCE_KINDS, type Settings } from "./types.ts";

/** What a value must be, in words, and the test for it. A schema library would cost more than the rest of a start. */
type Check = [expected: string, test: (value: unknown) => boolean];
type Shape = { [key: string]: Check | Shape };

const text: Check = ["a string", (value) => typeof value === "string"];
const flag: Check = ["true or false", (value) => typeof value === "boolean"];
const count: Check = ["a whole number, 0 or more", (value) => Number.isSafeInteger(value) && (value as number) >= 0];
const strings: Check = ["a list of strings", isStringList];
const timeout: Check = ['milliseconds or "disabled"', (value) => value === "disabled" || count[1](value)];
const oneOf = (...options: unknown[]): Check => [
  `one of ${options.map((option) => JSON.stringify(option)).join(", ")}`,
  (value) => options.includes(value),
];
const level = oneOf("off", "minimal", "low", "medium", "high", "xhigh", "max");
const tokens: Shape = { reserveTokens: count, keepRecentTokens: count };

function isPackageEntry(entry: unknown): boolean {
  if (!isJsonObject(entry)) return typeof entry === "string";
  return typeof entry.source === "string" && RESOURCE_KINDS.every((kind) => isStringList(entry[kind] ?? []));
}

/** The key `*` stands for every key of an object. */
const SHAPE: Record<keyof KnownSettings, Check | Shape> = {
  defaultProvider: text,
  defaultModel: text,
  defaultThinkingLevel: level,
  modelThinkingLevels: { "*": level },
  thinkingBudgets: { "*": count },
  enabledModels: strings,
  transport: oneOf("auto", "sse", "websocket", "websocket-cached"),
  httpProxy: text,
  httpIdleTimeoutMs: timeout,
  websocketConnectTimeoutMs: timeout,
  retry: { enabled: flag, maxRetries: count, baseDelayMs: count, maxAgentDelayMs: count, provider: { "*": count } },
  steeringMode: oneOf("all", "one-at-a-time"),
  followUpMode: oneOf("all", "one-at-a-time"),
  defaultTools: strings,
  sessionDir: text,
  compaction: { enabled: flag, ...tokens, modelOverrides: { "*": tokens } },
  branchSummary: { reserveTokens: count, skipPrompt: flag },
  images: { autoResize: flag, blockImages: flag },
  shellPath: text,
  shellCommandPrefix: text,
  npmCommand: strings,
  packages: [
    'a list of sources, each a string or an object with a "source" and lists of patterns',
    (value) => Array.isArray(value) && value.every(isPackageEntry),
  ],
  extensions: strings,
  skills: strings,
  prompts: strings,
  themes: strings,
  enableSkillCommands: flag,
  defaultProjectTrust: oneOf("ask", "always", "never"),
  theme: text,
  hideThinkingBlock: flag,
  quietStartup: oneOf(true, false, "header"),
  externalEditor: text,
  doubleEscapeAction: oneOf("tree", "fork", "none"),
  treeFilterMode: oneOf("default", "no-tools", "user-only", "labeled-only", "all"),
  tuiMode: oneOf("regular", "fullscreen"),
  editorPaddingX: count,
  outputPad: oneOf(0, 1),
  autocompleteMaxVisible: count,
  showHardwareCursor: flag,
  terminal: { showImages: flag, clearOnShrink: flag, showTerminalProgress: flag, imageWidthCells: count },
  markdown: { codeBlockIndent: text, showLinkUrls: flag },
};

export function isKnownSetting(key: string): boolean {
  return Object.hasOwn(SHAPE, key);
}

export interface InvalidSetting {
  keys: JsonPath;
  message: string;
}

function keepValid(object: JsonObject, shape: Shape, at: JsonPath, invalid: InvalidSetting[]): JsonObject {
  const entries = Object.entries(object).flatMap(([key, value]): [string, unknown][] => {
    const rule = Object.hasOwn(shape, key) ? shape[key] : shape["*"];
    if (!rule) return [[key, value]];
    const keys = [...at, key];
    if (Array.isArray(rule) && rule[1](value)) return [[key, value]];
    if (!Array.isArray(rule) && isJsonObject(value)) return [[key, keepValid(value, rule, keys, invalid)]];
    const expected = Array.isArray(rule) ? rule[0] : "an object";
    if (value !== null) invalid.push({ keys, message: `"${keys.join(".")}" must be ${expected}` });
    return [];
  });
  return Object.fromEntries(entries);
}

/** Leaves out known settings that are null or of the wrong type. Unknown keys pass. */
export function validateSettings(raw: JsonObject): { settings: Settings; invalid: InvalidSetting[] } {
  const invalid: InvalidSetting[] = [];
  return { settings: keepValid(raw, SHAPE, [], invalid), invalid };
}
