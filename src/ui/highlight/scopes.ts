import type { ThemeColor } from "../../core/theme.ts";

/** The highlight.js scopes that each theme colour covers. */
export const SCOPES_BY_COLOR: Partial<Record<ThemeColor, string[]>> = {
  syntaxComment: ["comment", "quote", "meta"],
  syntaxKeyword: ["keyword", "doctag", "name", "selector-tag", "template-tag"],
  syntaxFunction: ["title", "section", "selector-id", "selector-class"],
  syntaxVariable: ["variable", "attr", "attribute", "template-variable", "subst"],
  syntaxString: ["string", "regexp", "link", "code"],
  syntaxNumber: ["number", "literal", "symbol", "bullet"],
  syntaxType: ["type", "built_in", "selector-pseudo"],
  syntaxOperator: ["operator"],
  syntaxPunctuation: ["punctuation", "tag"],
  toolDiffAdded: ["addition"],
  toolDiffRemoved: ["deletion"],
};
