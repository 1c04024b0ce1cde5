import fc from "fast-check";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { parseFrontmatter, readFrontmatter, stripFrontmatter } from "../../src/loader/parse/frontmatter.ts";
import { ResourceError } from "../../src/loader/parse/resource-file.ts";
import { provideLazyEntries } from "./support.ts";

provideLazyEntries();
const read = (header: string) => readFrontmatter(`---\n${header}\n---\nBody\n`);

test.each([
  ["description: Use when: reviewing code", "Use when: reviewing code"],
  ["description: Fix issue #12 quickly", "Fix issue #12 quickly"],
  ["description: [a] [b]", "[a] [b]"],
  ["description: [focus]", "[focus]"],
  ["description:\u00a0Pasted", "Pasted"],
  ["description: 2048", "2048"],
  ["description: 1.10", "1.10"],
  ["description: `review` *everything*", "`review` *everything*"],
  ['description: "Review" runs the checklist', '"Review" runs the checklist'],
  ['description: "Say \\"hi\\"\\u0021" # greeting', 'Say "hi"!'],
  ["description: 'It''s fine'", "It's fine"],
  ["description: >\n  One\n  two\n\n  three", "One two\nthree"],
  ["description: |-\n  One\n  # two", "One\n# two"],
  ["description: |\n  One\n    indented", "One\n  indented"],
  ["description: >- # note\n  One\n  two", "One two"],
  ["description:\n  On the\n  next line", "On the next line"],
  ["description: Goes on\nwith no indent\nname: a", "Goes on with no indent"],
  ["description: >\nA block\nwith no indent", "A block with no indent"],
  ['description: "Quoted over\ntwo lines"', "Quoted over two lines"],
  ["# comment\ndescription: Text\n# another\nmetadata:\n  a: b\n  list:\n    - c", "Text"],
  ["  name: a\n  description: Indented header", "Indented header"],
  ["description:\tAfter a tab  ", "After a tab"],
])("reads %j", (header, expected) => {
  expect(read(header).text("description")).toBe(expected);
});

test("a comment after a one-word value is not part of it", () => {
  expect(read("name: deploy # the command").word("name")).toBe("deploy");
});

test.each([
  ["a byte-order mark", (text) => `\ufeff${text}`],
  ["CRLF", (text) => text.replaceAll("\n", "\r\n")],
  ["a blank line first", (text) => `\n \n${text}`],
  ["spaces after the fences", (text) => text.replaceAll("---", "---  ")],
])("%s makes no difference", (_, change) => {
  const { text, body } = readFrontmatter(change("---\nname: a\ndescription: >\n  One\n  two\n---\nFirst\n\nSecond\n"));
  expect([text("name"), text("description"), body]).toEqual(["a", "One two", "First\n\nSecond"]);
});

test.each([
  ['name: a\ndescription: "never closed', 3],
  ["name: a\n\ntags: [a, b\nother: c", 4],
  ["just words", 2],
  ["name: a\nname: b", 3],
  ["metadata:\n  a: b\n  c: [d", 4],
])("places the fault in %j", (header, line) => {
  expect(() => read(header)).toThrow(expect.objectContaining({ line }));
});

test("a header that is never closed is a fault, and a rule that opens a prompt is not", () => {
  expect(() => readFrontmatter("---\ndescription: a\nBody")).toThrow("no closing");
  expect(readFrontmatter("---\nJust text").body).toBe("---\nJust text");
});

test("a JavaScript fence is text, and never runs", () => {
  const content = "---js\n{ a: (globalThis.ran = true) }\n---\nBody";
  expect(parseFrontmatter(content)).toEqual({ frontmatter: {}, body: content });
  expect(globalThis.ran).toBeUndefined();
});

test("the API for extensions gives YAML's types, and throws every time for bad YAML", () => {
  const content = "---\ntools: [read, grep]\nlimit: 3\nsince: 2024-01-01\n---\nBody\n";
  expect(parseFrontmatter(content)).toEqual({
    frontmatter: { tools: ["read", "grep"], limit: 3, since: "2024-01-01" },
    body: "Body",
  });
  expect(stripFrontmatter(content)).toBe("Body");
  for (const _ of [1, 2]) expect(() => parseFrontmatter("---\na: [\n---\n")).toThrow();
});

test("a huge header is refused, and a huge body is not", () => {
  expect(() => read(`description: ${"[".repeat(70_000)}`)).toThrow("larger than 64 KB");
  expect(readFrontmatter(`---\nname: a\n---\n${" \n".repeat(2e6)}x`).body).toBe("x");
});

test("any text that YAML writes is read back", () => {
  const word = fc.stringMatching(/^[a-z:#"'[\]{}|>*&!%@`é\\-]{1,12}$/);
  const sentence = fc.array(word, { minLength: 1, maxLength: 30 }).map((words) => words.join(" "));
  const text = fc.array(sentence, { minLength: 1, maxLength: 3 }).map((lines) => lines.join("\n"));
  fc.assert(
    fc.property(text, (description) => {
      expect(read(stringify({ description, name: "a" })).text("description")).toBe(description);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test("any header is read or refused with a line", () => {
  const piece = fc.constantFrom(
    "a",
    ": ",
    ":",
    "\n",
    "  ",
    "\t",
    '"',
    "'",
    "[",
    "]",
    "{",
    "|",
    ">",
    "- ",
    "#",
    "*x",
    "&x",
    "---",
    "\\",
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 30 }), (pieces) => {
      try {
        expect(read(`a: ${pieces.join("")}`).fields.has("a")).toBe(true);
      } catch (error) {
        expect(error).toBeInstanceOf(ResourceError);
        expect(error.line).toBeGreaterThan(1);
      }
    }),
    { seed: 2, numRuns: 1000 },
  );
});
