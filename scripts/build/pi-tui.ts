import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, relative } from "node:path";
import type { Plugin } from "rolldown";

/*
 * Most of pi-tui's load time goes on things that the first screen never uses: the pattern of all emoji sequences,
 * ICU's text segmenters, and two of Node's modules. Each is put off until its first use.
 */

const DIST = dirname(createRequire(import.meta.url).resolve("@earendil-works/pi-tui"));

const lazySegmenter = (granularity: string): [string, string] => {
  const create = `new Intl.Segmenter(undefined, { granularity: "${granularity}" })`;
  return [create, `{ segment(text) { return (this.loaded ??= ${create}).segment(text); } }`];
};

const lazyBuiltin = (name: string, module: string): [string, string] => [
  `import { ${name} } from "${module}";`,
  `const ${name} = (...args) => process.getBuiltinModule("${module}").${name}(...args);`,
];

/** A lone code point is an emoji by its presentation property, so a tick or a cross needs no table of sequences. */
const LAZY_EMOJI_PATTERN = String.raw`{
  test(text) {
    if ([...text].length === 1) return /\p{Emoji_Presentation}/u.test(text);
    return (this.sequences ??= new RegExp("^\\p{RGI_Emoji}$", "v")).test(text);
  },
}`;

const REPLACEMENTS: Record<string, [from: string, to: string][]> = {
  "utils.js": [lazySegmenter("grapheme"), lazySegmenter("word"), [String.raw`/^\p{RGI_Emoji}$/v`, LAZY_EMOJI_PATTERN]],
  "terminal-image.js": [lazyBuiltin("execSync", "node:child_process")],
  "program-resume.js": [lazyBuiltin("createHash", "node:crypto")],
};

export function piTuiPlugin(): Plugin {
  return {
    name: "pi-tui",
    transform: {
      filter: { id: /[\\/]pi-tui[\\/]dist[\\/]/ },
      handler(source, id) {
        let code = source;
        for (const [from, to] of REPLACEMENTS[relative(DIST, id)] ?? []) {
          if (!code.includes(from)) this.error(`pi-tui has changed: ${id} no longer contains ${from}`);
          code = code.replace(from, () => to);
        }
        // Without this, importing the editor from the package's index would load Markdown and LaTeX too.
        return { code, moduleSideEffects: false };
      },
    },
    /** pi-tui looks beside its own code for the helpers that read the clipboard and modifier keys. */
    generateBundle() {
      const native = join(DIST, "..", "native");
      for (const file of readdirSync(native, { recursive: true, encoding: "utf8" })) {
        if (!file.endsWith(".node")) continue;
        this.emitFile({ type: "asset", fileName: join("native", file), source: readFileSync(join(native, file)) });
      }
    },
  };
}
