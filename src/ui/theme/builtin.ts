import type { ThemeAppearance, ThemeDefinition } from "./theme.ts";

/** Both built-in themes give the same roles to the same hues. Only the palette differs. */
interface Palette {
  strong: string;
  soft: string;
  faint: string;
  line: string;
  sea: string;
  sky: string;
  kelp: string;
  sand: string;
  rust: string;
  coral: string;
  shell: string;
  page: string;
  panel: string;
  raised: string;
  selected: string;
  seaWash: string;
  coralWash: string;
  shellWash: string;
  sandWash: string;
}

const PALETTES: Record<ThemeAppearance, Palette> = {
  dark: {
    strong: "#dfe6ec",
    soft: "#a0aebb",
    faint: "#7f8e9c",
    line: "#4a5866",
    sea: "#5fd0c5",
    sky: "#7fb4f0",
    kelp: "#8fd18a",
    sand: "#e9c57c",
    rust: "#f0a070",
    coral: "#f58b8b",
    shell: "#c6a6f2",
    page: "#14191f",
    panel: "#1d242c",
    raised: "#262e37",
    selected: "#2b4150",
    seaWash: "#203238",
    coralWash: "#382327",
    shellWash: "#2a2739",
    sandWash: "#5a4a1e",
  },
  light: {
    strong: "#1d2730",
    soft: "#4d5b68",
    faint: "#626e7a",
    line: "#b1bcc6",
    sea: "#09706c",
    sky: "#1d60b0",
    kelp: "#276f2f",
    sand: "#835c00",
    rust: "#a5480f",
    coral: "#b42c35",
    shell: "#7043b8",
    page: "#fcfcfa",
    panel: "#f1f4f6",
    raised: "#e8edf1",
    selected: "#d3e6f0",
    seaWash: "#e0f1ef",
    coralWash: "#fbe9e8",
    shellWash: "#f0ebfa",
    sandWash: "#fbe7a1",
  },
};

export function builtinTheme(appearance: ThemeAppearance): ThemeDefinition {
  const { strong, soft, faint, line, sea, sky, kelp, sand, rust, coral, shell, ...surface } = PALETTES[appearance];
  return {
    name: appearance,
    appearance,
    export: { pageBg: surface.page, cardBg: surface.panel, infoBg: surface.raised },
    colors: {
      text: "",
      muted: soft,
      dim: faint,
      accent: sea,
      border: sky,
      borderAccent: sea,
      borderMuted: line,
      success: kelp,
      warning: sand,
      error: coral,
      selectedBg: surface.selected,
      searchMatchBg: surface.sandWash,
      searchMatchText: strong,
      scrollbarTrack: line,
      scrollbarThumb: soft,
      userMessageBg: surface.seaWash,
      userMessageText: strong,
      customMessageBg: surface.shellWash,
      customMessageText: strong,
      customMessageLabel: shell,
      toolPendingBg: surface.raised,
      toolSuccessBg: surface.panel,
      toolErrorBg: surface.coralWash,
      toolTitle: strong,
      toolOutput: soft,
      toolDiffAdded: kelp,
      toolDiffRemoved: coral,
      toolDiffContext: faint,
      mdHeading: sand,
      mdLink: sky,
      mdLinkUrl: faint,
      mdCode: sea,
      mdCodeBlock: strong,
      mdCodeBlockBorder: faint,
      mdQuote: soft,
      mdQuoteBorder: line,
      mdHr: line,
      mdListBullet: sea,
      syntaxComment: faint,
      syntaxKeyword: shell,
      syntaxFunction: sky,
      syntaxVariable: sand,
      syntaxString: kelp,
      syntaxNumber: rust,
      syntaxType: sea,
      syntaxOperator: soft,
      syntaxPunctuation: soft,
      thinkingText: faint,
      thinkingOff: line,
      thinkingMinimal: faint,
      thinkingLow: sea,
      thinkingMedium: sky,
      thinkingHigh: shell,
      thinkingXhigh: rust,
      thinkingMax: coral,
      bashMode: sand,
    },
  };
}
