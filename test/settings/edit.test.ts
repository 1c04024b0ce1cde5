import fc from "fast-check";
import { expect, test } from "vitest";
import { parseJsoncObject } from "../../src/base/jsonc.ts";
import { updateJsonc } from "../../src/base/jsonc-edit.ts";
import { editSettingsText } from "../../src/base/settings/file.ts";

const edit = (text, change) => editSettingsText(text, "settings.json", change);
const COMMENTED = `{
  // mine
  "theme": "dark", // at night
  "packages": [
    "npm:a", // first
    // about b
    "npm:b" // second
  ]
}
`;

test("an added item leaves each comment with its own line", () => {
  const edited = edit(COMMENTED, ({ packages }) => packages.push("npm:c"));
  expect(edited).toBe(COMMENTED.replace('"npm:b" // second', '"npm:b", // second\n    "npm:c"'));
});

test("a removed item takes no comment with it", () => {
  const edited = edit(COMMENTED, ({ packages }) => packages.shift());
  expect(edited).toBe(COMMENTED.replace('"npm:a",', ""));
});

test("a byte-order mark, CRLF, tabs, a trailing comma and unknown keys survive", () => {
  const saved = '\ufeff{\r\n\t"mine": { "x": 1.50 },\r\n}\r\n';
  const edited = edit(saved, (settings) => Object.assign(settings, { packages: ["npm:a"] }));
  expect(edited).toBe('\ufeff{\r\n\t"mine": { "x": 1.50 },\r\n\t"packages": [\r\n\t\t"npm:a"\r\n\t],\r\n}\r\n');
});

test.each(["", "\n", "// nothing yet", "{}", "{ /* c */ }"])("%j is an empty file", (saved) => {
  const edited = edit(saved, (settings) => Object.assign(settings, { theme: "dark" }));
  expect(parseJsoncObject(edited, "")).toEqual({ theme: "dark" });
});

test("of a repeated key, the one that counts is edited", () => {
  const saved = '{ "theme": "a", "theme": "b" }';
  expect(edit(saved, (settings) => Object.assign(settings, { theme: "c" }))).toBe('{ "theme": "a", "theme": "c" }');
  expect(JSON.parse(edit(saved, (settings) => delete settings.theme))).toEqual({});
});

test.each([
  ['{\n  "a": 1\n  "b": 2\n}', "settings.json:3:3: comma expected"],
  ['{\n<<<<<<< HEAD\n"a": 1\n=======\n}', "settings.json:2:1: the file has merge-conflict markers"],
  ["[]", "settings.json:1:1: expected an object"],
  ['{\n  "packages": "npm:a"\n}', 'settings.json:2:15: "packages" must be a list'],
])("%j is refused with its place", (saved, message) => {
  expect(() => edit(saved, () => expect.unreachable())).toThrow(message);
});

test("any change to any layout gives the wanted value and keeps the comments of the top level", () => {
  const { object } = fc.letrec((tie) => ({
    object: fc.dictionary(fc.constantFrom("a", "b", "c", "d"), tie("value"), { noNullPrototype: true }),
    value: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom(1, 2, "x", "//", null),
      fc.array(tie("value"), { maxLength: 5 }),
      tie("object"),
    ),
  }));
  const layouts = fc.constantFrom(
    (value) => JSON.stringify(value),
    (value) => JSON.stringify(value, null, "\t").replaceAll("\n", " // note\r\n"),
    (value) => JSON.stringify(value, null, 2).replace(/([^[{,])(\n *[\]}])/g, "$1, /* note */$2"),
  );
  fc.assert(
    fc.property(object, object, layouts, (before, after, layOut) => {
      const edited = updateJsonc(`// top\n${layOut(before)} // end`, after, "");
      expect(parseJsoncObject(edited, "")).toEqual(after);
      expect(edited).toMatch(/^\/\/ top\n.* \/\/ end$/s);
    }),
    { seed: 3, numRuns: 2000 },
  );
});
