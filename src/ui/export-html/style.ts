import { join } from "node:path";
import { readText } from "../../base/files.ts";
import { getPackageDir } from "../../base/paths.ts";
import { SCOPES_BY_COLOR } from "../highlight/scopes.ts";
import { builtinTheme } from "../theme/builtin.ts";
import { pageColors } from "../theme/page-colors.ts";
import { createTheme, type Theme } from "../theme/theme.ts";

function variables(theme: Theme): string {
  const declarations = Object.entries(pageColors(theme)).map(([name, color]) => `--${name}: ${color}`);
  return `:root { color-scheme: ${theme.appearance}; ${declarations.join("; ")} }`;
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
  return [palette, readText(join(getPackageDir(), "assets/export.css")), ...syntax].join("\n");
}
