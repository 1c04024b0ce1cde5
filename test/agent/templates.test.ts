// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the placeholders under test
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseCommandArgs } from "../../src/core/prompts/arguments.ts";
import { fillTemplate } from "../../src/core/prompts/templates.ts";

test.each([
  ["positions", "$2 then $1, not $3.", "a b", "b then a, not ."],
  ["all arguments", "$@ / $ARGUMENTS", 'a "b c"', "a b c / a b c"],
  ["slices", "${@:2} | ${@:2:1} | ${@:9}", "a b c", "b c | b | "],
  ["a default", "${1:-x} ${2:-y z}", "a", "a y z"],
  ["a default for all arguments", "${@:-none} ${ARGUMENTS:-none}", "", "none none"],
  ["a price", "Under $50: $1", "hats", "Under $50: hats"],
  ["an escaped field", "awk '{print \\$2}' $1", "f", "awk '{print $2}' f"],
  ["a tenth argument", "$10", "1 2 3 4 5 6 7 8 9 ten", "ten"],
  ["other dollars", "$0 $HOME ${HOME} $ARGUMENTSX $1", "a", "$0 $HOME ${HOME} $ARGUMENTSX a"],
  ["pasted lines", "Fix:\n$@", 'if (a) {\n  say("x", "y")\n}', 'Fix:\nif (a) {\n  say("x", "y")\n}'],
  ["pasted lines after a first argument", "$1: ${@:2}", "lang one\n  two", "lang: one\n  two"],
  ["no placeholder", "Review it.\n", "mind the tests", "Review it.\n\nmind the tests"],
  ["only a price", "Under $50", "hats", "Under $50\n\nhats"],
  ["values that look like placeholders", "$1 $2", "$2 $&", "$2 $&"],
  ["a newline between arguments", "[$1] [$2]", "a\nb", "[a] [b]"],
  ["an apostrophe", "[$1] [$2]", "it's fine", "[it's] [fine]"],
  ["an open quote", "[$1] [$2]", '"a b', '["a] [b]'],
  ["an escaped quote", "$1", '"the \\"fast\\" path"', 'the "fast" path'],
])("a template with %s", (_, template, typed, expected) => {
  expect(fillTemplate(template, typed)).toBe(expected);
});

const seeded = { seed: 7, numRuns: 300 };
const from = (...units: string[]) => fc.string({ unit: fc.constantFrom(...units), maxLength: 30 });

test("quoted arguments come back as they were", () => {
  fc.assert(
    fc.property(fc.array(from("a", " ", "\n", "'", '"', "$", "é")), (values) => {
      expect(parseCommandArgs(values.map((value) => `"${value.replaceAll('"', '\\"')}"`).join(" "))).toEqual(values);
    }),
    seeded,
  );
});

test("splitting loses nothing but quoting, and filling never reads a value as a placeholder", () => {
  const bare = (text: string) => text.replace(/[\s'"\\]/g, "");
  fc.assert(
    fc.property(from("a", " ", "\n", "'", '"', "\\", "$1", "${@:-", "}"), (typed) => {
      const values = parseCommandArgs(typed);
      expect(bare(values.join(""))).toBe(bare(typed));
      expect(fillTemplate("<$1>", typed)).toBe(`<${values[0] ?? ""}>`);
    }),
    seeded,
  );
});

test("long hostile input finishes", () => {
  expect(fillTemplate("${1:-".repeat(100_000), "")).toHaveLength(500_000);
  expect(parseCommandArgs(`"${' \\"'.repeat(100_000)}`)).toHaveLength(100_001);
});
