import { SettingsLayers } from "./layers.ts";
import type { Settings } from "./types.ts";

/*
 * Pi's API has a getter and a setter for each setting. They differ only in name, key and default, so they are made
 * from this table: `ShowImages` gives `getShowImages()` and `setShowImages(value)`.
 */

interface Accessor<Value> {
  keys: string[];
  fallback: Value;
}

type Of<Key extends keyof Settings> = NonNullable<Settings[Key]>;

function setting<Value>(key: string, fallback: Value): Accessor<Value> {
  return { keys: key.split("."), fallback };
}

function optional<Key extends keyof Settings & string>(key: Key): Accessor<Of<Key> | undefined> {
  return setting(key, undefined);
}

const ACCESSORS = {
  DefaultProvider: optional("defaultProvider"),
  DefaultModel: optional("defaultModel"),
  DefaultThinkingLevel: optional("defaultThinkingLevel"),
  ThinkingBudgets: optional("thinkingBudgets"),
  EnabledModels: optional("enabledModels"),
  Transport: setting<Of<"transport">>("transport", "auto"),
  SteeringMode: setting<Of<"steeringMode">>("steeringMode", "one-at-a-time"),
  FollowUpMode: setting<Of<"followUpMode">>("followUpMode", "one-at-a-time"),
  DefaultTools: optional("defaultTools"),
  CompactionEnabled: setting("compaction.enabled", true),
  BranchSummarySkipPrompt: setting("branchSummary.skipPrompt", false),
  RetryEnabled: setting("retry.enabled", true),
  ImageAutoResize: setting("images.autoResize", true),
  BlockImages: setting("images.blockImages", false),
  ShellCommandPrefix: optional("shellCommandPrefix"),
  NpmCommand: optional("npmCommand"),
  DefaultProjectTrust: setting<Of<"defaultProjectTrust">>("defaultProjectTrust", "ask"),
  Packages: setting<Of<"packages">>("packages", []),
  ExtensionPaths: setting<string[]>("extensions", []),
  SkillPaths: setting<string[]>("skills", []),
  PromptTemplatePaths: setting<string[]>("prompts", []),
  ThemePaths: setting<string[]>("themes", []),
  EnableSkillCommands: setting("enableSkillCommands", true),
  Theme: optional("theme"),
  ThemeSetting: optional("theme"),
  HideThinkingBlock: setting("hideThinkingBlock", false),
  QuietStartup: setting<Of<"quietStartup">>("quietStartup", false),
  DoubleEscapeAction: setting<Of<"doubleEscapeAction">>("doubleEscapeAction", "tree"),
  TreeFilterMode: setting<Of<"treeFilterMode">>("treeFilterMode", "default"),
  TuiMode: setting<Of<"tuiMode">>("tuiMode", "fullscreen"),
  EditorPaddingX: setting("editorPaddingX", 0),
  OutputPad: setting<0 | 1>("outputPad", 1),
  AutocompleteMaxVisible: setting("autocompleteMaxVisible", 5),
  ShowHardwareCursor: setting("showHardwareCursor", false),
  ShowImages: setting("terminal.showImages", true),
  ImageWidthCells: setting("terminal.imageWidthCells", 60),
  ClearOnShrink: setting("terminal.clearOnShrink", false),
  ShowTerminalProgress: setting("terminal.showTerminalProgress", false),
  CodeBlockIndent: setting("markdown.codeBlockIndent", "  "),
  ShowLinkUrls: setting("markdown.showLinkUrls", false),
};

type Name = keyof typeof ACCESSORS;
type ValueOf<N extends Name> = (typeof ACCESSORS)[N]["fallback"];
type Accessors = { [N in Name as `get${N}`]: () => ValueOf<N> } & {
  [N in Name as `set${N}`]: (value: ValueOf<N>) => void;
};

class WithAccessors extends SettingsLayers {
  static {
    for (const [name, { keys, fallback }] of Object.entries(ACCESSORS)) {
      Object.assign(WithAccessors.prototype, {
        [`get${name}`](this: WithAccessors): unknown {
          const value =
            keys.reduce<unknown>((parent, key) => (parent as Settings | undefined)?.[key], this.merged) ?? fallback;
          return Array.isArray(value) ? [...value] : value;
        },
        [`set${name}`](this: WithAccessors, value: unknown): void {
          this.set(keys, value);
        },
      });
    }
  }
}

export const SettingsWithAccessors = WithAccessors as new (
  ...parameters: ConstructorParameters<typeof SettingsLayers>
) => SettingsLayers & Accessors;
