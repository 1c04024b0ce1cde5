import { colorToHex, parseColor } from "@earendil-works/pi-tui/dist/colors.js";
import { SCOPES_BY_COLOR } from "../highlight/scopes.ts";
import { builtinTheme } from "../theme/builtin.ts";
import { createTheme, type Theme } from "../theme/theme.ts";

const LAYOUT = `
* { box-sizing: border-box }
body { margin: 0 auto; max-width: 54rem; padding: 2rem 1rem 4rem; background: var(--pageBg); color: var(--text);
  font: 16px/1.55 system-ui, sans-serif; overflow-wrap: anywhere }
header { padding: 1rem 1.25rem; margin-bottom: 2rem; border-radius: 10px; background: var(--infoBg) }
header h1 { margin: 0 0 .25rem; font-size: 1.35rem; color: var(--text) }
header p, .note { margin: 0; color: var(--muted); font-size: .875rem }
h1, h2, h3, h4 { color: var(--mdHeading); line-height: 1.25 }
h1 { font-size: 1.3rem } h2 { font-size: 1.15rem } h3 { font-size: 1rem }
a { color: var(--mdLink) }
article { margin: 1rem 0 }
img { max-width: 100%; border-radius: 6px }
code, pre, .tool { font: .85rem/1.5 ui-monospace, SFMono-Regular, Menlo, Consolas, monospace }
code { color: var(--mdCode) }
pre { margin: .75rem 0; padding: .75rem 1rem; overflow-x: auto; border-radius: 8px; background: var(--cardBg) }
pre code { color: var(--mdCodeBlock) }
blockquote { margin: .75rem 0; padding-left: 1rem; border-left: 3px solid var(--mdQuoteBorder); color: var(--mdQuote) }
table { display: block; overflow-x: auto; border-collapse: collapse }
th, td { padding: .3rem .75rem; border: 1px solid var(--borderMuted); overflow-wrap: normal }
hr { border: 0; border-top: 1px solid var(--mdHr) }
summary { cursor: pointer }
.verbatim, .tool summary { white-space: pre-wrap }
.user, .aside, .tool { margin: .75rem 0; padding: .6rem 1rem; border-radius: 8px }
.user { margin-top: 2rem; background: var(--userMessageBg); color: var(--userMessageText) }
.user p { margin: .25rem 0 }
.aside { background: var(--customMessageBg); color: var(--customMessageText) }
.aside > summary { color: var(--customMessageLabel); font-weight: 600 }
.thinking { color: var(--thinkingText); font-style: italic }
.tool { background: var(--toolSuccessBg); color: var(--toolOutput) }
.tool.failed { background: var(--toolErrorBg) }
.tool b { color: var(--toolTitle) }
.tool .subject { color: var(--accent) }
.tool pre { max-height: 32rem; margin: .5rem 0 0; padding: 0; background: none }
.problem { color: var(--error) }
.branch { margin: 1rem 0; padding-left: 1rem; border-left: 3px solid var(--borderMuted) }
`;

function variables(theme: Theme): string {
  const { colors, pageColors, appearance } = theme;
  const page = Object.entries({ ...builtinTheme(appearance).export, ...pageColors }).filter(
    ([, value]) => value !== "",
  );
  const all = [...Object.entries(colors), ...page.map(([name, value]) => [name, parseColor(value)] as const)];
  const declarations = all
    .filter(([name]) => /^\w+$/.test(name))
    .map(([name, color]) => `--${name}: ${colorToHex(color)}`);
  return `:root { color-scheme: ${appearance}; ${declarations.join("; ")} }`;
}

/** A theme from a file sets the page's colours. With a built-in one, the page follows the reader's system. */
export function styleSheet(theme: Theme): string {
  const builtin = (appearance: "dark" | "light"): string => variables(createTheme(builtinTheme(appearance)));
  const palette = theme.sourcePath
    ? variables(theme)
    : `${builtin("light")}\n@media (prefers-color-scheme: dark) { ${builtin("dark")} }`;
  const syntax = Object.entries(SCOPES_BY_COLOR).map(
    ([token, scopes]) => `${scopes.map((scope) => `.hljs-${scope}`).join(", ")} { color: var(--${token}) }`,
  );
  return [palette, LAYOUT, ...syntax].join("\n");
}
