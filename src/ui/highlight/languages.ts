import { basename } from "node:path";

/** File extensions, or whole names, by language. */
const SUFFIXES: Record<string, string> = {
  bash: "sh bash zsh",
  c: "c h",
  cpp: "cpp cc cxx hpp hh",
  csharp: "cs",
  css: "css",
  dart: "dart",
  diff: "diff patch",
  dockerfile: "dockerfile",
  elixir: "ex exs",
  go: "go",
  graphql: "graphql gql",
  haskell: "hs",
  html: "html htm vue svelte",
  ini: "ini cfg",
  java: "java",
  javascript: "js jsx mjs cjs",
  json: "json jsonc jsonl",
  kotlin: "kt kts",
  less: "less",
  lua: "lua",
  makefile: "makefile mk",
  markdown: "md markdown",
  nix: "nix",
  perl: "pl pm",
  php: "php",
  powershell: "ps1",
  protobuf: "proto",
  python: "py pyi",
  r: "r",
  ruby: "rb gemfile",
  rust: "rs",
  scala: "scala",
  scss: "scss",
  sql: "sql",
  swift: "swift",
  toml: "toml",
  typescript: "ts tsx mts cts",
  xml: "xml svg",
  yaml: "yaml yml",
};

export function getLanguageFromPath(path: string): string | undefined {
  const suffix = basename(path).toLowerCase().replace(/^.*\./, "");
  return Object.keys(SUFFIXES).find((language) => SUFFIXES[language]?.split(" ").includes(suffix));
}
