import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, relative, sep } from "node:path";
import type { Plugin } from "rolldown";

/*
 * Most of pi-tui's load time goes on things that the first screen never uses: the pattern of all emoji sequences,
 * other patterns over Unicode properties, ICU's text segmenters, and Node's performance module. Each is put off until
 * its first use. test/terminal/pi-tui.test.ts checks that text measures as it does in the published library.
 */

const DIST = dirname(createRequire(import.meta.url).resolve("@earendil-works/pi-tui"));

/** `$&` and `$1` in the new text stand for what was matched. */
type Replacement = [from: string | RegExp, to: string];

const DEFER = `function deferred(create) {
  let made;
  const forward = (method) => (...args) => (made ??= create())[method](...args);
  return { test: forward("test"), segment: forward("segment"), [Symbol.replace]: forward(Symbol.replace) };
}`;

const REPLACEMENTS: Record<string, Replacement[]> = {
  "utils.js": [
    [/new Intl\.Segmenter\(.*\)/g, "deferred(() => $&)"],
    [/(?<=^const \w+ = )\/.*\/v(?=;$)/gm, "deferred(() => $&)"],
    // A lone code point is an emoji by its presentation property, so a tick or a cross needs no table of sequences.
    [
      "rgiEmojiRegex.test(segment)",
      String.raw`([...segment].length === 1 ? /\p{Emoji_Presentation}/u.test(segment) : $&)`,
    ],
    // Nor does an arrow or a middle dot need any pattern: these units are neither marks nor invisible.
    [
      "width = clusterWidth(segment);",
      "width = isStandaloneGraphemeUnit(code) && !couldBeEmoji(segment) ? eastAsianWidth(code) : clusterWidth(segment);",
    ],
  ],
  "components/editor.js": [
    [/(?<=return )new RegExp\(`\$\{autocompleteTokenStartSource\}.*\)(?=;$)/gm, "deferred(() => $&)"],
  ],
  "tui.js": [
    ['import { performance } from "node:perf_hooks";', "const performance = { now: () => process.uptime() * 1000 };"],
  ],
};

export function piTuiPlugin(): Plugin {
  return {
    name: "pi-tui",
    transform: {
      filter: { id: /[\\/]pi-tui[\\/]dist[\\/]/ },
      handler(source, id) {
        let code = source;
        for (const [from, to] of REPLACEMENTS[relative(DIST, id).replaceAll(sep, "/")] ?? []) {
          const replaced = code.replace(from, to);
          if (replaced === code) this.error(`pi-tui has changed: ${id} no longer contains ${from}`);
          code = replaced;
        }
        if (code.includes("deferred(() =>")) code += `\n${DEFER}`;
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
