import fc from "fast-check";
import { expect, test } from "vitest";
import { compile } from "../../src/loader/modules/compiler.entry.ts";

const text = fc.oneof(fc.string({ unit: "grapheme" }), fc.string({ unit: fc.constantFrom(..."\"'`\\)}{;\n\0/*$ a") }));
const quote = JSON.stringify;

test("any specifiers and export names survive compilation, in order", () => {
  const names = fc.uniqueArray(text.filter((name) => name !== "default"));
  const property = fc.property(fc.array(fc.tuple(text, fc.boolean())), names, text, (imports, exported, content) => {
    const source = [
      ...imports.map(([specifier, isStar], index) =>
        isStar
          ? `/** doc */ export * from ${quote(specifier)};`
          : `//! note\nimport { ${quote(content)} as i${index} } from ${quote(specifier)};`,
      ),
      ...exported.map((name) => `/*! licence */ export { value as ${quote(name)} };`),
      `const value = ${quote(content)};`,
    ].join("\n");
    const file = compile("/any.mjs", source);
    expect(file.imports).toEqual(imports.map(([specifier]) => specifier));
    expect(file.stars).toEqual(imports.flatMap(([, isStar], index) => (isStar ? [index] : [])));

    const getters = new Map();
    const body = new Function(`return ${file.code}`)()(...Array(7), [], (name, get) => getters.set(name, get));
    [...body];
    expect([...getters].map(([name, get]) => [name, get()])).toEqual(exported.map((name) => [name, content]));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("any text either compiles or fails with a position", () => {
  const token = fc.constantFrom(..."import export await from * { } ( ) ; = 'a' b : default class \n é".split(" "));
  const property = fc.property(fc.array(token), (tokens) => {
    let code: string;
    try {
      code = compile("/any.ts", tokens.join(" ")).code;
    } catch (error) {
      return void expect(error.source.position.line).toBeGreaterThan(0);
    }
    expect(new Function(`return ${code}`)()).toBeTypeOf("function");
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
